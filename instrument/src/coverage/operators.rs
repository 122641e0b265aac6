//! Operators and built-in functions in place of each other.

use super::chart::{Edit, MutantKind};
use super::mutation::{Mutation, Switch, is_integer, literal_value};
use crate::clang::ast::{Kind, Node};
use crate::source::rewrite::Snippet;
use crate::source::unit::SourceUnit;

/// None becomes a division, which could be by zero.
const ARITHMETIC: [(&str, &str); 10] = [
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("/", "*"),
    ("%", "/"),
    ("<<", ">>"),
    (">>", "<<"),
    ("&", "|"),
    ("|", "&"),
    ("^", "|"),
];
const OPPOSITES: [(&str, &str); 3] = [("<", ">="), (">", "<="), ("==", "!=")];
const BOUNDARIES: [(&str, &str); 2] = [("<", "<="), (">", ">=")];
const LOGICAL: [(&str, &str); 1] = [("&&", "||")];
const STEPS: [(&str, &str); 1] = [("++", "--")];
const FUNCTIONS: [(&str, &str); 6] =
    [("min", "max"), ("fmin", "fmax"), ("sin", "cos"), ("native_sin", "native_cos"), ("floor", "ceil"), ("any", "all")];

/// The other of a pair.
fn partner(pairs: &[(&'static str, &'static str)], one: &str) -> Option<&'static str> {
    let both_ways = pairs.iter().flat_map(|&(first, second)| [(first, second), (second, first)]);
    both_ways.into_iter().find(|&(own, _)| own == one).map(|(_, other)| other)
}

/// The mutations of a node's own operator. A comparison's are of the kind `comparing`.
pub(super) fn of_operator<'a>(unit: &SourceUnit, node: &'a Node, comparing: MutantKind) -> Vec<Mutation<'a>> {
    let operation = Operation { unit, node };
    match node.kind {
        Kind::BinaryOperator if node.is_comparison() => operation.comparisons(comparing),
        Kind::BinaryOperator => operation.logical().or_else(|| operation.arithmetic()).into_iter().collect(),
        Kind::CompoundAssignOperator => operation.compound().into_iter().collect(),
        Kind::UnaryOperator => operation.unary().into_iter().collect(),
        _ => Vec::new(),
    }
}

/// The mutation of a call of a built-in function.
pub(super) fn of_builtin<'a>(unit: &SourceUnit, node: &'a Node, name: &str, args: &[Node]) -> Option<Mutation<'a>> {
    let other = partner(&FUNCTIONS, name)?;
    let list = ["a", "b"].get(..args.len())?.join(", ");
    let switch = Operation { unit, node }.calling(args, &format!("{other}({list})"), &format!("{name}({list})"))?;
    let edited = unit.span(node.inner[0].bare());
    Some(Mutation { kind: MutantKind::Operator, edit: Edit::new(edited, other), node, switch })
}

struct Operation<'u, 'a> {
    unit: &'u SourceUnit,
    node: &'a Node,
}

impl<'a> Operation<'_, 'a> {
    fn code(&self, node: &Node) -> Snippet {
        Snippet::old(self.unit.span(node))
    }

    /// A switch between two expressions of `a` and `b`. None unless all are numbers.
    fn calling(&self, operands: &[Node], mutated: &str, original: &str) -> Option<Switch> {
        self.node.ty.numeric()?;
        let mut parameters = String::new();
        for (operand, name) in operands.iter().zip(["a", "b"]) {
            parameters += &format!("{} {name}, ", operand.ty.numeric()?);
        }
        Some(Switch::Call {
            parameters_and_body: format!("({parameters}bool on) {{ return on ? {mutated} : {original}; }}"),
            operands: operands.iter().map(|operand| self.code(operand)).collect(),
        })
    }

    fn with_operator(&self, kind: MutantKind, other: &str, switch: Switch) -> Mutation<'a> {
        Mutation { kind, edit: Edit::new(self.unit.operator_span(self.node), other), node: self.node, switch }
    }

    fn by_a_call(&self, kind: MutantKind, other: &str) -> Option<Mutation<'a>> {
        let switch = self.calling(&self.node.inner, &format!("a {other} b"), &format!("a {} b", self.node.opcode))?;
        Some(self.with_operator(kind, other, switch))
    }

    /// A switch that turns a scalar truth round.
    fn negation(&self) -> Switch {
        Switch::Inline("(({}) != ON)".into(), vec![self.code(self.node)])
    }

    fn comparisons(&self, kind: MutantKind) -> Vec<Mutation<'a>> {
        let Some(opposite) = partner(&OPPOSITES, &self.node.opcode) else { return Vec::new() };
        let left = &self.node.inner[0];
        if !is_integer(left) && !left.ty.is_pointer() {
            // Floats are so seldom equal that nobody would fault a baseline for missing their boundary.
            return self.by_a_call(kind, opposite).into_iter().collect();
        }

        let mut mutations = vec![self.with_operator(kind, opposite, self.negation())];
        mutations.extend(partner(&BOUNDARIES, &self.node.opcode).and_then(|other| self.by_a_call(kind, other)));
        mutations
    }

    fn logical(&self) -> Option<Mutation<'a>> {
        let own = &self.node.opcode;
        let other = partner(&LOGICAL, own)?;
        if self.node.is_vector() {
            return self.by_a_call(MutantKind::Comparison, other);
        }
        // By De Morgan's law, so that the second operand is still evaluated only if it is needed.
        let pattern = format!("((((({{}}) != 0) != ON) {own} ((({{}}) != 0) != ON)) != ON)");
        let operands = self.node.inner.iter().map(|operand| self.code(operand)).collect();
        Some(self.with_operator(MutantKind::Comparison, other, Switch::Inline(pattern, operands)))
    }

    /// What takes the place of an arithmetic operator, unless macros have left an operand that makes the two alike.
    fn other_arithmetic(&self, own: &str) -> Option<&'static str> {
        let neutral = match own {
            "+" | "-" | "<<" | ">>" | "^" => Some(0.0),
            "/" => Some(1.0),
            _ => None,
        };
        if neutral.is_some() && literal_value(&self.node.inner[1]) == neutral {
            return None;
        }
        ARITHMETIC.iter().find(|(one, _)| *one == own).map(|&(_, other)| other)
    }

    fn arithmetic(&self) -> Option<Mutation<'a>> {
        self.by_a_call(MutantKind::Operator, self.other_arithmetic(&self.node.opcode)?)
    }

    fn compound(&self) -> Option<Mutation<'a>> {
        let other = format!("{}=", self.other_arithmetic(self.node.opcode.trim_end_matches('='))?);
        let (target, value) = self.node.assignment()?;
        let parts = vec![self.code(target), self.code(value), self.code(self.node)];
        let switch = Switch::Inline(format!("(ON ? ({{}} {other} {{}}) : ({{}}))"), parts);
        Some(self.with_operator(MutantKind::Operator, &other, switch))
    }

    fn unary(&self) -> Option<Mutation<'a>> {
        let own = self.node.opcode.as_str();
        let whole = self.unit.span(self.node);
        let operand = self.unit.span(&self.node.inner[0]);
        let is_prefix = whole.start < operand.start;
        let edited = if is_prefix { whole.start..whole.start + own.len() } else { whole.end - own.len()..whole.end };

        let (pattern, switch) = if let Some(other) = partner(&STEPS, own) {
            let step = if is_prefix { format!("{other}{{}}") } else { format!("{{}}{other}") };
            let parts = vec![Snippet::old(operand), Snippet::old(whole)];
            (other, Switch::Inline(format!("(ON ? {step} : {{}})"), parts))
        } else if own == "!" && !self.node.is_vector() {
            ("!!", self.negation())
        } else if matches!(own, "-" | "~") {
            ("", self.calling(&self.node.inner, "a", &format!("{own}a"))?)
        } else {
            return None;
        };
        Some(Mutation { kind: MutantKind::Operator, edit: Edit::new(edited, pattern), node: self.node, switch })
    }
}

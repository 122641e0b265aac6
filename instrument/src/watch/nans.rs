//! Finds the operations that make a NaN of numbers, and the conversions that make a number of a NaN.

use super::scope::{STATE, Scope};
use super::site::Subject;
use crate::clang::ast::{Kind, Node};
use crate::source::rewrite::Snippet;
use clreplay_compare::Scalar;

/// The starts of the names of the functions whose NaNs come from elsewhere: memory, other work-items, or mere bits.
const NOT_MAKERS: [&str; 11] = [
    "vload",
    "read_image",
    "atom",
    "work_group_",
    "sub_group_",
    "intel_",
    "select",
    "bitselect",
    "shuffle",
    "nan",
    "__builtin",
];

/// Rewrites a function's body, and returns the declarations that it then needs.
pub(super) fn watch(scope: &mut Scope, body: &Node) -> String {
    let mut walk = Walk { scope, depths: 0 };
    walk.visit(body, 0);
    (0..walk.depths).map(|depth| format!("uint clreplay_from_{depth} = 0;")).collect()
}

struct Walk<'s, 'a, 'p> {
    scope: &'s mut Scope<'a, 'p>,
    /// How many operations lie within each other at most. Each gathers its operands' NaNs in a variable of its own.
    depths: usize,
}

impl Walk<'_, '_, '_> {
    fn visit(&mut self, node: &Node, depth: usize) {
        if node.is_static() {
            return;
        }
        for value in self.converted_by(node).iter().filter(|value| !is_constant(value)) {
            if let Some(ty) = value.ty.float() {
                let function = self.scope.program.library.on_nans("converted", ty);
                self.scope.wrap(value, &format!("{function}(({{}}), {STATE})"));
            }
        }

        if self.assignment(node, depth) {
            return;
        }
        let Some((name, operands)) = self.operation(node) else {
            return node.children().for_each(|child| self.visit(child, depth));
        };
        let pattern = self.result(node, name, depth);
        self.scope.wrap(node, &pattern);
        for operand in operands {
            self.operand(operand, depth);
        }
    }

    /// The values of which a node makes a number even if they are NaNs. Unlike `fmin`, `min` may make any.
    fn converted_by<'n>(&self, node: &'n Node) -> &'n [Node] {
        if node.cast_kind == "FloatingToIntegral" {
            return &node.inner;
        }
        let Some((name, args)) = self.scope.builtin(node) else { return &[] };
        let gives_an_integer = name.starts_with("convert_") && node.ty.float().is_none();
        let stores_halves = name.starts_with("vstore") && name.contains("_half");
        if gives_an_integer || stores_halves || matches!(name, "min" | "max") {
            return args;
        }
        if name.starts_with("write_image") { &args[args.len() - 1..] } else { &[] }
    }

    /// What a node that calculates a float is called, and its operands. A sum of products counts as one, so that the
    /// device fuses them as ever.
    fn operation<'n>(&self, node: &'n Node) -> Option<(String, Vec<&'n Node>)> {
        node.ty.float()?;
        let operation = if is_sum_or_product(node) {
            (arithmetic_name(node), terms(node))
        } else if node.kind == Kind::BinaryOperator && node.opcode == "/" {
            ("a division".into(), node.children().collect())
        } else if node.cast_kind == "FloatingCast" {
            ("a conversion".into(), node.children().collect())
        } else {
            let (name, args) = self.scope.builtin(node)?;
            if NOT_MAKERS.iter().any(|start| name.starts_with(start)) || args.iter().all(|arg| arg.ty.float().is_none())
            {
                return None;
            }
            (format!("`{name}`"), args.iter().collect())
        };
        // `0.0f / 0.0f` is a way to write a NaN.
        if is_constant(node) { None } else { Some(operation) }
    }

    /// Rewrites `x += y` as `x = x + y`, if that is the same.
    fn assignment(&mut self, node: &Node, depth: usize) -> bool {
        let Some((left, right)) = node.assignment() else { return false };
        if node.kind != Kind::CompoundAssignOperator || !self.scope.is_repeatable(left) {
            return false;
        }
        let Some(ty) = left.ty.float() else { return false };

        let operator = node.opcode.trim_end_matches('=');
        let operand = self.scope.program.library.on_nans("operand", ty);
        let value = format!("{operand}({{}}, &clreplay_from_{depth}) {operator} ({{}})");
        let pattern = self.result(node, format!("`{}`", node.opcode), depth).replace("{}", &value);
        let parts = [left, left, right].map(|part| self.scope.code(part));
        self.scope.rewrite.replace(self.scope.unit.span(node), Snippet::fill(&format!("{{}} = {pattern}"), parts));

        self.visit(left, depth + 1);
        for term in terms(right) {
            self.operand(term, depth);
        }
        true
    }

    /// The pattern that takes an operation's result.
    fn result(&mut self, node: &Node, name: String, depth: usize) -> String {
        self.depths = self.depths.max(depth + 1);
        let ty = node.ty.float().expect("an operation gives a float");
        let function = self.scope.program.library.on_nans("result", ty);
        let site = self.scope.site(node, Subject::Operation(name));
        format!("{function}({{}}, &clreplay_from_{depth}, {site}, {STATE})")
    }

    fn operand(&mut self, node: &Node, depth: usize) {
        let mut value = node;
        while value.kind == Kind::ImplicitCastExpr && is_widening(value) {
            value = &value.inner[0];
        }
        let is_a_number = value.bare().kind == Kind::FloatingLiteral || value.cast_kind == "IntegralToFloating";
        if let Some(ty) = value.ty.float().filter(|_| !is_a_number) {
            let function = self.scope.program.library.on_nans("operand", ty);
            self.scope.wrap(value, &format!("{function}({{}}, &clreplay_from_{depth})"));
        }
        self.visit(value, depth + 1);
    }
}

fn is_widening(cast: &Node) -> bool {
    let gives_a_double = cast.ty.float().is_some_and(|ty| ty.scalar == Scalar::F64);
    cast.cast_kind == "VectorSplat" || (cast.cast_kind == "FloatingCast" && gives_a_double)
}

fn is_sum_or_product(node: &Node) -> bool {
    let is_operator = matches!(node.kind, Kind::BinaryOperator | Kind::UnaryOperator);
    is_operator && matches!(node.opcode.as_str(), "+" | "-" | "*") && !is_dereference(node) && node.ty.float().is_some()
}

fn is_dereference(node: &Node) -> bool {
    node.kind == Kind::UnaryOperator && node.opcode == "*"
}

/// What a sum of products is made of, from left to right.
fn terms(node: &Node) -> Vec<&Node> {
    let mut terms = Vec::new();
    let mut pending = vec![node];
    while let Some(next) = pending.pop() {
        if is_sum_or_product(next.without_parentheses()) {
            pending.extend(next.without_parentheses().inner.iter().rev());
        } else {
            terms.push(next);
        }
    }
    terms
}

fn arithmetic_name(node: &Node) -> String {
    if terms(node).len() > 2 {
        return "a sum or a product".into();
    }
    let name = match node.opcode.as_str() {
        "+" => "an addition",
        "-" => "a subtraction",
        _ => "a multiplication",
    };
    name.into()
}

/// Whether an expression names no variable, and asks for no id.
fn is_constant(node: &Node) -> bool {
    let varies = |part: &Node| match (part.call(), &part.referenced_decl) {
        (Some((callee, _)), _) => !callee.name.starts_with("__builtin"),
        (_, Some(declaration)) => matches!(declaration.kind, Kind::VarDecl | Kind::ParmVarDecl),
        _ => false,
    };
    !node.descendants().any(varies)
}

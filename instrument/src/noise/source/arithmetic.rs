//! The four operators, alone and in assignments.

use super::facts::{Facts, is_sum};
use super::site::{Site, assign, in_turn};
use crate::clang::ast::{Kind, Node};
use crate::noise::step::{Product, Step, Term};
use crate::numeric::Numeric;
use crate::source::rewrite::Snippet;
use clreplay_compare::Scalar;

/// The most operators of `a + b + c + …` that become nested calls. Compilers stop at 256 open parentheses.
const MOST_NESTED: usize = 8;

/// What lies around an expression.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    side_of_sum: Option<Side>,
    is_in_parentheses: bool,
    /// Whether it is given to a variable that a sum takes.
    becomes_a_term: bool,
    /// Whether it is in `double` only because a constant lacks its `f`, and ends as a `float`.
    is_double_by_accident: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

impl Surroundings {
    /// Those of the children of a node that is no arithmetic.
    pub(super) fn inside(self, node: &Node, facts: &Facts) -> Self {
        if node.kind == Kind::ParenExpr {
            return Self { is_in_parentheses: true, ..self };
        }
        if node.kind == Kind::UnaryOperator && node.opcode == "-" {
            return self;
        }

        let variable =
            if node.kind == Kind::VarDecl { Some(node) } else { node.assignment().and_then(|(left, _)| left.named()) };
        let narrows = node.cast_kind == "FloatingCast" && is_scalar(node, Scalar::F32);
        Self {
            becomes_a_term: variable.is_some_and(|variable| facts.is_a_term(variable)),
            is_double_by_accident: narrows && node.inner.iter().all(is_double_by_constants),
            ..Self::default()
        }
    }

    fn of_operand(self, operator: &str, side: Side) -> Self {
        let side_of_sum = if matches!(operator, "+" | "-") { Some(side) } else { None };
        Self { side_of_sum, is_double_by_accident: self.is_double_by_accident, ..Self::default() }
    }
}

/// The noisy form of an operation, and the expressions in it that are yet to be visited.
pub(super) struct Arithmetic<'n> {
    pub code: Snippet,
    pub operands: Vec<(&'n Node, Surroundings)>,
}

pub(super) fn noisy<'n>(site: &mut Site, node: &'n Node, around: Surroundings) -> Option<Arithmetic<'n>> {
    if node.kind == Kind::CompoundAssignOperator {
        return compound_assignment(site, node);
    }
    let ty = node.ty.float().filter(|_| node.kind == Kind::BinaryOperator)?;

    // Long expressions lean to the left, so this takes all the operators down that side at once.
    let mut operations = Vec::new();
    let mut first = (node, around);
    while let Some(operation) = Operation::at(site, first.0, first.1) {
        first = (operation.left, operation.around.of_operand(operation.operator, Side::Left));
        operations.push(operation);
    }
    if operations.is_empty() {
        return None;
    }

    let running = if operations.len() > MOST_NESTED { Some(site.temporary(ty)) } else { None };
    let mut earlier = Vec::new();
    let mut operands = vec![first];
    let mut value = site.operand(first.0, ty);
    for operation in operations.iter().rev() {
        if let Some(running) = &running {
            earlier.push(assign(running, value));
            value = running.clone();
        }
        value = operation.noisy(site, ty, value);
        operands.push((operation.right, operation.around.of_operand(operation.operator, Side::Right)));
    }

    let code = if earlier.is_empty() { value } else { in_turn([earlier, vec![value]].concat()) };
    Some(Arithmetic { code, operands })
}

struct Operation<'n> {
    operator: &'n str,
    left: &'n Node,
    right: &'n Node,
    around: Surroundings,
    is_assignment: bool,
}

impl<'n> Operation<'n> {
    fn at(site: &Site, node: &'n Node, around: Surroundings) -> Option<Self> {
        let around =
            Surroundings { is_in_parentheses: around.is_in_parentheses || node.kind == Kind::ParenExpr, ..around };
        let node = node.without_parentheses();
        let [left, right] = &node.inner[..] else { return None };
        let is_arithmetic = node.kind == Kind::BinaryOperator && is_arithmetic(&node.opcode);
        if !is_arithmetic || node.ty.float().is_none() || site.facts.is_constant(node) {
            return None;
        }
        Some(Self { operator: &node.opcode, left, right, around, is_assignment: false })
    }

    fn noisy(&self, site: &mut Site, ty: Numeric, left: Snippet) -> Snippet {
        let step = self.step(site.facts);
        let mut operands = vec![left, site.operand(self.right, ty)];
        if self.operator == "*" && site.facts.is_constant(self.left) {
            operands.reverse();
        }
        let value = site.step(&step, ty, operands);
        if self.around.is_double_by_accident && ty.scalar == Scalar::F64 {
            return site.step(&Step::AsSingle, ty, vec![value]);
        }
        value
    }

    fn step(&self, facts: &Facts) -> Step {
        match self.operator {
            "+" => Step::Add(self.addition(facts)),
            "-" => Step::Subtract(self.subtraction(facts)),
            "*" => Step::Multiply(Product {
                is_on_right: self.around.side_of_sum == Some(Side::Right),
                is_by_constant: facts.is_constant(self.right) || facts.is_constant(self.left),
            }),
            _ => Step::Divide,
        }
    }

    fn addition(&self, facts: &Facts) -> Term {
        let is_a_term = self.around.side_of_sum.is_some() || self.around.becomes_a_term;
        if is_a_term || facts.may_be_sum(self.left) || facts.may_be_sum(self.right) {
            Term::OfFreeSum
        } else {
            Term::Alone
        }
    }

    /// Compensated sums count on differences such as `(t - s) - y` and `a - (s - b)` being exact. So a difference is free
    /// only in a plain row, and not where it takes something back from an earlier sum.
    fn subtraction(&self, facts: &Facts) -> Term {
        if self.is_assignment {
            return if facts.may_be_sum(self.left) { Term::OfFreeSum } else { Term::Alone };
        }
        let ends_a_row = is_sum(self.left);
        if !ends_a_row && self.around.side_of_sum != Some(Side::Left) {
            return Term::Alone;
        }

        let is_grouped = self.around.is_in_parentheses || (ends_a_row && self.left.kind == Kind::ParenExpr);
        let takes_back = !ends_a_row && facts.may_be_sum(self.left);
        if is_grouped || takes_back { Term::OfSum } else { Term::OfFreeSum }
    }
}

fn is_arithmetic(operator: &str) -> bool {
    matches!(operator, "+" | "-" | "*" | "/")
}

fn compound_assignment<'n>(site: &mut Site, node: &'n Node) -> Option<Arithmetic<'n>> {
    let ty = node.compute_result_type.float()?;
    let operator = node.opcode.strip_suffix('=').filter(|operator| is_arithmetic(operator))?;
    let (left, right) = node.assignment()?;
    let is_double_by_accident = is_scalar(left, Scalar::F32) && is_double_by_constants(right);
    let around = Surroundings { is_double_by_accident, ..Surroundings::default() };

    let mut steps = Vec::new();
    let mut target = site.code(left);
    if left.may_have_effects() {
        let (whole, lanes) = split_lanes(site, left)?;
        let pointer = site.temporary(pointer_to(whole)?);
        steps.push(assign(&pointer, Snippet::fill("&({})", [site.code(whole)])));
        target = Snippet::fill("(*{}){}", [pointer, lanes]);
    }

    let operation = Operation { operator, left, right, around, is_assignment: true };
    let value = operation.noisy(site, ty, Snippet::fill(&format!("({ty})({{}})"), [target.clone()]));
    steps.push(assign(&target, value));

    let operands = vec![(left, Surroundings::default()), (right, around.of_operand(operator, Side::Right))];
    Some(Arithmetic { code: in_turn(steps), operands })
}

/// Lanes have no address. This splits `v[i++].xy` into `v[i++]` and `.xy`, and `v[i++][2]` likewise.
fn split_lanes<'n>(site: &Site, target: &'n Node) -> Option<(&'n Node, Snippet)> {
    let target = target.without_parentheses();
    let mut whole = target;
    while matches!(whole.kind, Kind::ExtVectorElementExpr | Kind::ArraySubscriptExpr)
        && whole.inner[0].ty.numeric().is_some()
    {
        if whole.inner[1..].iter().any(Node::may_have_effects) {
            return None;
        }
        whole = &whole.inner[0];
    }

    if whole.without_parentheses().kind == Kind::ExtVectorElementExpr {
        return None;
    }
    Some((whole, Snippet::old(site.unit.span(whole).end..site.unit.span(target).end)))
}

/// With no address space, a pointer takes both private and generic addresses, in whichever version has them.
fn pointer_to(target: &Node) -> Option<String> {
    let qualifiers: Vec<_> =
        ["volatile", "__global", "__local"].into_iter().filter(|word| target.ty.has(word)).collect();
    Some(format!("{} {} *", qualifiers.join(" "), target.ty.numeric()?))
}

fn is_scalar(node: &Node, scalar: Scalar) -> bool {
    node.ty.numeric() == Some(Numeric::scalar(scalar))
}

/// Whether nothing in an expression is a `double` of its own, but for literals.
fn is_double_by_constants(node: &Node) -> bool {
    match node.kind {
        Kind::FloatingLiteral => true,
        Kind::ImplicitCastExpr => node.cast_kind != "LValueToRValue",
        Kind::BinaryOperator | Kind::ParenExpr | Kind::UnaryOperator => node.inner.iter().all(is_double_by_constants),
        _ => false,
    }
}

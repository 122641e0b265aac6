//! How expressions name memory.

use super::site::{Space, Verb};
use crate::clang::ast::{Kind, Node};

/// One step from an lvalue towards its base.
pub(super) enum Step<'a> {
    /// It is a variable.
    Variable(&'a Node),
    /// It is a member or some lanes of another lvalue.
    Part(&'a Node),
    /// It is an element of an array, which `decay` turns into a pointer.
    Element { decay: &'a Node, index: &'a Node },
    /// It is what a pointer points to, or a part of that.
    Through(&'a Node),
    /// It is a literal, or a part of a function's result.
    Nameless,
}

pub(super) fn step(lvalue: &Node) -> Step<'_> {
    match (lvalue.kind, &lvalue.inner[..]) {
        (Kind::DeclRefExpr, _) => Step::Variable(lvalue),
        (Kind::MemberExpr | Kind::ExtVectorElementExpr, [base]) if base.ty.is_pointer() => Step::Through(base),
        (Kind::ParenExpr | Kind::MemberExpr | Kind::ExtVectorElementExpr, [base]) => Step::Part(base),
        (Kind::UnaryOperator, [pointer]) if lvalue.opcode == "*" => Step::Through(pointer),
        (Kind::ArraySubscriptExpr, [left, right]) => {
            let (base, index) = if right.ty.is_pointer() { (right, left) } else { (left, right) };
            if is_decay(base) {
                Step::Element { decay: base, index }
            } else if base.ty.is_pointer() {
                Step::Through(base)
            } else {
                Step::Part(base)
            }
        }
        _ => Step::Nameless,
    }
}

fn is_decay(node: &Node) -> bool {
    node.cast_kind == "ArrayToPointerDecay"
}

/// The lvalue whose address an expression takes, by `&` or as an array does.
pub(super) fn address_taken_by(node: &Node) -> Option<&Node> {
    let takes_one = is_decay(node) || (node.kind == Kind::UnaryOperator && node.opcode == "&");
    node.inner.first().filter(|_| takes_one)
}

/// The mention of the variable that an lvalue is, or is a member of.
pub(super) fn whole_variable(lvalue: &Node) -> Option<&Node> {
    match step(lvalue) {
        Step::Variable(mention) => Some(mention),
        Step::Part(base) => whole_variable(base),
        _ => None,
    }
}

/// The lvalue that an expression reads or writes.
pub(super) fn accessed_by(node: &Node) -> Option<(&Node, Verb)> {
    let verb = if node.cast_kind == "LValueToRValue" {
        Verb::Read
    } else if node.opcode == "=" {
        Verb::Write
    } else if node.changes_its_operand() {
        Verb::Update
    } else {
        return None;
    };
    Some((node.inner.first()?, verb))
}

/// Whether an lvalue is some lanes of a vector, which have no address.
pub(super) fn is_lanes(lvalue: &Node) -> bool {
    let is_indexed = lvalue.kind == Kind::ArraySubscriptExpr && matches!(step(lvalue), Step::Part(_));
    is_indexed || lvalue.kind == Kind::ExtVectorElementExpr
}

/// The space that an lvalue or a variable lies in.
pub(super) fn space_of(node: &Node) -> Option<Space> {
    space_in(node.ty.plain())
}

/// The space that a pointer leads into, before any conversion to a generic one.
pub(super) fn space_behind(pointer: &Node) -> Option<Space> {
    let mut pointer = pointer;
    while pointer.kind == Kind::ImplicitCastExpr && pointer.inner[0].ty.is_pointer() {
        pointer = &pointer.inner[0];
    }
    space_in(pointer.ty.plain().rsplit_once('*')?.0)
}

fn space_in(spelling: &str) -> Option<Space> {
    Space::named_in(spelling.rsplit('*').next()?)
}

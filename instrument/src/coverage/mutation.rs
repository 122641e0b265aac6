//! One small bug: the edit that a reader sees, and the code that switches it on at run time.

use super::chart::{Edit, MutantKind};
use crate::clang::ast::{Kind, Node};
use crate::source::rewrite::Snippet;

pub(super) struct Mutation<'a> {
    pub kind: MutantKind,
    pub edit: Edit,
    /// The expression that the switch replaces.
    pub node: &'a Node,
    pub switch: Switch,
}

/// Code that is the original expression, unless the mutant is on.
pub(super) enum Switch {
    /// A pattern and what goes into it. `ON` there is 1 if the mutant is on, and else 0.
    Inline(String, Vec<Snippet>),
    /// A call of a function, so that no operand is written twice: they nest to any depth. A node can have only one.
    Call {
        /// Without a name, and with `on` as its last parameter.
        parameters_and_body: String,
        operands: Vec<Snippet>,
    },
}

pub(super) fn is_integer(node: &Node) -> bool {
    node.ty.numeric().is_some_and(|ty| ty.lanes == 1 && !ty.scalar.is_float())
}

/// The value of an expression that is only a literal.
pub(super) fn literal_value(node: &Node) -> Option<f64> {
    Some(node.bare()).filter(|bare| matches!(bare.kind, Kind::IntegerLiteral | Kind::FloatingLiteral))?.number()
}

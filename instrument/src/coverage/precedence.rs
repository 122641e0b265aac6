//! The parentheses that an edit needs, so that the line which a reader sees means what the mutant does.

use super::chart::Edit;
use super::mutation::Mutation;
use crate::clang::ast::{Kind, Node};
use crate::source::unit::SourceUnit;
use clreplay_reflect::OPERATOR_LEVELS;
use std::collections::HashMap;

/// 0 for an assignment and the like.
fn level_of_operator(operator: &str) -> usize {
    OPERATOR_LEVELS.iter().position(|level| level.contains(&operator)).map_or(0, |position| position + 1)
}

fn level_of(node: &Node) -> usize {
    match as_written(node).kind {
        Kind::BinaryOperator => level_of_operator(&as_written(node).opcode),
        Kind::ConditionalOperator | Kind::CompoundAssignOperator => 0,
        _ => usize::MAX,
    }
}

fn as_written(node: &Node) -> &Node {
    if node.kind == Kind::ImplicitCastExpr { as_written(&node.inner[0]) } else { node }
}

/// `{}`, in parentheses if an operator after the expression would not take all of it.
pub(super) fn as_operand_of(operator: &str, node: &Node) -> &'static str {
    if level_of(node) >= level_of_operator(operator) { "{}" } else { "({})" }
}

/// For each operand of a binary operator: the least level at which it needs no parentheses.
pub(super) struct Surroundings(HashMap<*const Node, usize>);

impl Surroundings {
    pub(super) fn of(functions: &[&Node]) -> Self {
        let mut levels = HashMap::new();
        for node in functions.iter().flat_map(|function| function.descendants()) {
            if let (Kind::BinaryOperator, [left, right]) = (node.kind, &node.inner[..]) {
                levels.insert(std::ptr::from_ref(as_written(left)), level_of(node));
                levels.insert(std::ptr::from_ref(as_written(right)), level_of(node) + 1);
            }
        }
        Self(levels)
    }

    /// A mutation's edit, and around it those that add parentheses.
    pub(super) fn edits(&self, unit: &SourceUnit, mutation: &Mutation) -> Vec<Edit> {
        let Mutation { node, edit, .. } = mutation;
        let level = level_of_operator(&edit.pattern);
        let [left, right] = &node.inner[..] else { return vec![edit.clone()] };
        if node.kind != Kind::BinaryOperator || level == 0 {
            return vec![edit.clone()];
        }

        let is_enclosed = self.0.get(&std::ptr::from_ref(*node)).is_some_and(|&least| level < least);
        let (open, close) = if is_enclosed { ("(", ")") } else { ("", "") };
        let on_the_right = if level_of(right) > level { "{}" } else { "({})" };
        let mut edits = vec![
            Edit::new(unit.span(left), format!("{open}{}", as_operand_of(&edit.pattern, left))),
            edit.clone(),
            Edit::new(unit.span(right), format!("{on_the_right}{close}")),
        ];
        edits.retain(|edit| edit.pattern != "{}");
        edits
    }
}

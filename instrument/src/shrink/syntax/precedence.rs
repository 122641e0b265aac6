//! How tightly operators bind.

use clreplay_reflect::OPERATOR_LEVELS;

pub(super) const COMMA: usize = 0;
pub(super) const ASSIGNMENT: usize = 1;
pub(super) const CHOICE: usize = 2;
pub(super) const PREFIX: usize = CHOICE + 1 + OPERATOR_LEVELS.len();
pub(super) const POSTFIX: usize = PREFIX + 1;

/// The level of an operator between two operands, or of the `?` after a condition.
pub(super) fn level_of(operator: &str) -> Option<usize> {
    match operator {
        "," => Some(COMMA),
        "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => Some(ASSIGNMENT),
        "?" => Some(CHOICE),
        _ => OPERATOR_LEVELS.iter().position(|level| level.contains(&operator)).map(|level| CHOICE + 1 + level),
    }
}

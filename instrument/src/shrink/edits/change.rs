//! What one edit does. It names nodes by their ids, and so stays the same edit while other code changes.

use crate::shrink::syntax::tree::Id;
use std::ops::RangeInclusive;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Change {
    /// Removes a statement, a field or a word.
    Remove(Id),
    /// Removes those of a block's statements that have these ids and can go.
    RemoveSeveral {
        block: Id,
        ids: RangeInclusive<Id>,
    },
    /// Removes a function's parameter, by its index.
    RemoveParameter(String, usize),
    /// Puts a part of a statement or an expression in place of the whole.
    Keep {
        whole: Id,
        part: Id,
    },
    /// Runs the body of a loop once.
    Once(Id),
    Constant(Id, i64),
    /// Makes `=` of `+=` and the like.
    PlainStore(Id),
    /// Keeps so many of some values in braces.
    Truncate(Id, usize),
    InlineCall(Id),
    InlineVariable(Id),
    InlineTypedef(Id),
    /// Makes one element of an array of which only the first is used.
    FirstElement(Id),
}

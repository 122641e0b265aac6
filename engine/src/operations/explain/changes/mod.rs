//! Finds the change to a dispatch that makes it fail.
//!
//! It looks for the least that must be undone for the dispatch to pass. The least that makes it fail would mislead: half
//! of a harmless edit fails too.

mod blame;
mod code_lines;
mod departure;
mod edits;
mod minimize;
mod renames;
mod search;
mod wording;

pub(super) use blame::blame_change;
pub(super) use departure::Departure;
pub(super) use search::{Hints, Suspicion, smallest_change};

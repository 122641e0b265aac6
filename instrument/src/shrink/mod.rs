//! Makes a source smaller, one edit at a time. Whether an edit keeps what is wanted is for the caller to find out.

// Each module uses only those above it.
mod lines;
mod syntax;
mod with_clang;

mod facts;
mod initial_values;
mod merge;

mod chores;

mod edits;

mod draft;

#[cfg(test)]
mod tests;

pub use chores::Chore;
pub use draft::Draft;
pub use edits::{Edit, EditKind};
pub use lines::line_chunks;
pub use with_clang::{Strictness, expand, lint, macros_of};

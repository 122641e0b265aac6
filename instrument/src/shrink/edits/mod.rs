//! The edits that may change a result.

// Each module uses only those above it.
mod change;
mod weights;

mod calls;
mod declarations;
mod expressions;
mod statements;

mod edit;

pub use edit::{Edit, EditKind};

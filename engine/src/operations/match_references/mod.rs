//! Holds a dispatch's recorded outputs against those of a reference, such as numpy.

// Each module uses only those above it.
mod forebear;
mod referee;

mod task;

mod operation;

pub use operation::{MatchOptions, match_references};
pub(super) use task::MatchTask;

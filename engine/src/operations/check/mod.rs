//! Finds faults in a kernel, whatever its outputs look like.

mod checker;
mod operation;

pub(super) use checker::Checker;
pub(super) use operation::check_one;
pub use operation::{CheckOptions, check};

//! Shrinks a failing dispatch to a small one that fails in the same way.
//!
//! A *step* makes a smaller *specimen*. A *trial* runs that on the failing side and on the reference, and if the failure
//! is still there it is an *exhibit*. The far dearer *audit* then looks for undefined behaviour and rounding, in only
//! some of the exhibits.

// Each module uses only those above it.
mod reach;
mod specimen;
mod tasks;

mod lane;

mod margin;

mod case;

mod trial;

mod audit;
mod sides;
mod steps;

mod search;

mod opening;
mod outcome;

mod operation;

pub use operation::{ReduceOptions, reduce};
pub(super) use reach::ReachTask;
pub(super) use tasks::{BuildTask, ExpandTask, LaunchTask, LintTask, MacrosTask, NoiseTask, RecordTask};

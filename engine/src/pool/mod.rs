//! Does the jobs of an operation on several workers at once, with the results that one worker would give.

// Each module uses only those above it.
mod job;
mod machine;
mod pace;

mod lane;
mod schedule;

mod runner;

pub(crate) use job::{Done, Job, Work};
pub(crate) use machine::lanes_for;
pub(crate) use runner::work_through;

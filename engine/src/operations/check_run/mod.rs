//! Watches a whole run of an application, and keeps the dispatches at fault.

mod builds;
mod case;
mod cases;
mod experiment;
mod judge;
mod operation;
mod queue_races;
mod untouched;
mod watched;

pub use operation::{CheckRunOptions, check_run};

//! Finds out why a dispatch fails, by experiment. Each cause needs evidence for it: what is only left over is unknown.
//!
//! Each experiment is a task of its own, so that a crash or a hang is its outcome and no more.

// Each module uses only those above it.
mod conclusion;
mod scrutiny;
mod setup;
mod trial;

mod lab;

mod case;

mod changes;
mod faults;
mod groups;
mod harmless;
mod tracing;

mod doubts;
mod witnesses;

mod compiler;

mod unchanged;

mod explainer;

pub(super) use explainer::{Explainer, Validation};
pub(super) use scrutiny::ScrutinyTask;
pub(super) use tracing::TraceTask;
pub(super) use trial::TrialTask;

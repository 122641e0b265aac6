//! Runs a prepared dispatch, and holds all that it does against what the captured one did.

mod causes;
mod fills;
mod prints;
mod reference;
mod simulated;
mod steps;
mod subject;
mod unrecorded;
mod variables;

pub(super) use fills::names_in;
pub(super) use steps::{verify, verify_recorded};
pub(super) use subject::Subject;

//! Brings a baseline up to date.

mod operation;
mod outcome;
mod task;
mod todays_captures;

pub use operation::{AcceptOptions, accept};
pub use outcome::{AcceptOutcome, AcceptResult, Accepted};
pub(super) use task::AcceptTask;

//! The first value in which a failing work-item differs between two devices, or between two builds.

mod follow;
mod parting;
mod task;

pub(super) use follow::{Side, first_parting};
pub(in crate::operations) use task::TraceTask;

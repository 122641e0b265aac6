//! Runs an application, and records kernel dispatches from it.

pub(super) mod layer_report;
pub(super) mod mishaps;
mod notes;
pub(super) mod omissions;
mod operation;
mod watch;

pub use operation::{CaptureOptions, Captured, Interceptor, capture};
pub(crate) use watch::{WatchOptions, watch};

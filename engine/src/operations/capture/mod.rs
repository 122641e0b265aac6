//! Runs an application, and records kernel dispatches from it.

mod layer_report;
mod notes;
pub(super) mod omissions;
mod operation;
mod watch;

pub use operation::{CaptureOptions, Captured, Interceptor, capture};
pub(crate) use watch::{WatchOptions, watch};

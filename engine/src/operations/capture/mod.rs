//! Runs an application, and records kernel dispatches from it.

mod layer_report;
mod operation;

pub use operation::{CaptureOptions, Captured, Interceptor, capture};

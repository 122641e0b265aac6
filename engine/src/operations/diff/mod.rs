//! Compares two captured runs, and finds the first dispatch at which they diverge. Only the noise needs a device.

mod divergence;
mod operation;
mod partners;
mod rounding;

pub use operation::{DiffOptions, diff};
pub(super) use rounding::RoundingTask;

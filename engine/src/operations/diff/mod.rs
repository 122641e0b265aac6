//! Compares two captured runs, and finds the first dispatch at which they diverge. Only the noise needs a device.

mod arguments;
mod couple;
mod divergence;
mod inputs;
mod notes;
mod operation;
mod order;
mod partners;
mod programs;
mod rounding;
mod unshared;
mod values;

pub use operation::{DiffOptions, diff};
pub(super) use rounding::RoundingTask;

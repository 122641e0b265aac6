//! The ways to make a specimen smaller, and the order to try them in.

// Each module uses only those above it.
mod step;

mod expansion;
mod memory;
mod program;
mod values;
mod work;

mod agenda;
mod workshop;

pub(super) use agenda::agenda;
pub(super) use step::{Risk, Step};
pub(super) use workshop::Workshop;

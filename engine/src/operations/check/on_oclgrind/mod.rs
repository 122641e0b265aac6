//! The checks that need a simulator, which sees the order of all accesses: races and barriers.

// Each module uses only those above it.
mod memory;
mod sample;
mod task;

mod simulator;

pub(super) use memory::{make_buffers, memory_to_simulate};
pub(super) use sample::Sample;
pub(super) use simulator::Simulator;
pub(in crate::operations) use simulator::find_library;
pub(super) use task::Accesses;
pub(in crate::operations) use task::SimulationTask;

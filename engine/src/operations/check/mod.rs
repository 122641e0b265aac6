//! Finds faults in a kernel, whatever its outputs look like.

// Each module uses only those above it.
mod case;

mod on_device;
mod on_oclgrind;

mod checker;
mod glance;
mod operation;

pub(super) use case::OpenCaseTask;
pub(super) use checker::Checker;
pub(super) use glance::{fit_to_oclgrind, glance};
pub(super) use on_device::DeviceCheckTask;
pub(super) use on_oclgrind::{SimulationTask, find_library as find_oclgrind};
pub use operation::{CheckOptions, check};
pub(super) use operation::{Checking, check_one};

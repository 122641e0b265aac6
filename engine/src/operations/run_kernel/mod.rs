//! Runs a kernel that has no host program, from its source or from a capture.

// Each module uses only those above it.
mod request;

mod from_capture;
mod from_source;

mod task;

mod operation;

pub use operation::{KernelRun, RunKernelOptions, run_from, run_kernel};
pub use task::KernelOutput;
pub(super) use task::RunKernelTask;

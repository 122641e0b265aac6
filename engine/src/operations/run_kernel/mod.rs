//! Runs a kernel that has no host program.

mod operation;
mod task;

pub use operation::{KernelRun, RunKernelOptions, run_kernel};
pub use task::KernelOutput;
pub(super) use task::RunKernelTask;

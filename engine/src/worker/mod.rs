//! Kernels run in a worker process, so that a crash or a hang is one dispatch's verdict and not the end of the run.

pub(crate) mod client;
pub(crate) mod devices;
mod drivers;
mod heard;
pub(crate) mod hindrance;
mod messages;
pub(crate) mod parent;
mod process;
pub(crate) mod roster;
pub(crate) mod seat;
pub(crate) mod server;
pub(crate) mod task;
pub(crate) mod time_limits;

//! What is particular to Windows.

mod channel;
mod this_process;

pub(crate) use channel::{Channel, channel_to_parent, spawn_with_channel};
pub(crate) use tempfile::tempfile as nameless_file;
pub(crate) use this_process::{
    become_a_worker, catch_interrupts, exit_now, own_standard_output, processor_time, this_program,
};

use std::path::PathBuf;

/// How a process ends that the system has refused memory.
pub(crate) const KILLED_FOR_MEMORY: &str = "STATUS_NO_MEMORY";
/// How one ends whose driver cannot get memory or a thread.
pub(crate) const ABORTED: &str = "STATUS_STACK_BUFFER_OVERRUN";

/// Whether a loader can be told to take one driver and no other. Here it always takes those of the registry.
pub(crate) const CAN_SINGLE_OUT_A_DRIVER: bool = false;
pub(crate) const OCLGRIND_LIBRARY: &str = "oclgrind-rt-icd.dll";
pub(crate) const HOW_TO_GET_OCLGRIND: &str = "unpack its release for Windows, and add its `bin` to PATH";

/// The folder under which Intel's layer dumps unless it is told otherwise.
pub(crate) fn intel_dumps_parent() -> Option<PathBuf> {
    let drive = std::env::var("SystemDrive").unwrap_or("C:".into());
    Some(format!(r"{drive}\Intel").into())
}

//! What is particular to Windows.

mod channel;
mod this_process;

pub(crate) use channel::{Channel, channel_to_parent, spawn_with_channel};
pub(crate) use this_process::{
    become_a_worker, catch_interrupts, exit_now, own_standard_output, processor_time, this_program,
};

use std::fs::File;
use std::path::PathBuf;
use std::{env, io};

/// How a process ends that the system has refused memory.
pub(crate) const KILLED_FOR_MEMORY: &str = "STATUS_NO_MEMORY";
/// How one ends whose driver cannot get memory or a thread.
pub(crate) const ABORTED: &str = "STATUS_STACK_BUFFER_OVERRUN";

/// Whether a loader can be told to take one driver and no other. Here it always takes those of the registry.
pub(crate) const CAN_SINGLE_OUT_A_DRIVER: bool = false;
pub(crate) const OCLGRIND_LIBRARY: &str = "oclgrind-rt-icd.dll";
pub(crate) const HOW_TO_GET_OCLGRIND: &str = "unpack its release for Windows, and add its `bin` to PATH";

pub(crate) const WHY_NEVER_ATTACHED: &str = "\
    it may not use OpenCL, link its loader statically, or leave OpenCL to a 32-bit program, which cannot be captured\n\
    if it asks to be elevated, run clreplay elevated";
pub(crate) const WHY_UNREACHED: &str = "a 32-bit program cannot be captured, nor one that admits only signed libraries";

/// The signs that need no quotes, in `cmd` or in PowerShell.
pub(crate) const PLAIN_IN_A_SHELL: &str = r"_-./=:+\";

pub(crate) fn quoted(word: &str) -> String {
    // Backslashes escape only where a quote follows them.
    let doubled_at_the_end = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    let parts: Vec<_> = word.split('"').map(doubled_at_the_end).collect();
    format!("\"{}\"", parts.join("\\\""))
}

pub(crate) fn nameless_file() -> io::Result<File> {
    let folder = env::temp_dir();
    let named = |error| io::Error::other(format!("the temporary folder {}: {error}; set TMP", folder.display()));
    tempfile::tempfile_in(&folder).map_err(named)
}

/// The folder under which Intel's layer dumps unless it is told otherwise.
pub(crate) fn intel_dumps_parent() -> Option<PathBuf> {
    let drive = env::var("SystemDrive").unwrap_or("C:".into());
    Some(format!(r"{drive}\Intel").into())
}

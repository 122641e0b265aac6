//! What is particular to Linux.

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::time::{ClockId, clock_gettime};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub(crate) use std::os::unix::net::UnixStream as Channel;

/// How a process ends that the system has killed for want of memory.
pub(crate) const KILLED_FOR_MEMORY: &str = "SIGKILL";
/// How one ends whose driver cannot get memory or a thread.
pub(crate) const ABORTED: &str = "SIGABRT";

/// Whether a loader can be told to take one driver and no other.
pub(crate) const CAN_SINGLE_OUT_A_DRIVER: bool = true;
pub(crate) const OCLGRIND_LIBRARY: &str = "liboclgrind-rt-icd.so";
pub(crate) const HOW_TO_GET_OCLGRIND: &str = "install the package `oclgrind`";

pub(crate) const WHY_NEVER_ATTACHED: &str = "\
    it may not use OpenCL, link its loader statically, or clear its environment (as sudo, ssh and containers do)\n\
    for ranks on other hosts, give each its own clreplay: mpirun clreplay capture -o DIR -- ./app";
pub(crate) const WHY_UNREACHED: &str =
    "it runs as another user, in a container, or with its environment cleared; run clreplay inside that step";

/// The signs that need no quotes.
pub(crate) const PLAIN_IN_A_SHELL: &str = "_-./=,:+@%";

pub(crate) fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The time that all the threads of this process have run so far.
pub(crate) fn processor_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

/// A path that starts the running program again, even if its file has been replaced.
pub(crate) fn this_program() -> PathBuf {
    match std::env::current_exe() {
        Ok(path) if path.exists() => path,
        _ => "/proc/self/exe".into(),
    }
}

/// Starts a program with a two-way channel as its standard input. It has a process group of its own, so that
/// Ctrl-C reaches it only as the end of that channel.
pub(crate) fn spawn_with_channel(mut command: Command) -> io::Result<(Child, Channel)> {
    let (ours, theirs) = Channel::pair()?;
    let child = command.stdin(OwnedFd::from(theirs)).process_group(0).spawn()?;
    Ok((child, ours))
}

pub(crate) fn channel_to_parent() -> io::Result<Channel> {
    io::stdin().as_fd().try_clone_to_owned().map(Channel::from)
}

/// A file that needs no folder, and goes with its last handle.
pub(crate) fn nameless_file() -> io::Result<File> {
    Ok(memfd_create("clreplay", MemfdFlags::CLOEXEC)?.into())
}

pub(crate) fn own_standard_output() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// Does nothing: a crash of a worker concerns its parent alone.
pub(crate) fn become_a_worker() {}

/// The folder under which Intel's layer dumps unless it is told otherwise.
pub(crate) fn intel_dumps_parent() -> Option<PathBuf> {
    std::env::home_dir()
}

/// Ends the process without the drivers' exit handlers, which are slow, and hang behind an endless kernel.
pub(crate) fn exit_now() -> ! {
    signal_hook::low_level::exit(0)
}

/// Has Ctrl-C and `kill` set a flag. Once that is set, they end the process again.
pub(crate) fn catch_interrupts(flag: &Arc<AtomicBool>) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(flag))?;
        signal_hook::flag::register(signal, Arc::clone(flag))?;
    }
    Ok(())
}

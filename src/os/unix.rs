//! What is particular to Linux.

use rustix::process::{Signal, set_parent_process_death_signal};
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::process::ExitCode;

/// Takes standard input for this process alone. What it starts from now on finds an empty one.
pub fn take_standard_input() -> io::Result<File> {
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(input.into())
}

/// Has this process asked to end when the thread that started it has gone.
pub fn end_with_parent() {
    // Without it, the work is only done for nobody.
    let _ = set_parent_process_death_signal(Some(Signal::TERM));
}

/// Whether a terminal takes the codes for colours.
pub fn terminal_shows_colours() -> bool {
    true
}

/// Runs the command. The process is fit for that as it is.
pub fn run_command(command: fn() -> ExitCode) -> ExitCode {
    command()
}

//! Everything in this crate that is specific to the operating system.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;

/// Takes standard input for this process alone. What it starts from now on finds an empty one.
pub fn take_standard_input() -> io::Result<File> {
    let input = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(input.into())
}

//! Programs and their exit statuses, as a shell sees them.

use crate::error::{Error, Result};
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

/// What to start for the first word of a command.
pub(crate) fn program_to_start(word: &OsStr) -> Result<OsString> {
    if is_runnable(word) { Ok(word.into()) } else { Err(Error::NotRunnable(word.into())) }
}

/// Whether the shell would find a program of this name.
fn is_runnable(program: &OsStr) -> bool {
    if program.as_encoded_bytes().contains(&b'/') {
        return is_executable(Path::new(program));
    }
    let search_path = std::env::var_os("PATH").unwrap_or("/bin:/usr/bin".into());
    std::env::split_paths(&search_path).any(|folder| is_executable(&folder.join(program)))
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// A status as a shell reports it: 128 plus the signal, if there was one.
pub fn status_code(status: ExitStatus) -> u8 {
    match status.signal() {
        Some(signal) => 128 + signal as u8,
        None => status.code().unwrap_or(1) as u8,
    }
}

/// Whether a process crashed or was killed, and did not choose its end.
pub fn was_cut_short(status: ExitStatus) -> bool {
    status.signal().is_some()
}

/// A status in words: `SIGSEGV`, or `exit status 3`.
pub fn describe_status(status: ExitStatus) -> String {
    let Some(signal) = status.signal() else {
        return format!("exit status {}", status_code(status));
    };
    match signal_hook::low_level::signal_name(signal) {
        Some(name) => name.into(),
        None => format!("signal {signal}"),
    }
}

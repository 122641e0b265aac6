//! Noticing a Rust panic in any process that a test starts.
//!
//! An exit code does not show one: a worker's panic is exit 3, like a kernel's crash, and the layer's is exit 2. The
//! output does not always either, since a test may send it anywhere. So `panic_log.c` keeps a copy.

use super::programs::panic_log_library;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// What Rust's own hook prints, and the layer's hook reports, in front of a panic's place in any crate.
const MARK: &str = "panicked at";

pub fn mentions_a_panic(text: &str) -> bool {
    text.contains(MARK)
}

/// The file in which processes record their panics.
pub struct PanicLog(pub PathBuf);

impl PanicLog {
    /// Makes a command, and all that it starts, write here. A line that sets its own `LD_PRELOAD` does not, and shows
    /// its panics only in its output.
    pub fn attach_to(&self, command: &mut Command) {
        command.env("LD_PRELOAD", panic_log_library());
        command.env("PANIC_LOG", &self.0);
    }

    /// The panics since the last call, if there were any.
    pub fn take(&self) -> Option<String> {
        let bytes = fs::read(&self.0).ok()?;
        fs::remove_file(&self.0).unwrap();
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}

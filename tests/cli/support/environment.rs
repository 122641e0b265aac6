//! What this machine has, and what a test does when something is missing.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};

/// The repository.
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// A folder for what all tests share, and keep from one run to the next.
pub const SHARED: &str = env!("CARGO_TARGET_TMPDIR");

/// Prints a line past the test harness, which hides what passing tests print.
pub fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// Says that the current test does nothing, and what it would need.
pub fn skip(needed: &str) {
    note(&format!("skipped {}: needs {needed}", std::thread::current().name().unwrap()));
}

/// Ends the test if something optional is missing. In CI nothing is optional.
macro_rules! need {
    ($found:expr, $what:expr) => {
        match $found {
            Some(found) => found,
            None => {
                assert!(std::env::var_os("CI").is_none(), "CI lacks {}", $what);
                return $crate::support::skip($what);
            }
        }
    };
}

/// Whether this is the long run of `make soak`.
pub fn soaking() -> bool {
    env::var_os("CLREPLAY_TEST_SOAK").is_some()
}

/// A program on the path.
pub fn tool(name: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.exists())
}

/// Something that `scripts/runtimes.sh` installs.
pub fn installed(path: &str) -> Option<PathBuf> {
    let path = Path::new(ROOT).join(".runtimes").join(path);
    if path.exists() { Some(path) } else { None }
}

//! The C code that tests run, which is built once.

use super::environment::{ROOT, SHARED};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// The folder with the corpus's programs.
pub fn corpus() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(build_corpus)
}

/// The library that is built from `panic_log.c`.
pub fn panic_log_library() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(build_panic_log_library)
}

/// Keeps other test processes from building for as long as the result lives.
fn lock_builds() -> File {
    let lock = File::create(Path::new(SHARED).join("corpus.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

fn build_corpus() -> PathBuf {
    let _lock = lock_builds();
    let folder = Path::new(SHARED).join("corpus");

    let mut make = Command::new("make");
    make.args(["-s", "-j2", "-C", &format!("{ROOT}/tests/corpus"), &format!("OUT={}", folder.display())]);
    assert!(make.status().unwrap().success(), "the corpus does not build: run `make test`");
    folder
}

fn build_panic_log_library() -> PathBuf {
    let _lock = lock_builds();
    let library = Path::new(SHARED).join("panic_log.so");

    // Another test process may be loading the library, so it never sees half of one.
    let unfinished = library.with_extension("new");
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-g", &format!("{ROOT}/tests/cli/support/panic_log.c"), "-o"]).arg(&unfinished);
    assert!(compiler.status().unwrap().success(), "panic_log.c does not build");
    fs::rename(unfinished, &library).unwrap();
    library
}

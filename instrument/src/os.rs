//! Everything in this crate that is specific to the operating system.

use std::env;
use std::path::PathBuf;

pub(crate) const HOW_TO_GET_CLANG: &str =
    if cfg!(windows) { "install LLVM (`winget install LLVM.LLVM`)" } else { "install the package `clang`" };

/// The clang of LLVM's installer for Windows, which leaves `PATH` alone unless it is asked.
pub(crate) fn installed_clang() -> Option<PathBuf> {
    if !cfg!(windows) {
        return None;
    }
    let program = PathBuf::from(env::var_os("ProgramFiles")?).join(r"LLVM\bin\clang.exe");
    if program.is_file() { Some(program) } else { None }
}

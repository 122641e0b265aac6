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

/// What the preprocessor has written, with the line ends and the separators in the names of files that it has on Linux.
pub(crate) fn as_on_linux(preprocessed: String) -> String {
    if !cfg!(windows) {
        return preprocessed;
    }
    let mut text = String::with_capacity(preprocessed.len());
    for line in preprocessed.lines() {
        let names_a_file = line.starts_with("#line ") || line.starts_with("# ");
        text += &if names_a_file { line.replace(r"\\", "/") } else { line.into() };
        text.push('\n');
    }
    text
}

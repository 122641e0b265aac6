//! Programs and their exit statuses.

use crate::error::{Error, Result};
use clreplay_format::os::wide;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::{env, iter};
use windows_sys::Win32::Foundation;
use windows_sys::Win32::Storage::FileSystem::GetBinaryTypeW;

/// What `GetBinaryTypeW` says of a 32-bit program.
const PROGRAM_OF_32_BITS: u32 = 0;

macro_rules! named {
    ($($name:ident)*) => { [$((Foundation::$name, stringify!($name))),*] };
}
const EXCEPTIONS: [(i32, &str); 12] = named!(
    STATUS_ACCESS_VIOLATION STATUS_BREAKPOINT STATUS_CONTROL_C_EXIT STATUS_DLL_INIT_FAILED STATUS_DLL_NOT_FOUND
    STATUS_ENTRYPOINT_NOT_FOUND STATUS_HEAP_CORRUPTION STATUS_ILLEGAL_INSTRUCTION STATUS_INTEGER_DIVIDE_BY_ZERO
    STATUS_NO_MEMORY STATUS_STACK_BUFFER_OVERRUN STATUS_STACK_OVERFLOW
);

/// What to start for the first word of a command.
pub(crate) fn program_to_start(word: &OsStr) -> Result<OsString> {
    let program = find(word).ok_or_else(|| Error::NotRunnable(word.into()))?;
    if has_32_bits(&program) {
        return Err(Error::Not64Bit(word.into()));
    }
    Ok(program.into())
}

/// Looks as `cmd` does: in the working folder first, and with each ending of `PATHEXT`.
fn find(word: &OsStr) -> Option<PathBuf> {
    let here = env::current_dir().ok()?;
    let search_path = env::var_os("PATH").unwrap_or_default();
    let folders = env::join_paths(iter::once(here.clone()).chain(env::split_paths(&search_path))).ok()?;
    // A file without an ending is likely the script for another system that lies beside the program.
    which::which_in_all(word, Some(folders), here).ok()?.find(|program| program.extension().is_some())
}

fn has_32_bits(program: &Path) -> bool {
    let name = wide(program);
    let mut kind = 0;
    // SAFETY: a name that ends in a zero, and a place for the answer.
    let answered = unsafe { GetBinaryTypeW(name.as_ptr(), &mut kind) } != 0;
    answered && kind == PROGRAM_OF_32_BITS
}

/// A status in one byte. A larger one becomes 255, and so never a success.
pub fn status_code(status: ExitStatus) -> u8 {
    code_of(status).try_into().unwrap_or(u8::MAX)
}

/// Whether a process crashed or was interrupted, and did not choose its end.
pub fn was_cut_short(status: ExitStatus) -> bool {
    // Unlike the system's codes for errors and warnings, a small negative number has its third bit set too.
    code_of(status) as u32 >> 28 & 0b1010 == 0b1000
}

/// A status in words: `STATUS_ACCESS_VIOLATION`, or `exit status 3`.
pub fn describe_status(status: ExitStatus) -> String {
    let code = code_of(status);
    match EXCEPTIONS.iter().find(|(known, _)| *known == code) {
        Some((_, name)) => (*name).into(),
        None if was_cut_short(status) => format!("exception {code:#010X}"),
        None => format!("exit status {code}"),
    }
}

fn code_of(status: ExitStatus) -> i32 {
    status.code().expect("every process has one here")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::windows::process::ExitStatusExt;

    #[test]
    fn a_status_is_told_from_an_exception_and_never_wraps_to_zero() {
        let cases = [
            (3, 3, "exit status 3", false),
            (256, 255, "exit status 256", false),
            (u32::MAX, 255, "exit status -1", false),
            (0xc000_0005, 255, "STATUS_ACCESS_VIOLATION", true),
            (0xc000_0096, 255, "exception 0xC0000096", true),
        ];
        for (raw, code, words, is_a_crash) in cases {
            let status = ExitStatus::from_raw(raw);
            assert_eq!(
                (status_code(status), &*describe_status(status), was_cut_short(status)),
                (code, words, is_a_crash)
            );
        }
    }
}

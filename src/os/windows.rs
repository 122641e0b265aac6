//! What is particular to Windows.

use std::fs::File;
use std::os::windows::io::{AsHandle, IntoRawHandle};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::{io, panic, process, thread};
use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, SetConsoleCtrlHandler, SetStdHandle};
use windows_sys::core::BOOL;

/// Takes standard input for this process alone. What it starts from now on finds an empty one.
pub fn take_standard_input() -> io::Result<File> {
    let input = io::stdin().as_handle().try_clone_to_owned()?;
    let empty = File::open("NUL")?.into_raw_handle();
    // SAFETY: the handle stays open for good.
    let is_set = unsafe { SetStdHandle(STD_INPUT_HANDLE, empty) } != 0;
    if is_set { Ok(input.into()) } else { Err(io::Error::last_os_error()) }
}

/// Does nothing: without its parent, this process finishes its work for nobody.
pub fn end_with_parent() {}

/// Whether a terminal takes the codes for colours. A console has to be asked to.
pub fn terminal_shows_colours() -> bool {
    static AGREED: LazyLock<bool> = LazyLock::new(|| anstyle_query::windows::enable_ansi_colors() == Some(true));
    *AGREED || anstyle_query::term_supports_ansi_color()
}

/// Runs the command with the stack that Linux gives a main thread, on which the limits on nesting count.
pub fn run_command(command: fn() -> ExitCode) -> ExitCode {
    // SAFETY: it has no conditions.
    unsafe { SetConsoleCtrlHandler(Some(end_as_interrupted), 1) };

    let running = thread::Builder::new().stack_size(8 << 20).spawn(command).expect("a process can have two threads");
    running.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
}

/// Does what Windows does by itself. Wine would end the process with a status of success.
extern "system" fn end_as_interrupted(_event: u32) -> BOOL {
    process::exit(STATUS_CONTROL_C_EXIT)
}

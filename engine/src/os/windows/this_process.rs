//! The running process: its time, its end, and Ctrl-C.

use std::fs::File;
use std::io;
use std::os::windows::io::AsHandle;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes, TerminateProcess};
use windows_sys::core::BOOL;

/// The time that all the threads of this process have run so far.
pub(crate) fn processor_time() -> Duration {
    let [mut start, mut end, mut system, mut user] = [FILETIME::default(); 4];
    // SAFETY: places for the answers.
    unsafe { GetProcessTimes(GetCurrentProcess(), &mut start, &mut end, &mut system, &mut user) };

    let ticks = |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos((ticks(system) + ticks(user)) * 100)
}

/// A path that starts the running program again.
pub(crate) fn this_program() -> PathBuf {
    std::env::current_exe().unwrap_or_default()
}

pub(crate) fn own_standard_output() -> io::Result<File> {
    io::stdout().as_handle().try_clone_to_owned().map(File::from)
}

/// Has a crash end this process without a dialog, and the keys of the console leave it alone.
pub(crate) fn become_a_worker() {
    extern "system" fn ignore_keys(event: u32) -> BOOL {
        is_a_key(event).into()
    }
    // SAFETY: neither call has conditions.
    unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        SetConsoleCtrlHandler(Some(ignore_keys), 1);
    }
}

/// Ends the process without the drivers' exit handlers, which are slow, and hang behind an endless kernel.
pub(crate) fn exit_now() -> ! {
    // SAFETY: it has no conditions.
    unsafe { TerminateProcess(GetCurrentProcess(), 0) };
    std::process::exit(0)
}

/// Has Ctrl-C and Ctrl-Break set a flag. Once that is set, they end the process again.
pub(crate) fn catch_interrupts(flag: &Arc<AtomicBool>) -> io::Result<()> {
    static LATEST: Mutex<Option<Arc<AtomicBool>>> = Mutex::new(None);
    extern "system" fn set_the_flag(event: u32) -> BOOL {
        let latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        let is_the_first = is_a_key(event) && latest.as_ref().is_some_and(|flag| !flag.swap(true, SeqCst));
        is_the_first.into()
    }

    *LATEST.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::clone(flag));
    // SAFETY: it has no conditions.
    let is_set = unsafe { SetConsoleCtrlHandler(Some(set_the_flag), 1) } != 0;
    if is_set { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn is_a_key(event: u32) -> bool {
    event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT
}

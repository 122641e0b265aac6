//! Injects the layer into each process that this one starts.

use super::detour;
use super::libraries::own_path;
use clreplay_protocol::injection::inject;
use std::mem;
use std::os::windows::io::BorrowedHandle;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use windows_sys::Win32::Foundation::{GetLastError, SetLastError};
use windows_sys::Win32::System::Threading::{CREATE_SUSPENDED, PROCESS_INFORMATION, ResumeThread};
use windows_sys::core::BOOL;

/// `CreateProcessInternalW`, in which all the ways to start a process end: with or without a shell, or as a user.
type CreateProcess = unsafe extern "system" fn(
    usize,
    usize,
    usize,
    usize,
    usize,
    BOOL,
    u32,
    usize,
    usize,
    usize,
    *mut PROCESS_INFORMATION,
    usize,
) -> BOOL;

static ORIGINAL: AtomicUsize = AtomicUsize::new(0);

pub fn follow() -> Result<(), String> {
    let substitute: CreateProcess = create_process;
    // SAFETY: it has that type.
    unsafe { detour::take_over(c"kernelbase", c"CreateProcessInternalW", substitute as usize, &ORIGINAL) }
}

#[allow(clippy::too_many_arguments)]
unsafe extern "system" fn create_process(
    user: usize,
    program: usize,
    command_line: usize,
    process_rights: usize,
    thread_rights: usize,
    inherits_handles: BOOL,
    flags: u32,
    environment: usize,
    folder: usize,
    startup: usize,
    child: *mut PROCESS_INFORMATION,
    new_token: usize,
) -> BOOL {
    // SAFETY: the application's call, passed on with one more flag. If it succeeds, it has filled `child`.
    unsafe {
        let create = mem::transmute::<usize, CreateProcess>(ORIGINAL.load(SeqCst));
        let is_created = create(
            user,
            program,
            command_line,
            process_rights,
            thread_rights,
            inherits_handles,
            flags | CREATE_SUSPENDED,
            environment,
            folder,
            startup,
            child,
            new_token,
        );
        if is_created == 0 {
            return is_created;
        }

        let last_error = GetLastError();
        let PROCESS_INFORMATION { hProcess: process, hThread: thread, .. } = *child;
        if let Some(layer) = own_path() {
            // The launcher looks out for a process that has OpenCL and no layer.
            let _ = inject(BorrowedHandle::borrow_raw(process), BorrowedHandle::borrow_raw(thread), &layer);
        }
        if flags & CREATE_SUSPENDED == 0 {
            ResumeThread(thread);
        }
        SetLastError(last_error);
        is_created
    }
}

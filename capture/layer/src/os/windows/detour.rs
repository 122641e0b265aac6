//! Leads the calls of a function to another, by a jump that is written over its start in memory.

use minhook::MinHook;
use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};

/// Prepares a detour, which [`activate`] puts in force. Returns an address that still runs the function itself.
///
/// # Safety
/// Both must be functions of one type.
pub(super) unsafe fn prepare(function: usize, substitute: usize) -> Result<usize, String> {
    let function = function as *mut c_void;
    // SAFETY: as the caller promises.
    unsafe {
        let original =
            MinHook::create_hook(function, substitute as *mut c_void).map_err(|status| status.to_string())?;
        MinHook::queue_enable_hook(function).map_err(|status| status.to_string())?;
        Ok(original as usize)
    }
}

/// Puts the prepared detours in force. The other threads are held for that moment.
pub(super) fn activate() -> Result<(), String> {
    // SAFETY: each was prepared with a function of the right type.
    unsafe { MinHook::apply_queued() }.map_err(|status| status.to_string())
}

/// Takes the detours out of some functions.
pub(super) fn remove(functions: &[usize]) {
    // SAFETY: an address that has no detour is only refused.
    unsafe {
        for &function in functions {
            let _ = MinHook::queue_disable_hook(function as *mut c_void);
        }
        let _ = activate();
        for &function in functions {
            let _ = MinHook::remove_hook(function as *mut c_void);
        }
    }
}

/// Detours a function of the system for good. `original` gets the address that still runs it, before any call comes.
///
/// # Safety
/// `substitute` must have its type.
pub(super) unsafe fn take_over(
    library: &CStr,
    name: &CStr,
    substitute: usize,
    original: &AtomicUsize,
) -> Result<(), String> {
    // SAFETY: C strings, and the caller's promise.
    unsafe {
        let function = GetProcAddress(GetModuleHandleA(library.as_ptr().cast()), name.as_ptr().cast());
        let function = function.ok_or_else(|| format!("{library:?} has no {name:?}"))?;
        original.store(prepare(function as usize, substitute)?, SeqCst);
    }
    activate()
}

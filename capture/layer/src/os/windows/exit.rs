//! Work for the end of the process.
//!
//! A library hears of the end only when all other threads have been killed, the layer's and the driver's too. So the
//! handlers run from a detour of the function that kills them.

use super::{detour, shared_page};
use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, Once, PoisonError};
use windows_sys::Win32::Foundation::{STATUS_CANCELLED, STATUS_CONTROL_C_EXIT};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

type ExitProcess = unsafe extern "system" fn(u32) -> !;

static HANDLERS: Mutex<Vec<extern "C" fn()>> = Mutex::new(Vec::new());
static ORIGINAL: AtomicUsize = AtomicUsize::new(0);

/// A handler that runs at exit, before those that were registered earlier.
pub struct ExitHook {
    handler: extern "C" fn(),
    registered: Once,
}

impl ExitHook {
    pub const fn new(handler: extern "C" fn()) -> Self {
        Self { handler, registered: Once::new() }
    }

    /// Registers the handler, unless that is done.
    pub fn register(&self) {
        static DETOUR: Once = Once::new();
        self.registered.call_once(|| {
            HANDLERS.lock().unwrap_or_else(PoisonError::into_inner).push(self.handler);
            DETOUR.call_once(take_over_exit);
        });
    }
}

fn take_over_exit() {
    let substitute: ExitProcess = exit_process;
    // SAFETY: it has that type.
    if let Err(cause) = unsafe { detour::take_over(c"ntdll", c"RtlExitUserProcess", substitute as usize, &ORIGINAL) } {
        shared_page::raise_alarm(&format!("cannot wait for its work at the end of the process: {cause}"));
    }
}

unsafe extern "system" fn exit_process(status: u32) -> ! {
    let handlers = mem::take(&mut *HANDLERS.lock().unwrap_or_else(PoisonError::into_inner));
    // Ctrl-C must not wait for a kernel.
    if status != STATUS_CONTROL_C_EXIT as u32 {
        for handler in handlers.into_iter().rev() {
            handler();
        }
    }
    // SAFETY: the application's call, passed on as it is.
    unsafe { mem::transmute::<usize, ExitProcess>(ORIGINAL.load(SeqCst))(status) }
}

/// Ends the process at once. Its handlers might wait for a kernel that never ends.
pub fn kill_this_process() {
    // SAFETY: neither call has conditions.
    unsafe { TerminateProcess(GetCurrentProcess(), STATUS_CANCELLED as u32) };
}

//! Work for the end of the process.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A handler that runs at exit, before those that were registered earlier.
pub struct ExitHook {
    handler: extern "C" fn(),
    /// Not a `Once`, which a forked child could wait for in vain.
    registered: AtomicBool,
}

impl ExitHook {
    pub const fn new(handler: extern "C" fn()) -> Self {
        Self { handler, registered: AtomicBool::new(false) }
    }

    /// Registers the handler, unless that is done.
    pub fn register(&self) {
        if !self.registered.load(Relaxed) && !self.registered.swap(true, Relaxed) {
            // SAFETY: this library is never unloaded.
            unsafe { libc::atexit(self.handler) };
        }
    }
}

/// Ends the process at once. Its handlers might wait for a kernel that never ends.
pub fn kill_this_process() {
    // SAFETY: neither call has conditions.
    unsafe { libc::kill(libc::getpid(), libc::SIGKILL) };
}

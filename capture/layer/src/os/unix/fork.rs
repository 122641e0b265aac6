//! Work for the moments around `fork`.

/// Registers handlers that run on the forking thread: before the fork, and after it in each of the two processes.
pub fn at_fork(before: extern "C" fn(), in_parent: extern "C" fn(), in_child: extern "C" fn()) {
    // SAFETY: this library is never unloaded.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

/// Registers a handler that runs in each forked child.
pub fn in_each_child(handler: extern "C" fn()) {
    // SAFETY: as above.
    unsafe { libc::pthread_atfork(None, None, Some(handler)) };
}

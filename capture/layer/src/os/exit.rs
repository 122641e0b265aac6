//! Work for the end of the process.

/// Registers a handler. It runs before those that were registered earlier.
pub fn at_exit(handler: extern "C" fn()) {
    // SAFETY: this library is never unloaded.
    unsafe { libc::atexit(handler) };
}

//! Keeps an application that is built with a sanitizer as clean as it is by itself.

use std::ffi::c_char;

/// Shows ThreadSanitizer an order that Rust's own locks and channels hide from it: what any thread did before a call
/// of this comes before what follows each later call. Both sides of a hand-over between threads call it.
pub fn show_hand_over() {
    // Not a mutex, which a forked child could find locked.
    // SAFETY: zeros are a semaphore with the value zero.
    static mut SEMAPHORE: libc::sem_t = unsafe { std::mem::zeroed() };

    // SAFETY: only the C library touches it. Each thread adds before it takes, so there is always something to take.
    unsafe {
        libc::sem_post(&raw mut SEMAPHORE);
        libc::sem_trywait(&raw mut SEMAPHORE);
    }
}

/// Lets AddressSanitizer start behind this library, also where a script replaces `ASAN_OPTIONS`. A program's own
/// function of this name comes first.
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> *const c_char {
    c"verify_asan_link_order=0".as_ptr()
}

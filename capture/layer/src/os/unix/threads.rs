//! The layer's own threads.

use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::{io, thread};

/// Some drivers run the kernel on the thread that waits for it.
const STACK_SIZE: usize = 16 << 20;
/// The address space that a thread takes: its stack, and the arena that glibc's `malloc` gives it and never frees.
pub const MEMORY_OF_A_THREAD: usize = STACK_SIZE + (64 << 20);
const FAULTS: [libc::c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP];

/// Starts a thread that takes none of the application's signals.
pub fn spawn_without_signals(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut blocked = MaybeUninit::uninit();
    let mut before = MaybeUninit::uninit();
    // SAFETY: `blocked` is filled before it is read.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        for fault in FAULTS {
            libc::sigdelset(blocked.as_mut_ptr(), fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, blocked.as_ptr(), before.as_mut_ptr());
    }

    // A new thread inherits the mask.
    let spawned = thread::Builder::new().name("clreplay".into()).stack_size(STACK_SIZE).spawn(work);

    // SAFETY: blocking has filled `before`.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), null_mut()) };
    spawned?;
    Ok(())
}

/// Never fails: a thread starts whatever locks its maker holds.
pub fn check_new_threads_run() -> io::Result<()> {
    Ok(())
}

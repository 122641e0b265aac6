//! The layer's own threads.

use std::arch::asm;
use std::{io, thread};
use windows_sys::Win32::System::Threading::{CRITICAL_SECTION, GetCurrentThreadId};

/// Some drivers run the kernel on the thread that waits for it.
const STACK_SIZE: usize = 16 << 20;
/// The address space that a thread takes.
pub const MEMORY_OF_A_THREAD: usize = STACK_SIZE;

/// Starts a thread. Windows has no signals for it to take.
pub fn spawn_without_signals(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name("clreplay".into()).stack_size(STACK_SIZE).spawn(work)?;
    Ok(())
}

/// Fails where this thread must not wait for a new one: in a library's start-up or shut-down code, where it holds the
/// lock that each thread takes as it starts.
pub fn check_new_threads_run() -> io::Result<()> {
    const LOCK_IN_THE_PROCESS_BLOCK: usize = 0x110;
    // SAFETY: each thread's block leads to that of its process, and that to the lock, at these places on x86-64.
    let is_held_here = unsafe {
        let process_block: *const u8;
        asm!("mov {}, gs:[0x60]", out(reg) process_block, options(nostack, readonly, preserves_flags));
        let lock = process_block.add(LOCK_IN_THE_PROCESS_BLOCK).cast::<*const CRITICAL_SECTION>().read();
        (&raw const (*lock).OwningThread).read_volatile().addr() == GetCurrentThreadId() as usize
    };
    if is_held_here {
        return Err(io::Error::other("the kernel is launched while a DLL is loaded or unloaded, when none can start"));
    }
    Ok(())
}

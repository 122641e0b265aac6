//! The layer's own threads.

use super::exit;
use std::{io, thread};

/// Some drivers run the kernel on the thread that waits for it.
const STACK_SIZE: usize = 16 << 20;
/// The address space that a thread takes.
pub const MEMORY_OF_A_THREAD: usize = STACK_SIZE;

/// Starts a thread. Windows has no signals for it to take.
pub fn spawn_without_signals(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    if exit::is_over() {
        return Err(io::Error::other("the process is ending"));
    }
    thread::Builder::new().name("clreplay".into()).stack_size(STACK_SIZE).spawn(work)?;
    Ok(())
}

//! Brings device memory to the host one window at a time.

use super::host_memory;
use super::pointers::slice;
use super::side_queue::{STAGING_SIZE, SideQueue, WINDOW};
use super::types::VoidPointer;
use crate::error::{Result, check};

/// Takes an allocation's bytes in order. Every window but the last is whole chunks.
pub trait WindowSink: FnMut(&[u8]) -> Result<()> {}
impl<F: FnMut(&[u8]) -> Result<()>> WindowSink for F {}

/// One window's way from the device to the host.
pub(super) struct Transfer {
    /// Where the window starts in the memory that is read.
    pub offset: usize,
    pub size: usize,
    pub target: VoidPointer,
}

/// Finishes a queue when it is dropped. No transfer may outlive the memory that it writes to, even in a panic.
struct FinishOnDrop<'a>(&'a SideQueue);

impl Drop for FinishOnDrop<'_> {
    fn drop(&mut self) {
        let _ = self.0.finish();
    }
}

impl SideQueue {
    /// Transfers one window while `sink` works on the one before. `enqueue` starts a transfer on this queue.
    pub(super) fn stream(
        &self,
        size: usize,
        sink: &mut impl WindowSink,
        enqueue: impl Fn(Transfer) -> i32,
    ) -> Result<()> {
        let pinned = if size > STAGING_SIZE { self.pinned_staging() } else { None };
        let mut unpinned;
        let staging: *mut u8 = match pinned {
            Some(address) => address.cast(),
            None => {
                unpinned = host_memory::zeros(size.min(STAGING_SIZE))?;
                unpinned.as_mut_ptr()
            }
        };
        let transfer_at = |offset: usize| Transfer {
            offset,
            size: WINDOW.min(size - offset),
            target: staging.wrapping_add(offset % STAGING_SIZE).cast(),
        };

        let _finish = FinishOnDrop(self);
        check(enqueue(transfer_at(0)), "reading device memory")?;
        for offset in (0..size).step_by(WINDOW) {
            self.finish()?;
            if offset + WINDOW < size {
                check(enqueue(transfer_at(offset + WINDOW)), "reading device memory")?;
                self.flush();
            }

            let arrived = transfer_at(offset);
            // SAFETY: this half of the staging memory is filled, and the transfer under way writes to the other.
            sink(unsafe { slice(arrived.target.cast(), arrived.size) })?;
        }
        Ok(())
    }
}

//! A queue of the layer's own, which the gates in the application's queue do not hold up.

use super::host_memory;
use super::owned::Owned;
use super::table::next;
use super::types::{Handle, VoidPointer};
use crate::error::{Result, check};
use clreplay_format::CHUNK_SIZE;
use opencl_sys::*;
use std::cell::OnceCell;
use std::ops::Range;
use std::ptr::{null, null_mut};

/// The size of one transfer: enough chunks to keep every core busy while the next one is under way.
pub(super) const WINDOW: usize = 32 * CHUNK_SIZE;
/// Room for the window that is being stored, and for the one that is being transferred.
pub(super) const STAGING_SIZE: usize = 2 * WINDOW;

/// A queue of our own. It lives for one dispatch only, so that it never keeps the application's context alive.
pub struct SideQueue {
    queue: Owned,
    context: Handle,
    pub device: Handle,
    pinned: OnceCell<Option<PinnedMemory>>,
}

/// Host memory to which a GPU copies more than twice as fast.
struct PinnedMemory {
    buffer: Owned,
    address: VoidPointer,
}

impl SideQueue {
    pub fn new(context: Handle, device: Handle) -> Result<Self> {
        // SAFETY: a live context and one of its devices.
        let call = |status| unsafe { next::clCreateCommandQueue(context, device, 0, status) };
        let queue = Owned::create(call, next::clReleaseCommandQueue, "clCreateCommandQueue")?;
        Ok(Self { queue, context, device, pinned: OnceCell::new() })
    }

    pub(super) fn handle(&self) -> Handle {
        self.queue.handle()
    }

    /// The address of [`STAGING_SIZE`] bytes of pinned memory, if the driver has any.
    pub(super) fn pinned_staging(&self) -> Option<VoidPointer> {
        let pinned = self.pinned.get_or_init(|| self.pin().ok()).as_ref()?;
        Some(pinned.address)
    }

    /// A buffer of our own. It may take host memory, and not every driver survives a lack of that.
    pub(super) fn create_buffer(&self, flags: u64, size: usize) -> Result<Owned> {
        host_memory::require(size)?;
        Owned::create_buffer(self.context, flags, size)
    }

    fn pin(&self) -> Result<PinnedMemory> {
        let buffer = self.create_buffer(CL_MEM_ALLOC_HOST_PTR, STAGING_SIZE)?;
        let address = self.map(buffer.handle(), CL_MAP_READ | CL_MAP_WRITE, 0..STAGING_SIZE)?;
        Ok(PinnedMemory { buffer, address })
    }

    pub(super) fn map(&self, buffer: Handle, flags: u64, range: Range<usize>) -> Result<VoidPointer> {
        let queue = self.handle();
        let start = range.start;
        let size = range.len();
        let mut status = CL_INVALID_OPERATION;
        // SAFETY: the range lies inside the buffer.
        let address = unsafe {
            next::clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, start, size, 0, null(), null_mut(), &mut status)
        };
        check(status, "clEnqueueMapBuffer")?;
        Ok(address)
    }

    pub(super) fn unmap(&self, buffer: Handle, address: VoidPointer) {
        // SAFETY: `map` gave this address, and nothing refers to it any more.
        unsafe { next::clEnqueueUnmapMemObject(self.handle(), buffer, address, 0, null(), null_mut()) };
        let _ = self.finish();
    }

    pub(super) fn flush(&self) {
        // SAFETY: our own queue.
        unsafe { next::clFlush(self.handle()) };
    }

    pub(super) fn finish(&self) -> Result<()> {
        // SAFETY: our own queue.
        check(unsafe { next::clFinish(self.handle()) }, "clFinish")
    }
}

impl Drop for SideQueue {
    fn drop(&mut self) {
        if let Some(Some(pinned)) = self.pinned.get() {
            self.unmap(pinned.buffer.handle(), pinned.address);
        }
    }
}

//! Pinned host memory, through which large buffers go to and from a GPU.

use super::call::{Raw, call, check};
use super::memory_object::MemoryObject;
use super::open_device::OpenDevice;
use crate::error::Result;
use clreplay_format::CHUNK_SIZE;
use clreplay_format::parallel::MOST_THREADS;
use opencl_sys::*;
use std::cell::RefCell;
use std::ptr::{null, null_mut};
use std::rc::Rc;

/// The memory is pinned when it is first used.
pub(crate) struct Staging {
    pub device: Rc<OpenDevice>,
    pinned: RefCell<Option<Pinned>>,
}

struct Pinned {
    buffer: MemoryObject,
    address: Raw,
}

impl Staging {
    pub(crate) const SIZE: usize = MOST_THREADS * CHUNK_SIZE;

    pub(crate) fn new(device: Rc<OpenDevice>) -> Self {
        Self { device, pinned: RefCell::default() }
    }

    /// Lends out its [`Self::SIZE`] bytes.
    pub(crate) fn lend<T>(&self, work: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
        let mut slot = self.pinned.borrow_mut();
        let pinned = match &mut *slot {
            Some(pinned) => pinned,
            None => slot.insert(self.pin()?),
        };
        // SAFETY: so many bytes stay mapped until the drop, no command uses the buffer, and the borrow is exclusive.
        Ok(work(unsafe { std::slice::from_raw_parts_mut(pinned.address.cast(), Self::SIZE) }))
    }

    fn pin(&self) -> Result<Pinned> {
        let buffer = MemoryObject::pinned(&self.device, Self::SIZE)?;
        let (queue, handle, flags) = (self.device.queue(), buffer.handle(), CL_MAP_READ | CL_MAP_WRITE);
        let mut status = CL_INVALID_OPERATION;
        let address =
            call!(clEnqueueMapBuffer(queue, handle, CL_TRUE, flags, 0, Self::SIZE, 0, null(), null_mut(), &mut status));
        check(Some(status), "mapping pinned memory")?;
        Ok(Pinned { buffer, address: address.unwrap_or(null_mut()) })
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if let Some(Pinned { buffer, address }) = self.pinned.take() {
            call!(clEnqueueUnmapMemObject(self.device.queue(), buffer.handle(), address, 0, null(), null_mut()));
            call!(clFinish(self.device.queue()));
        }
    }
}

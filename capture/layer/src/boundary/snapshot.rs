//! Reads each kind of device memory through a side queue.

use super::addressed::AddressedMemory;
use super::device_memory::DeviceMemory;
use super::pieces;
use super::pointers::slice;
use super::side_queue::{SideQueue, WINDOW};
use super::stream::{Transfer, WindowSink};
use super::table::next;
use super::types::{Handle, VoidPointer};
use super::{device, host_memory};
use crate::error::{Result, check};
use crate::panics::lock;
use clreplay_format::Image;
use opencl_sys::*;
use std::ops::Range;
use std::ptr::{null, null_mut};

type UsmCopy =
    unsafe extern "C" fn(Handle, u32, VoidPointer, VoidPointer, usize, u32, *const Handle, *mut Handle) -> i32;

/// What came of reading an allocation.
#[derive(PartialEq)]
#[must_use]
pub enum Snapshot {
    Taken,
    /// The application has freed the allocation, so nothing was read.
    Freed,
}

impl SideQueue {
    pub fn read(&self, memory: &DeviceMemory, mut sink: impl WindowSink) -> Result<Snapshot> {
        let sink = &mut sink;
        // The device may copy what the host may not read, so the application's flags can stay as they are.
        match memory {
            DeviceMemory::Buffer { object, range, host_readable } => {
                if *host_readable {
                    self.read_buffer(object.handle(), range.clone(), sink)?;
                } else {
                    self.read_copy_of_buffer(object.handle(), range.clone(), sink)?;
                }
            }
            DeviceMemory::Image { object, image, host_readable } => {
                if *host_readable {
                    self.read_image(object.handle(), image, sink)?;
                } else {
                    self.read_copy_of_image(object.handle(), image, sink)?;
                }
            }
            DeviceMemory::Pieces { size, pieces } => {
                sink(&pieces::assemble(*size, pieces, |piece, sink| self.read(piece, sink).map(drop))?)?;
            }
            DeviceMemory::Addressed(allocation) => return self.read_addressed(allocation, sink),
        }
        Ok(Snapshot::Taken)
    }

    fn read_buffer(&self, buffer: Handle, range: Range<usize>, sink: &mut impl WindowSink) -> Result<()> {
        // On a CPU, mapping copies nothing. Elsewhere it may overwrite memory that the application lent the buffer.
        if device::is_cpu(self.device) {
            let address = self.map(buffer, CL_MAP_READ, range.clone())?;
            // SAFETY: mapped for that length, and nothing writes to it while the gates are closed.
            let result = sink(unsafe { slice(address.cast(), range.len()) });
            self.unmap(buffer, address);
            return result;
        }

        let queue = self.handle();
        self.stream(range.len(), sink, |Transfer { offset, size, target }| {
            let start = range.start + offset;
            // SAFETY: the window lies inside the buffer, and `target` has room.
            unsafe { next::clEnqueueReadBuffer(queue, buffer, CL_FALSE, start, size, target, 0, null(), null_mut()) }
        })
    }

    fn read_copy_of_buffer(&self, buffer: Handle, range: Range<usize>, sink: &mut impl WindowSink) -> Result<()> {
        let queue = self.handle();
        let copy = self.create_buffer(CL_MEM_READ_WRITE, WINDOW.min(range.len()))?;
        for start in range.clone().step_by(WINDOW) {
            let size = WINDOW.min(range.end - start);
            // SAFETY: both ranges lie inside their buffers.
            let status = unsafe {
                next::clEnqueueCopyBuffer(queue, buffer, copy.handle(), start, 0, size, 0, null(), null_mut())
            };
            check(status, "clEnqueueCopyBuffer")?;
            self.read_buffer(copy.handle(), 0..size, sink)?;
        }
        Ok(())
    }

    fn read_image(&self, object: Handle, image: &Image, sink: &mut impl WindowSink) -> Result<()> {
        let origin = [0; 3];
        let region = image.region.map(|extent| extent as usize);
        let mut bytes = host_memory::zeros(image.size() as usize)?;

        // SAFETY: the whole image, tightly packed, is as large as `bytes`.
        let status = unsafe {
            next::clEnqueueReadImage(
                self.handle(),
                object,
                CL_TRUE,
                origin.as_ptr(),
                region.as_ptr(),
                0,
                0,
                bytes.as_mut_ptr().cast(),
                0,
                null(),
                null_mut(),
            )
        };
        check(status, "clEnqueueReadImage")?;
        sink(&bytes)
    }

    fn read_copy_of_image(&self, object: Handle, image: &Image, sink: &mut impl WindowSink) -> Result<()> {
        let origin = [0; 3];
        let region = image.region.map(|extent| extent as usize);
        let size = image.size() as usize;
        let copy = self.create_buffer(CL_MEM_READ_WRITE, size)?;

        // SAFETY: the whole image, tightly packed, is as large as `copy`.
        let status = unsafe {
            next::clEnqueueCopyImageToBuffer(
                self.handle(),
                object,
                copy.handle(),
                origin.as_ptr(),
                region.as_ptr(),
                0,
                0,
                null(),
                null_mut(),
            )
        };
        check(status, "clEnqueueCopyImageToBuffer")?;
        self.read_buffer(copy.handle(), 0..size, sink)
    }

    fn read_addressed(&self, allocation: &AddressedMemory, sink: &mut impl WindowSink) -> Result<Snapshot> {
        let freed = lock(&allocation.freed);
        if *freed {
            return Ok(Snapshot::Freed);
        }

        let queue = self.handle();
        let usm_copy = if allocation.kind.is_usm() { Some(self.usm_copy()?) } else { None };
        self.stream(allocation.size, sink, |Transfer { offset, size, target }| {
            let source = (allocation.address + offset) as VoidPointer;
            // SAFETY: the window lies inside the allocation, which the lock keeps alive.
            unsafe {
                match usm_copy {
                    Some(copy) => copy(queue, CL_FALSE, target, source, size, 0, null(), null_mut()),
                    None => next::clEnqueueSVMMemcpy(queue, CL_FALSE, target, source, size, 0, null(), null_mut()),
                }
            }
        })?;
        Ok(Snapshot::Taken)
    }

    fn usm_copy(&self) -> Result<UsmCopy> {
        // SAFETY: that is the function's type.
        unsafe { device::extension_function(device::platform(self.device), c"clEnqueueMemcpyINTEL") }
    }
}

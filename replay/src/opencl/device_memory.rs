//! Copying bytes to and from any kind of memory on the device.

use super::addressed_memory::AddressedMemory;
use super::call::{Raw, call, check};
use super::memory_object::MemoryObject;
use super::open_device::OpenDevice;
use crate::error::Result;
use clreplay_format::Image;
use opencl_sys::CL_TRUE;
use std::ptr::{null, null_mut};
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

const ORIGIN: [usize; 3] = [0; 3];

/// Device memory that bytes can be copied to and from. All copies block.
pub(crate) enum DeviceMemory {
    Buffer(MemoryObject),
    /// An image, which is copied only as a whole.
    Image(MemoryObject, Image),
    Addressed(Rc<AddressedMemory>),
}

impl DeviceMemory {
    pub(crate) fn write(&self, device: &OpenDevice, offset: usize, bytes: &[u8]) -> Result<()> {
        let queue = device.queue();
        let from = bytes.as_ptr() as Raw;
        let size = bytes.len();

        let status = match self {
            Self::Buffer(buffer) => {
                call!(clEnqueueWriteBuffer(queue, buffer.handle(), CL_TRUE, offset, size, from, 0, null(), null_mut()))
            }
            Self::Image(object, image) => {
                let region = whole_region(image, size);
                call!(clEnqueueWriteImage(
                    queue,
                    object.handle(),
                    CL_TRUE,
                    ORIGIN.as_ptr(),
                    region.as_ptr(),
                    0,
                    0,
                    from,
                    0,
                    null(),
                    null_mut()
                ))
            }
            Self::Addressed(memory) => memory.write(offset, bytes),
        };
        check(status, "writing device memory")
    }

    pub(crate) fn read(&self, device: &OpenDevice, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let queue = device.queue();
        let to = bytes.as_mut_ptr() as Raw;
        let size = bytes.len();

        let status = match self {
            Self::Buffer(buffer) => {
                call!(clEnqueueReadBuffer(queue, buffer.handle(), CL_TRUE, offset, size, to, 0, null(), null_mut()))
            }
            Self::Image(object, image) => {
                let region = whole_region(image, size);
                call!(clEnqueueReadImage(
                    queue,
                    object.handle(),
                    CL_TRUE,
                    ORIGIN.as_ptr(),
                    region.as_ptr(),
                    0,
                    0,
                    to,
                    0,
                    null(),
                    null_mut()
                ))
            }
            Self::Addressed(memory) => memory.read(offset, bytes),
        };
        check(status, "reading device memory")
    }
}

/// Lets several threads copy to and from some memory, one at a time.
pub(crate) struct Transfers<'a>(Mutex<(&'a OpenDevice, &'a DeviceMemory)>);

// SAFETY: OpenCL's handles are valid on any thread, and a copy only reads them: it counts no reference.
unsafe impl Sync for Transfers<'_> {}

impl<'a> Transfers<'a> {
    pub(crate) fn new(device: &'a OpenDevice, memory: &'a DeviceMemory) -> Self {
        Self(Mutex::new((device, memory)))
    }

    pub(crate) fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        let (device, memory) = &*self.0.lock().unwrap_or_else(PoisonError::into_inner);
        memory.write(device, offset, bytes)
    }

    pub(crate) fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        let (device, memory) = &*self.0.lock().unwrap_or_else(PoisonError::into_inner);
        memory.read(device, offset, bytes)
    }
}

/// The region of a whole image, which must have `size` bytes.
fn whole_region(image: &Image, size: usize) -> [usize; 3] {
    assert_eq!(image.size(), size as u64);
    image.region.map(|extent| extent as usize)
}

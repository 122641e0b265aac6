//! Buffers and images.

use super::call::{Raw, call};
use super::object::Object;
use super::open_device::OpenDevice;
use crate::error::Result;
use clreplay_format::Image;
use opencl_sys::*;
use std::ops::Range;
use std::ptr::null_mut;

/// A buffer or an image.
pub(crate) struct MemoryObject {
    pub(super) object: Object,
}

fn release(memory: Raw) -> Option<i32> {
    call!(clReleaseMemObject(memory))
}

impl MemoryObject {
    fn create(make: impl FnOnce(&mut i32) -> Option<Raw>, what: &str) -> Result<Self> {
        Ok(Self { object: Object::create(make, release, what)? })
    }

    pub(super) fn handle(&self) -> Raw {
        self.object.handle()
    }

    /// Another reference to the same object.
    pub(crate) fn share(&self) -> Self {
        call!(clRetainMemObject(self.handle()));
        Self { object: Object::adopt(self.handle(), release) }
    }

    /// A new buffer. With an `address`, it uses the memory there, which must stay until the last kernel on it has run.
    pub(crate) fn buffer(device: &OpenDevice, size: usize, address: Option<usize>) -> Result<Self> {
        let flags = if address.is_some() { CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR } else { CL_MEM_READ_WRITE };
        let host_pointer = address.unwrap_or(0) as Raw;
        let create = |status: &mut i32| call!(clCreateBuffer(device.context(), flags, size, host_pointer, status));
        Self::create(create, &format!("creating a buffer of {size} bytes"))
    }

    /// A buffer in host memory that the device can reach by itself.
    pub(super) fn pinned(device: &OpenDevice, size: usize) -> Result<Self> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
        let create = |status: &mut i32| call!(clCreateBuffer(device.context(), flags, size, null_mut(), status));
        Self::create(create, "pinning host memory")
    }

    pub(crate) fn sub_buffer(&self, range: Range<usize>) -> Result<Self> {
        let region = cl_buffer_region { origin: range.start, size: range.len() };
        let create = |status: &mut i32| {
            call!(clCreateSubBuffer(self.handle(), 0, CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast(), status))
        };
        Self::create(create, "creating a sub-buffer")
    }

    /// A new image. With `backing`, it is a view of that buffer or image.
    pub(crate) fn image(device: &OpenDevice, image: &Image, backing: Option<&Self>) -> Result<Self> {
        let format = cl_image_format {
            image_channel_order: image.order as u32,
            image_channel_data_type: image.channel_type as u32,
        };
        let [image_width, image_height, image_depth, image_array_size] = image.extents().map(|extent| extent as usize);
        let description = cl_image_desc {
            image_type: image.kind as u32,
            image_width,
            image_height,
            image_depth,
            image_array_size,
            image_row_pitch: image.row_pitch.unwrap_or(0) as usize,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: backing.map_or(null_mut(), Self::handle),
        };

        let create = |status: &mut i32| {
            call!(clCreateImage(device.context(), image.access as u64, &format, &description, null_mut(), status))
        };
        let what = format!("creating a {} of {} {}", image.kind.name(), image.order.name(), image.channel_type.name());
        Self::create(create, &what)
    }
}

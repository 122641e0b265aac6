use super::{Object, Raw, Session, check};
use crate::{Error, Result};
use clreplay_format::{AllocationKind, Image};
use opencl_sys::*;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::rc::Rc;

/// A buffer or an image.
pub(crate) struct Memory(pub(super) Object);

impl Memory {
    fn create(make: impl FnOnce(&mut i32) -> Option<Raw>, what: &str) -> Result<Self> {
        Object::create(make, |memory| call!(clReleaseMemObject(memory)), what).map(Self)
    }

    pub(crate) fn share(&self) -> Self {
        call!(clRetainMemObject(self.0.0));
        Self(Object(self.0.0, self.0.1))
    }

    /// With `at`, the buffer uses the memory at that address, which must stay until the last kernel on it has run.
    pub(crate) fn buffer(session: &Session, size: usize, at: Option<usize>) -> Result<Self> {
        let flags = CL_MEM_READ_WRITE | at.map_or(0, |_| CL_MEM_USE_HOST_PTR);
        let create = |status: &mut i32| {
            call!(clCreateBuffer(session.context.get(), flags, size, at.unwrap_or(0) as Raw, status))
        };
        Self::create(create, &format!("creating a buffer of {size} bytes"))
    }

    pub(crate) fn sub_buffer(&self, range: Range<usize>) -> Result<Self> {
        let region = cl_buffer_region { origin: range.start, size: range.len() };
        let create = |status: &mut i32| {
            call!(clCreateSubBuffer(self.0.0, 0, CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast(), status))
        };
        Self::create(create, "creating a sub-buffer")
    }

    /// With `over`, the image is a view of that buffer or image.
    pub(crate) fn image(session: &Session, image: &Image, over: Option<&Self>) -> Result<Self> {
        let format = cl_image_format {
            image_channel_order: image.order as u32,
            image_channel_data_type: image.channel_type as u32,
        };
        let [image_width, image_height, image_depth, image_array_size] = image.extents().map(|extent| extent as usize);
        let desc = cl_image_desc {
            image_type: image.kind as u32,
            image_width,
            image_height,
            image_depth,
            image_array_size,
            image_row_pitch: image.row_pitch.unwrap_or(0) as usize,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: over.map_or(null_mut(), |memory| memory.0.0),
        };
        let create = |status: &mut i32| {
            call!(clCreateImage(session.context.get(), image.access as u64, &format, &desc, null_mut(), status))
        };
        Self::create(
            create,
            &format!("creating a {} of {} {}", image.kind.name(), image.order.name(), image.channel_type.name()),
        )
    }
}

type UsmAllocate = unsafe extern "C" fn(Raw, Raw, *const u64, usize, u32, *mut i32) -> Raw;
type UsmAllocateHost = unsafe extern "C" fn(Raw, *const u64, usize, u32, *mut i32) -> Raw;
type UsmFree = unsafe extern "C" fn(Raw, Raw) -> i32;
type UsmCopy = unsafe extern "C" fn(Raw, u32, Raw, Raw, usize, u32, *const Raw, *mut Raw) -> i32;

/// An SVM or USM allocation.
pub(crate) struct Addressed {
    session: Rc<Session>,
    address: Raw,
    size: usize,
    usm: Option<(UsmCopy, UsmFree)>,
}

impl Addressed {
    /// No host takes part in a replay, so coarse SVM can stand in for any kind that the device lacks.
    pub(crate) fn new(session: &Rc<Session>, kind: AllocationKind, size: usize) -> Result<Self> {
        let (context, device, limits) = (session.context.get(), session.device_id(), &session.device.limits);
        let (address, usm) = if kind.is_usm() && limits.usm {
            // SAFETY: those are the functions' types.
            unsafe {
                let on_device = |name| {
                    Ok::<_, Error>(session.extension::<UsmAllocate>(name)?(context, device, null(), size, 0, &mut 0))
                };
                let address = match kind {
                    AllocationKind::UsmHost => {
                        session.extension::<UsmAllocateHost>(c"clHostMemAllocINTEL")?(context, null(), size, 0, &mut 0)
                    }
                    AllocationKind::UsmShared => on_device(c"clSharedMemAllocINTEL")?,
                    _ => on_device(c"clDeviceMemAllocINTEL")?,
                };
                (address, Some((session.extension(c"clEnqueueMemcpyINTEL")?, session.extension(c"clMemFreeINTEL")?)))
            }
        } else {
            let flags = match kind {
                AllocationKind::SvmAtomics if limits.svm.contains(&"atomics") => {
                    CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS
                }
                AllocationKind::SvmFine if limits.svm.contains(&"fine") => CL_MEM_SVM_FINE_GRAIN_BUFFER,
                _ => 0,
            };
            (call!(clSVMAlloc(context, CL_MEM_READ_WRITE | flags, size, 0)).unwrap_or(null_mut()), None)
        };
        if address.is_null() {
            return Err(Error::Replay(format!("the device could not allocate {size} bytes of SVM or USM")));
        }
        Ok(Self { session: Rc::clone(session), address, size, usm })
    }

    pub(crate) fn address(&self) -> usize {
        self.address as usize
    }

    pub(crate) fn is_usm(&self) -> bool {
        self.usm.is_some()
    }

    fn copy(&self, to: Raw, from: Raw, size: usize) -> Option<i32> {
        let queue = self.session.queue.get();
        match self.usm {
            // SAFETY: the callers have checked both ranges, and the copy blocks.
            Some((copy, _)) => Some(unsafe { copy(queue, CL_TRUE, to, from, size, 0, null(), null_mut()) }),
            None => call!(clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, size, 0, null(), null_mut())),
        }
    }

    fn at(&self, offset: usize, length: usize) -> Raw {
        assert!(offset + length <= self.size);
        self.address.wrapping_byte_add(offset)
    }
}

impl Drop for Addressed {
    fn drop(&mut self) {
        match self.usm {
            // SAFETY: our own allocation, and every command on it has finished.
            Some((_, free)) => drop(unsafe { free(self.session.context.get(), self.address) }),
            None => drop(call!(clSVMFree(self.session.context.get(), self.address))),
        }
    }
}

/// Device memory that bytes can be copied to and from. All copies block.
pub(crate) enum Target {
    Buffer(Memory),
    /// Copied only as a whole.
    Image(Memory, Image),
    Addressed(Rc<Addressed>),
}

fn whole(image: &Image, length: usize) -> ([usize; 3], [usize; 3]) {
    assert_eq!(image.size(), length as u64);
    ([0; 3], image.region.map(|extent| extent as usize))
}

impl Target {
    pub(crate) fn write(&self, session: &Session, offset: usize, bytes: &[u8]) -> Result<()> {
        let (queue, from, size) = (session.queue.get(), bytes.as_ptr() as Raw, bytes.len());
        let status = match self {
            Self::Buffer(buffer) => {
                call!(clEnqueueWriteBuffer(queue, buffer.0.0, CL_TRUE, offset, size, from, 0, null(), null_mut()))
            }
            Self::Image(memory, image) => {
                let (origin, region) = whole(image, size);
                call!(clEnqueueWriteImage(
                    queue,
                    memory.0.0,
                    CL_TRUE,
                    origin.as_ptr(),
                    region.as_ptr(),
                    0,
                    0,
                    from,
                    0,
                    null(),
                    null_mut()
                ))
            }
            Self::Addressed(memory) => memory.copy(memory.at(offset, size), from, size),
        };
        check(status, "writing device memory")
    }

    pub(crate) fn read(&self, session: &Session, bytes: &mut [u8]) -> Result<()> {
        let (queue, to, size) = (session.queue.get(), bytes.as_mut_ptr() as Raw, bytes.len());
        let status = match self {
            Self::Buffer(buffer) => {
                call!(clEnqueueReadBuffer(queue, buffer.0.0, CL_TRUE, 0, size, to, 0, null(), null_mut()))
            }
            Self::Image(memory, image) => {
                let (origin, region) = whole(image, size);
                call!(clEnqueueReadImage(
                    queue,
                    memory.0.0,
                    CL_TRUE,
                    origin.as_ptr(),
                    region.as_ptr(),
                    0,
                    0,
                    to,
                    0,
                    null(),
                    null_mut()
                ))
            }
            Self::Addressed(memory) => memory.copy(to, memory.at(0, size), size),
        };
        check(status, "reading device memory")
    }
}

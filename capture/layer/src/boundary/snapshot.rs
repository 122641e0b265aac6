//! Reads and clears device memory through a queue of the layer's own.

use super::driver::{self, Owned, check};
use super::{Data, Handle, next};
use crate::memory::Addressed;
use crate::registry::lock;
use clreplay_format::{AllocationKind, CHUNK_SIZE, Image};
use opencl_sys::*;
use std::cell::OnceCell;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// Enough chunks to keep every core busy while the next window is transferred.
const WINDOW: usize = 32 * CHUNK_SIZE;

/// Where an allocation's bytes are. It keeps a memory object alive.
pub enum Place {
    Buffer { object: Owned, range: Range<usize>, host_readable: bool },
    Image { object: Owned, image: Image, host_readable: bool },
    Addressed(Arc<Addressed>),
}

fn host_readable(object: Handle) -> driver::Result<bool> {
    let info = driver::memory_info(object)?;
    Ok(info.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY) == 0
        && info.parent.map_or(Ok(true), host_readable)?)
}

impl Place {
    pub fn buffer(object: Handle, range: Range<usize>) -> driver::Result<Self> {
        Ok(Self::Buffer { object: Owned::retain_memory(object)?, range, host_readable: host_readable(object)? })
    }

    pub fn image(object: Handle, image: Image) -> driver::Result<Self> {
        Ok(Self::Image { object: Owned::retain_memory(object)?, image, host_readable: host_readable(object)? })
    }

    pub fn kind(&self) -> AllocationKind {
        match self {
            Self::Buffer { .. } => AllocationKind::Buffer,
            Self::Image { .. } => AllocationKind::Image,
            Self::Addressed(allocation) => allocation.kind,
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Buffer { range, .. } => range.len(),
            Self::Image { image, .. } => image.size() as usize,
            Self::Addressed(allocation) => allocation.size,
        }
    }

    pub fn address(&self) -> Option<u64> {
        match self {
            Self::Addressed(allocation) => Some(allocation.address as u64),
            _ => None,
        }
    }
}

pub enum Unread {
    /// The application has freed the allocation.
    Freed,
    Failed(String),
}

impl<E: std::fmt::Display> From<E> for Unread {
    fn from(cause: E) -> Self {
        Self::Failed(cause.to_string())
    }
}

type Read = Result<(), Unread>;
type UsmCopy = unsafe extern "C" fn(Handle, u32, Data, Data, usize, u32, *const Handle, *mut Handle) -> i32;
type UsmFill = unsafe extern "C" fn(Handle, Data, Data, usize, usize, u32, *const Handle, *mut Handle) -> i32;

/// It lives for one dispatch only, so that it never keeps the application's context alive.
pub struct SideQueue {
    queue: Owned,
    context: Handle,
    device: Handle,
    /// Pinned host memory, to which a GPU copies more than twice as fast, and its address.
    pinned: OnceCell<Option<(Owned, Data)>>,
}

impl Drop for SideQueue {
    fn drop(&mut self) {
        if let Some(Some((buffer, address))) = self.pinned.get() {
            self.unmap(buffer.handle(), *address);
        }
    }
}

impl SideQueue {
    pub fn new(context: Handle, device: Handle) -> driver::Result<Self> {
        // SAFETY: a live context and one of its devices.
        let create = |status| unsafe { next::clCreateCommandQueue(context, device, 0, status) };
        let queue = Owned::created(create, next::clReleaseCommandQueue, "clCreateCommandQueue")?;
        Ok(Self { queue, context, device, pinned: OnceCell::new() })
    }

    /// Hands over the bytes in order. Every window but the last is whole chunks.
    pub fn read(&self, place: &Place, mut take: impl FnMut(&[u8]) -> Read) -> Read {
        let queue = self.queue.handle();
        match place {
            Place::Buffer { object, range, host_readable: true } => {
                self.read_buffer(object.handle(), range.clone(), &mut take)
            }
            // The device may copy what the host may not read, so the application's flags can stay as they are.
            Place::Buffer { object, range, .. } => {
                let copy = driver::create_buffer(self.context, CL_MEM_READ_WRITE, WINDOW.min(range.len()))?;
                range.clone().step_by(WINDOW).try_for_each(|start| {
                    let size = WINDOW.min(range.end - start);
                    // SAFETY: both ranges lie inside their buffers.
                    let status = unsafe {
                        next::clEnqueueCopyBuffer(
                            queue,
                            object.handle(),
                            copy.handle(),
                            start,
                            0,
                            size,
                            0,
                            null(),
                            null_mut(),
                        )
                    };
                    check(status, "clEnqueueCopyBuffer")?;
                    self.read_buffer(copy.handle(), 0..size, &mut take)
                })
            }
            Place::Image { object, image, host_readable } => {
                let (origin, region, object) = ([0; 3], image.region.map(|extent| extent as usize), object.handle());
                let (origin, region) = (origin.as_ptr(), region.as_ptr());
                if *host_readable {
                    let mut bytes = host_memory(place.size())?;
                    let out = bytes.as_mut_ptr().cast();
                    // SAFETY: the whole image, tightly packed, is as large as `bytes`.
                    let status = unsafe {
                        next::clEnqueueReadImage(
                            queue,
                            object,
                            CL_TRUE,
                            origin,
                            region,
                            0,
                            0,
                            out,
                            0,
                            null(),
                            null_mut(),
                        )
                    };
                    check(status, "clEnqueueReadImage")?;
                    return take(&bytes);
                }
                let copy = driver::create_buffer(self.context, CL_MEM_READ_WRITE, place.size())?;
                // SAFETY: as above.
                let status = unsafe {
                    next::clEnqueueCopyImageToBuffer(
                        queue,
                        object,
                        copy.handle(),
                        origin,
                        region,
                        0,
                        0,
                        null(),
                        null_mut(),
                    )
                };
                check(status, "clEnqueueCopyImageToBuffer")?;
                self.read_buffer(copy.handle(), 0..place.size(), &mut take)
            }
            Place::Addressed(allocation) => {
                let freed = lock(&allocation.freed);
                if *freed {
                    return Err(Unread::Freed);
                }
                // SAFETY: that is the function's type.
                let usm =
                    || unsafe { driver::extension::<UsmCopy>(driver::platform(self.device), c"clEnqueueMemcpyINTEL") };
                let usm = allocation.kind.is_usm().then(usm).transpose()?;
                self.stream(allocation.size, &mut take, |offset, out, size| {
                    let from = (allocation.address + offset) as Data;
                    // SAFETY: the range lies inside the allocation, which the lock keeps alive.
                    unsafe {
                        match usm {
                            Some(copy) => copy(queue, CL_FALSE, out, from, size, 0, null(), null_mut()),
                            None => next::clEnqueueSVMMemcpy(queue, CL_FALSE, out, from, size, 0, null(), null_mut()),
                        }
                    }
                })
            }
        }
    }

    fn read_buffer(&self, buffer: Handle, range: Range<usize>, take: &mut impl FnMut(&[u8]) -> Read) -> Read {
        // On a CPU, mapping copies nothing. Elsewhere it may overwrite memory that the application lent the buffer.
        if driver::is_cpu(self.device) {
            let address = self.map(buffer, CL_MAP_READ, range.clone())?;
            // SAFETY: mapped for that length, and nothing writes to it while the gates are closed.
            let taken = take(unsafe { super::slice(address.cast(), range.len()) });
            self.unmap(buffer, address);
            return taken;
        }
        // SAFETY: the range lies inside the buffer, and `out` has room.
        self.stream(range.len(), take, |offset, out, size| unsafe {
            next::clEnqueueReadBuffer(
                self.queue.handle(),
                buffer,
                CL_FALSE,
                range.start + offset,
                size,
                out,
                0,
                null(),
                null_mut(),
            )
        })
    }

    /// Transfers one window while `take` works on the one before. `start` enqueues a copy to host memory.
    fn stream(
        &self,
        size: usize,
        take: &mut impl FnMut(&[u8]) -> Read,
        start: impl Fn(usize, Data, usize) -> i32,
    ) -> Read {
        /// No transfer may outlive the memory that it writes to, even in a panic.
        struct Drain<'a>(&'a SideQueue);
        impl Drop for Drain<'_> {
            fn drop(&mut self) {
                let _ = self.0.finish();
            }
        }
        let pin = || {
            let buffer = driver::create_buffer(self.context, CL_MEM_ALLOC_HOST_PTR, 2 * WINDOW).ok()?;
            let address = self.map(buffer.handle(), CL_MAP_READ | CL_MAP_WRITE, 0..2 * WINDOW).ok()?;
            Some((buffer, address))
        };
        let pinned = (size > 2 * WINDOW).then(|| self.pinned.get_or_init(pin).as_ref()).flatten();
        let mut plain = host_memory(if pinned.is_some() { 0 } else { size.min(2 * WINDOW) })?;
        let staging: *mut u8 = pinned.map_or(plain.as_mut_ptr(), |(_, address)| address.cast());
        let window = |offset: usize| (staging.wrapping_add(offset % (2 * WINDOW)), WINDOW.min(size - offset));
        let begin = |offset| check(start(offset, window(offset).0.cast(), window(offset).1), "reading device memory");
        let _drain = Drain(self);
        begin(0)?;
        for offset in (0..size).step_by(WINDOW) {
            self.finish()?;
            if offset + WINDOW < size {
                begin(offset + WINDOW)?;
                // SAFETY: our own queue.
                unsafe { next::clFlush(self.queue.handle()) };
            }
            // SAFETY: this half of the staging memory is filled, and the transfer under way writes to the other.
            take(unsafe { super::slice(window(offset).0, window(offset).1) })?;
        }
        Ok(())
    }

    pub(super) fn clear_buffer(&self, buffer: Handle, size: usize) -> driver::Result<()> {
        let (zeros, width) = (&raw const ZEROS as Data, pattern_width(size));
        // SAFETY: the whole of a live buffer.
        let status = unsafe {
            next::clEnqueueFillBuffer(self.queue.handle(), buffer, zeros, width, 0, size, 0, null(), null_mut())
        };
        check(status, "clEnqueueFillBuffer").and_then(|()| self.finish())
    }

    pub(super) fn clear_addressed(&self, address: Data, size: usize, kind: AllocationKind) -> driver::Result<()> {
        let (queue, zeros) = (self.queue.handle(), &raw const ZEROS as Data);
        let width = pattern_width(size | address as usize);
        // SAFETY: the whole of a live allocation, and the right type for the function.
        let status = unsafe {
            if kind.is_usm() {
                let fill = driver::extension::<UsmFill>(driver::platform(self.device), c"clEnqueueMemFillINTEL")?;
                fill(queue, address, zeros, width, size, 0, null(), null_mut())
            } else {
                next::clEnqueueSVMMemFill(queue, address, zeros, width, size, 0, null(), null_mut())
            }
        };
        check(status, "filling memory").and_then(|()| self.finish())
    }

    fn map(&self, buffer: Handle, flags: u64, range: Range<usize>) -> driver::Result<Data> {
        let (queue, mut status) = (self.queue.handle(), CL_INVALID_OPERATION);
        // SAFETY: the range lies inside the buffer.
        let address = unsafe {
            next::clEnqueueMapBuffer(
                queue,
                buffer,
                CL_TRUE,
                flags,
                range.start,
                range.len(),
                0,
                null(),
                null_mut(),
                &mut status,
            )
        };
        check(status, "clEnqueueMapBuffer").map(|()| address)
    }

    fn unmap(&self, buffer: Handle, address: Data) {
        // SAFETY: `map` gave this address, and nothing refers to it any more.
        unsafe { next::clEnqueueUnmapMemObject(self.queue.handle(), buffer, address, 0, null(), null_mut()) };
        let _ = self.finish();
    }

    fn finish(&self) -> driver::Result<()> {
        // SAFETY: our own queue.
        check(unsafe { next::clFinish(self.queue.handle()) }, "clFinish")
    }
}

static ZEROS: u128 = 0;

/// The widest pattern that divides the size: drivers fill faster with wide ones.
fn pattern_width(size: usize) -> usize {
    1 << (size | size_of::<u128>()).trailing_zeros()
}

/// Zeros, without ending the process if there is no room for them.
pub(super) fn host_memory(size: usize) -> driver::Result<Vec<u8>> {
    let lacking = || format!("no memory for {size} bytes");
    if size == 0 {
        return Ok(Vec::new());
    }
    // SAFETY: the layout is that of a vector of `size` bytes, all of which are then initialized.
    unsafe {
        let bytes = std::alloc::alloc_zeroed(std::alloc::Layout::array::<u8>(size).map_err(|_| lacking())?);
        if bytes.is_null() { Err(lacking()) } else { Ok(Vec::from_raw_parts(bytes, size, size)) }
    }
}

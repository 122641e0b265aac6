//! The enqueues that may write to memory, apart from dispatches.

use super::commands::other_command;
use crate::boundary::access;
use crate::boundary::pointers::slice;
use crate::boundary::table::next;
use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::objects::exec_info::words_of;
use crate::objects::fresh;
use crate::objects::writes::{Block, Write};
use crate::panics::catch_panic;
use opencl_sys::CL_MAP_READ;

/// Notes what an enqueue writes, and makes it.
pub fn writing_command<R>(queue: Handle, write: Write, enqueue: impl FnOnce() -> R) -> R {
    catch_panic(|| write.note(Some(queue)));
    other_command(queue, enqueue)
}

/// A part of an image. The driver rejects a NULL origin or region.
pub unsafe fn pixels(image: Handle, origin: *const usize, region: *const usize) -> Write {
    match (axes(origin), axes(region)) {
        (Some(origin), Some(region)) => Write::Pixels { image, origin, region },
        _ => Write::Nothing,
    }
}

/// The part of a buffer that a `Rect` command names.
pub unsafe fn rect(buffer: Handle, origin: *const usize, region: *const usize, [row, slice]: [usize; 2]) -> Write {
    match (axes(origin), axes(region)) {
        (Some(origin), Some(region)) => Write::Bytes(buffer, Block::new(origin, region, row, slice)),
        _ => Write::Nothing,
    }
}

/// The part of a buffer that takes a region of an image.
pub unsafe fn copy_of_pixels(image: Handle, buffer: Handle, region: *const usize, offset: usize) -> Write {
    let Some(region) = axes(region) else { return Write::Nothing };
    if !fresh::may_be_object(buffer) {
        return Write::Nothing;
    }
    match access::pixel_size(image) {
        Some(pixel_size) => Write::bytes(buffer, offset, region.into_iter().fold(pixel_size, usize::saturating_mul)),
        None => Write::Object(buffer),
    }
}

pub fn addressed(address: VoidPointer, size: usize) -> Write {
    Write::Addressed { address: address as usize, size }
}

pub fn mapped(flags: u64, write: Write) -> Write {
    if flags == CL_MAP_READ { Write::Nothing } else { write }
}

unsafe fn axes(axes: *const usize) -> Option<[usize; 3]> {
    axes.cast::<[usize; 3]>().as_ref().copied()
}

/// Each entry has the arguments between an enqueue's queue and its wait list, and what it writes.
macro_rules! writing {
    ($($name:ident($($arg:ident: $type:ty),* $(,)?) => $write:expr;)*) => {$(
        pub unsafe extern "C" fn $name(
            queue: Handle, $($arg: $type,)* wait_count: u32, wait_list: *const Handle, event: *mut Handle,
        ) -> i32 {
            writing_command(queue, $write, || next::$name(queue, $($arg,)* wait_count, wait_list, event))
        }
    )*};
}

writing! {
    clEnqueueWriteBuffer(buffer: Handle, blocking: u32, offset: usize, size: usize, host: VoidPointer)
        => Write::bytes(buffer, offset, size);
    clEnqueueFillBuffer(buffer: Handle, pattern: VoidPointer, pattern_size: usize, offset: usize, size: usize)
        => Write::bytes(buffer, offset, size);
    clEnqueueCopyBuffer(source: Handle, target: Handle, source_offset: usize, target_offset: usize, size: usize)
        => Write::bytes(target, target_offset, size);
    clEnqueueWriteBufferRect(
        buffer: Handle, blocking: u32, origin: *const usize, host_origin: *const usize, region: *const usize,
        row_pitch: usize, slice_pitch: usize, host_row_pitch: usize, host_slice_pitch: usize, host: VoidPointer,
    ) => rect(buffer, origin, region, [row_pitch, slice_pitch]);
    clEnqueueCopyBufferRect(
        source: Handle, target: Handle, source_origin: *const usize, origin: *const usize, region: *const usize,
        source_row_pitch: usize, source_slice_pitch: usize, row_pitch: usize, slice_pitch: usize,
    ) => rect(target, origin, region, [row_pitch, slice_pitch]);
    clEnqueueCopyImageToBuffer(
        source: Handle, target: Handle, source_origin: *const usize, region: *const usize, offset: usize,
    ) => copy_of_pixels(source, target, region, offset);

    clEnqueueWriteImage(
        image: Handle, blocking: u32, origin: *const usize, region: *const usize,
        row_pitch: usize, slice_pitch: usize, host: VoidPointer,
    ) => pixels(image, origin, region);
    clEnqueueFillImage(image: Handle, color: VoidPointer, origin: *const usize, region: *const usize)
        => pixels(image, origin, region);
    clEnqueueCopyImage(
        source: Handle, target: Handle, source_origin: *const usize, origin: *const usize, region: *const usize,
    ) => pixels(target, origin, region);
    clEnqueueCopyBufferToImage(
        source: Handle, target: Handle, source_offset: usize, origin: *const usize, region: *const usize,
    ) => pixels(target, origin, region);

    clEnqueueSVMMemcpy(blocking: u32, target: VoidPointer, source: VoidPointer, size: usize)
        => addressed(target, size);
    clEnqueueSVMMemFill(target: VoidPointer, pattern: VoidPointer, pattern_size: usize, size: usize)
        => addressed(target, size);
    clEnqueueSVMMap(blocking: u32, flags: u64, address: VoidPointer, size: usize)
        => mapped(flags, addressed(address, size));

    // What a read takes for host memory may be an allocation.
    clEnqueueReadBuffer(buffer: Handle, blocking: u32, offset: usize, size: usize, host: VoidPointer)
        => addressed(host, size);
    clEnqueueReadBufferRect(
        buffer: Handle, blocking: u32, origin: *const usize, host_origin: *const usize, region: *const usize,
        row_pitch: usize, slice_pitch: usize, host_row_pitch: usize, host_slice_pitch: usize, host: VoidPointer,
    ) => Write::Allocation(host as usize);
    clEnqueueReadImage(
        image: Handle, blocking: u32, origin: *const usize, region: *const usize,
        row_pitch: usize, slice_pitch: usize, host: VoidPointer,
    ) => Write::Allocation(host as usize);
}

pub unsafe extern "C" fn clEnqueueMapBuffer(
    queue: Handle,
    buffer: Handle,
    blocking: u32,
    flags: u64,
    offset: usize,
    size: usize,
    wait_count: u32,
    wait_list: *const Handle,
    event: *mut Handle,
    status: *mut i32,
) -> VoidPointer {
    writing_command(queue, mapped(flags, Write::bytes(buffer, offset, size)), || {
        next::clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, wait_count, wait_list, event, status)
    })
}

pub unsafe extern "C" fn clEnqueueMapImage(
    queue: Handle,
    image: Handle,
    blocking: u32,
    flags: u64,
    origin: *const usize,
    region: *const usize,
    row_pitch: *mut usize,
    slice_pitch: *mut usize,
    count: u32,
    list: *const Handle,
    event: *mut Handle,
    status: *mut i32,
) -> VoidPointer {
    writing_command(queue, mapped(flags, pixels(image, origin, region)), || {
        next::clEnqueueMapImage(
            queue,
            image,
            blocking,
            flags,
            origin,
            region,
            row_pitch,
            slice_pitch,
            count,
            list,
            event,
            status,
        )
    })
}

pub unsafe extern "C" fn clEnqueueNativeKernel(
    queue: Handle,
    function: Callback,
    args: VoidPointer,
    size: usize,
    count: u32,
    objects: *const Handle,
    slots: *const VoidPointer,
    wait_count: u32,
    wait_list: *const Handle,
    event: *mut Handle,
) -> i32 {
    catch_panic(|| {
        for &object in slice(objects, count as usize) {
            Write::Object(object).note(Some(queue));
        }
        for word in words_of(slice(args.cast(), size)) {
            Write::Allocation(word).note(Some(queue));
        }
    });
    other_command(queue, || {
        next::clEnqueueNativeKernel(queue, function, args, size, count, objects, slots, wait_count, wait_list, event)
    })
}

//! The enqueues that may write to memory, apart from dispatches.

use super::commands::{EventArgs, described, other_command};
use crate::boundary::access;
use crate::boundary::pointers::slice;
use crate::boundary::table::next;
use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::objects::exec_info::words_of;
use crate::objects::fresh;
use crate::objects::writes::{Block, Write};
use crate::panics::catch_panic;
use crate::recording::checking::commands::Command;
use crate::recording::recorder;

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

/// The part of a buffer that is copied to or from a region of an image.
pub unsafe fn copy_of_pixels(image: Handle, buffer: Handle, region: *const usize, offset: usize) -> Write {
    if !fresh::may_be_object(buffer) && !recorder::is_checking() {
        return Write::Nothing;
    }
    let Some(region) = axes(region) else { return Write::Nothing };
    match access::pixel_size(image) {
        Some(pixel_size) => Write::bytes(buffer, offset, region.into_iter().fold(pixel_size, usize::saturating_mul)),
        None => Write::Object(buffer),
    }
}

pub fn addressed(address: VoidPointer, size: usize) -> Write {
    Write::Addressed { address: address as usize, size }
}

unsafe fn axes(axes: *const usize) -> Option<[usize; 3]> {
    axes.cast::<[usize; 3]>().as_ref().copied()
}

/// Each entry has the arguments between an enqueue's queue and its wait list, what it writes, what it reads,
/// and whether it blocks.
macro_rules! writing {
    ($($name:ident($($arg:ident: $type:ty),* $(,)?) => $write:expr, reads $read:expr, blocks $blocking:expr;)*) => {$(
        pub unsafe extern "C" fn $name(
            queue: Handle, $($arg: $type,)* wait_count: u32, wait_list: *const Handle, event: *mut Handle,
        ) -> i32 {
            let write = $write;
            let command = || Command::transfer(stringify!($name), $read, write, $blocking);
            described(queue, EventArgs { wait_count, wait_list, event }, command, || {
                writing_command(queue, write, || next::$name(queue, $($arg,)* wait_count, wait_list, event))
            })
        }
    )*};
}

writing! {
    clEnqueueWriteBuffer(buffer: Handle, blocking: u32, offset: usize, size: usize, host: VoidPointer)
        => Write::bytes(buffer, offset, size), reads addressed(host, size), blocks blocking;
    clEnqueueFillBuffer(buffer: Handle, pattern: VoidPointer, pattern_size: usize, offset: usize, size: usize)
        => Write::bytes(buffer, offset, size), reads Write::Nothing, blocks 0;
    clEnqueueCopyBuffer(source: Handle, target: Handle, source_offset: usize, target_offset: usize, size: usize)
        => Write::bytes(target, target_offset, size), reads Write::bytes(source, source_offset, size), blocks 0;
    clEnqueueWriteBufferRect(
        buffer: Handle, blocking: u32, origin: *const usize, host_origin: *const usize, region: *const usize,
        row_pitch: usize, slice_pitch: usize, host_row_pitch: usize, host_slice_pitch: usize, host: VoidPointer,
    ) => rect(buffer, origin, region, [row_pitch, slice_pitch]), reads Write::Nothing, blocks blocking;
    clEnqueueCopyBufferRect(
        source: Handle, target: Handle, source_origin: *const usize, origin: *const usize, region: *const usize,
        source_row_pitch: usize, source_slice_pitch: usize, row_pitch: usize, slice_pitch: usize,
    ) => rect(target, origin, region, [row_pitch, slice_pitch]),
        reads rect(source, source_origin, region, [source_row_pitch, source_slice_pitch]), blocks 0;
    clEnqueueCopyImageToBuffer(
        source: Handle, target: Handle, source_origin: *const usize, region: *const usize, offset: usize,
    ) => copy_of_pixels(source, target, region, offset), reads pixels(source, source_origin, region), blocks 0;

    clEnqueueWriteImage(
        image: Handle, blocking: u32, origin: *const usize, region: *const usize,
        row_pitch: usize, slice_pitch: usize, host: VoidPointer,
    ) => pixels(image, origin, region), reads Write::Nothing, blocks blocking;
    clEnqueueFillImage(image: Handle, color: VoidPointer, origin: *const usize, region: *const usize)
        => pixels(image, origin, region), reads Write::Nothing, blocks 0;
    clEnqueueCopyImage(
        source: Handle, target: Handle, source_origin: *const usize, origin: *const usize, region: *const usize,
    ) => pixels(target, origin, region), reads pixels(source, source_origin, region), blocks 0;
    clEnqueueCopyBufferToImage(
        source: Handle, target: Handle, source_offset: usize, origin: *const usize, region: *const usize,
    ) => pixels(target, origin, region), reads copy_of_pixels(target, source, region, source_offset), blocks 0;

    clEnqueueSVMMemcpy(blocking: u32, target: VoidPointer, source: VoidPointer, size: usize)
        => addressed(target, size), reads addressed(source, size), blocks blocking;
    clEnqueueSVMMemFill(target: VoidPointer, pattern: VoidPointer, pattern_size: usize, size: usize)
        => addressed(target, size), reads Write::Nothing, blocks 0;

    // What a read takes for host memory may be an allocation.
    clEnqueueReadBuffer(buffer: Handle, blocking: u32, offset: usize, size: usize, host: VoidPointer)
        => addressed(host, size), reads Write::bytes(buffer, offset, size), blocks blocking;
    clEnqueueReadBufferRect(
        buffer: Handle, blocking: u32, origin: *const usize, host_origin: *const usize, region: *const usize,
        row_pitch: usize, slice_pitch: usize, host_row_pitch: usize, host_slice_pitch: usize, host: VoidPointer,
    ) => Write::Allocation(host as usize),
        reads rect(buffer, origin, region, [row_pitch, slice_pitch]), blocks blocking;
    clEnqueueReadImage(
        image: Handle, blocking: u32, origin: *const usize, region: *const usize,
        row_pitch: usize, slice_pitch: usize, host: VoidPointer,
    ) => Write::Allocation(host as usize), reads pixels(image, origin, region), blocks blocking;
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

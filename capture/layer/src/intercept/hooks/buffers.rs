//! Creating buffers.

use super::events::in_callback;
use super::memory_objects::track_memory;
use super::zero_fill::{clear_buffer, create_from_zeros, needs_zeros};
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::objects::memory;
use crate::panics::catch_panic;
use std::ptr::null;

/// A larger buffer is filled on the device, since some drivers keep a host copy of whatever it was created from.
const LARGEST_COPIED: usize = 32 << 20;

/// What the application said about a new buffer.
pub struct NewBuffer {
    pub context: Handle,
    pub properties: *const u64,
    pub flags: u64,
    pub size: usize,
    pub host: VoidPointer,
}

/// Creates a buffer. `create` makes the application's call, with these flags and this host memory.
pub unsafe fn create_buffer(new: NewBuffer, create: impl Fn(u64, VoidPointer) -> Handle) -> Handle {
    let NewBuffer { context, properties, flags, size, host } = new;
    let needs_zeros = needs_zeros(properties, flags, host);
    // Drivers differ in what they report for no flags at all, so those are best left alone.
    let by_copying = (size <= LARGEST_COPIED && flags != 0) || in_callback();

    if needs_zeros
        && by_copying
        && let Some(buffer) = create_from_zeros(size, flags, &create)
    {
        return buffer;
    }

    let buffer = track_memory(create(flags, host), false);
    if buffer != 0 && needs_zeros && !by_copying {
        catch_panic(|| clear_buffer(context, buffer, size));
    }
    buffer
}

pub unsafe extern "C" fn clCreateBuffer(
    context: Handle,
    flags: u64,
    size: usize,
    host: VoidPointer,
    status: *mut i32,
) -> Handle {
    let new = NewBuffer { context, properties: null(), flags, size, host };
    create_buffer(new, |flags, host| next::clCreateBuffer(context, flags, size, host, status))
}

pub unsafe extern "C" fn clCreateBufferWithProperties(
    context: Handle,
    properties: *const u64,
    flags: u64,
    size: usize,
    host: VoidPointer,
    status: *mut i32,
) -> Handle {
    let new = NewBuffer { context, properties, flags, size, host };
    create_buffer(new, |flags, host| next::clCreateBufferWithProperties(context, properties, flags, size, host, status))
}

pub unsafe extern "C" fn clCreateSubBuffer(
    parent: Handle,
    flags: u64,
    kind: u32,
    region: VoidPointer,
    status: *mut i32,
) -> Handle {
    let buffer = next::clCreateSubBuffer(parent, flags, kind, region, status);
    track_memory(buffer, memory::hides_copy_flag(parent))
}

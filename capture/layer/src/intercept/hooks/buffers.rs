//! Creating buffers.

use super::events::in_callback;
use super::memory_objects::{WITH_DEVICE_ADDRESS, note_lent, track_fresh, track_memory, track_view};
use super::tracking::if_created;
use super::zero_fill::{clear_buffer, create_from_zeros, starts_undefined};
use crate::boundary::pointers::property_list;
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::objects::fresh::Layout;
use crate::objects::writes::Write;
use crate::objects::{memory, unmodelled};
use crate::panics::catch_panic;
use crate::recording::recorder;
use opencl_sys::*;
use std::ptr::null;

/// A larger buffer is filled on the device, since some drivers keep a host copy of whatever it was created from.
const LARGEST_COPIED: usize = 32 << 20;
const MEM_DEVICE_PRIVATE_ADDRESS_EXT: u64 = 0x5000;
const MEM_PROTECTED_ALLOC_ARM: u64 = 1 << 36;
/// The flags that give nobody else a way to the memory.
const PLAIN_FLAGS: u64 = CL_MEM_READ_WRITE
    | CL_MEM_WRITE_ONLY
    | CL_MEM_READ_ONLY
    | CL_MEM_COPY_HOST_PTR
    | CL_MEM_HOST_WRITE_ONLY
    | CL_MEM_HOST_READ_ONLY
    | CL_MEM_HOST_NO_ACCESS;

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
    let is_private = new.flags & !PLAIN_FLAGS == 0 && property_list(new.properties).len() <= 1;
    let buffer = create_tracked(new, create);
    if_created(buffer, || memory::set_private(buffer, is_private))
}

unsafe fn create_tracked(new: NewBuffer, create: impl Fn(u64, VoidPointer) -> Handle) -> Handle {
    let NewBuffer { properties, flags, size, host, .. } = new;
    if !starts_undefined(properties, flags, host) {
        note_lent(flags, host);
        let buffer = track_memory(create(flags, host), false);
        if let Some(what) = unmodelled_kind(properties, flags) {
            if_created(buffer, || unmodelled::add_object(buffer, what.into()));
        }
        return buffer;
    }

    let buffer =
        if recorder::zero_fills() { create_cleared(new, create) } else { track_memory(create(flags, host), false) };
    track_fresh(buffer, size, Layout::Bytes);
    buffer
}

/// What a new buffer is, if a capture cannot hold it.
unsafe fn unmodelled_kind(properties: *const u64, flags: u64) -> Option<&'static str> {
    let (pairs, _end) = property_list(properties).as_chunks();
    if pairs.iter().any(|&[name, value]| name == MEM_DEVICE_PRIVATE_ADDRESS_EXT && value != 0) {
        Some(WITH_DEVICE_ADDRESS)
    } else if flags & MEM_PROTECTED_ALLOC_ARM != 0 {
        Some("a buffer that nobody may read (cl_arm_protected_memory_allocation)")
    } else {
        None
    }
}

unsafe fn create_cleared(new: NewBuffer, create: impl Fn(u64, VoidPointer) -> Handle) -> Handle {
    let NewBuffer { context, flags, size, host, .. } = new;
    // Drivers differ in what they report for no flags at all, so those are best left alone.
    let by_copying = (size <= LARGEST_COPIED && flags != 0) || in_callback();

    if by_copying && let Some(buffer) = create_from_zeros(size, flags, &create) {
        return buffer;
    }

    let buffer = track_memory(create(flags, host), false);
    if buffer != 0 && !by_copying {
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
    track_memory(buffer, memory::hides_copy_flag(parent));

    if buffer != 0 && kind == CL_BUFFER_CREATE_TYPE_REGION {
        let cl_buffer_region { origin, size } = *region.cast();
        track_view(buffer, parent, origin..origin.saturating_add(size), Layout::Bytes);
    } else if buffer != 0 {
        catch_panic(|| Write::Object(parent).note(None));
    }
    buffer
}

//! What buffers, images and pipes have in common.

use super::tracking::{if_accepted, if_created};
use crate::boundary::memory_info::{MemoryInfo, forget_parent, remember_parent};
use crate::boundary::table::next;
use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::objects::fresh::{Fresh, Layout};
use crate::objects::memory::{self, MEMORY_OBJECTS};
use crate::objects::unmodelled;
use crate::objects::writes::Write;
use crate::panics::catch_panic;
use crate::recording::recorder;
use opencl_sys::*;
use std::ops::Range;

const MEM_DEVICE_ADDRESS_EXT: u32 = 0x5001;
pub const WITH_DEVICE_ADDRESS: &str = "a buffer with a device address (cl_ext_buffer_device_address)";

/// Notes a new memory object until the driver destroys it, and returns the object.
pub unsafe fn track_memory(object: Handle, hides_copy_flag: bool) -> Handle {
    if_created(object, || {
        forget_parent(object);
        let generation = memory::created(object, hides_copy_flag);
        let notify = destroyed as extern "C" fn(Handle, usize) as Callback;
        next::clSetMemObjectDestructorCallback(object, notify, generation as VoidPointer);
    })
}

/// Notes that a new object has memory of its own, which nobody has written.
pub fn track_fresh(object: Handle, size: usize, layout: Layout) {
    if !recorder::is_profiling() {
        if_created(object, || memory::set_fresh(object, Fresh::new(size, layout)));
    }
}

/// Notes that a new object shows some bytes of its parent.
pub fn track_view(object: Handle, parent: Handle, part: Range<usize>, layout: Layout) {
    if_created(object, || {
        remember_parent(object, parent);
        if let Some(what) = unmodelled::object(parent) {
            unmodelled::add_object(object, format!("a part of {what}"));
        }

        let Some(parent) = memory::fresh(parent) else { return };
        memory::set_fresh(object, Fresh { range: parent.locate(part), layout, ..parent });
    });
}

/// Notes the memory that the application lends to a new object. Writes through the object are not traced back to it.
pub fn note_lent(flags: u64, host: VoidPointer) {
    if flags & CL_MEM_USE_HOST_PTR != 0 {
        catch_panic(|| Write::Allocation(host as usize).note(None));
    }
}

extern "C" fn destroyed(object: Handle, generation: usize) {
    catch_panic(|| {
        if MEMORY_OBJECTS.remove_if(object, |record| record.generation == generation).is_some() {
            unmodelled::remove_object(object);
        }
    });
}

pub unsafe extern "C" fn clCreatePipe(
    context: Handle,
    flags: u64,
    packet_size: u32,
    packet_count: u32,
    properties: *const u64,
    status: *mut i32,
) -> Handle {
    track_memory(next::clCreatePipe(context, flags, packet_size, packet_count, properties, status), false)
}

pub unsafe extern "C" fn clGetMemObjectInfo(
    object: Handle,
    name: u32,
    room: usize,
    out: VoidPointer,
    size_out: *mut usize,
) -> i32 {
    if_accepted(next::clGetMemObjectInfo(object, name, room, out, size_out), || {
        if name == CL_MEM_FLAGS && !out.is_null() && memory::hides_copy_flag(object) {
            let flags = out.cast::<u64>();
            flags.write_unaligned(flags.read_unaligned() & !CL_MEM_COPY_HOST_PTR);
        }
        if name == MEM_DEVICE_ADDRESS_EXT && !out.is_null() && room >= size_of::<usize>() {
            track_device_address(object, out.cast::<usize>().read_unaligned());
        }
    })
}

/// Notes a buffer whose address the application has learnt, and may store anywhere. A replay cannot put it there.
fn track_device_address(buffer: Handle, address: usize) {
    let Ok(info) = MemoryInfo::query(buffer) else { return };
    unmodelled::add_range(address, info.size, WITH_DEVICE_ADDRESS, Some(buffer));
}

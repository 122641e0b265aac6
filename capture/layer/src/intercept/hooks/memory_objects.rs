//! What buffers, images and pipes have in common.

use super::tracking::{if_accepted, if_created};
use crate::boundary::table::next;
use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::objects::fresh::{Fresh, Layout};
use crate::objects::memory::{self, MEMORY_OBJECTS};
use crate::objects::writes::Write;
use crate::panics::catch_panic;
use crate::recording::recorder;
use opencl_sys::*;
use std::ops::Range;

/// Notes a new memory object until the driver destroys it, and returns the object.
pub unsafe fn track_memory(object: Handle, hides_copy_flag: bool) -> Handle {
    if_created(object, || {
        let generation = memory::created(object, hides_copy_flag);
        let notify = destroyed as extern "C" fn(Handle, usize) as Callback;
        next::clSetMemObjectDestructorCallback(object, notify, generation as VoidPointer);
    })
}

/// Notes that a new object has memory of its own, which nobody has written.
pub fn track_fresh(object: Handle, size: usize, layout: Layout, flags: u64) {
    if !recorder::is_profiling() {
        if_created(object, || memory::set_fresh(object, Fresh::new(size, layout, flags & CL_MEM_READ_ONLY != 0)));
    }
}

/// Notes that a new object shows some bytes of its parent.
pub fn track_view(object: Handle, parent: Handle, part: Range<usize>, layout: Layout, flags: u64) {
    if_created(object, || {
        let Some(parent) = memory::fresh(parent) else { return };
        let read_only = parent.read_only || flags & CL_MEM_READ_ONLY != 0;
        memory::set_fresh(object, Fresh { range: parent.locate(part), layout, read_only, ..parent });
    });
}

/// Notes the memory that the application lends to a new object. Writes through the object are not traced back to it.
pub fn note_lent(flags: u64, host: VoidPointer) {
    if flags & CL_MEM_USE_HOST_PTR != 0 {
        catch_panic(|| Write::Allocation(host as usize).note(None));
    }
}

extern "C" fn destroyed(object: Handle, generation: usize) {
    catch_panic(|| MEMORY_OBJECTS.remove_if(object, |record| record.generation == generation));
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
    })
}

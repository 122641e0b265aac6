//! Only for a profile: turns profiling on for every queue, and hides that.

use super::tracking::{if_accepted, if_created};
use crate::boundary::pointers::{answer, property_list};
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::recording::profile::{self, SECRETLY_PROFILED};
use opencl_sys::*;

/// Notes a queue on which the layer turned profiling on, with the properties that the application gave.
fn track_profiled(queue: Handle, given: &[u64]) -> Handle {
    if_created(queue, || SECRETLY_PROFILED.insert(queue, given.into()))
}

/// Notes a queue that is as the application asked. Its handle may have been another's.
fn track_unchanged(queue: Handle) -> Handle {
    if_created(queue, || SECRETLY_PROFILED.remove_if(queue, |_| true))
}

pub unsafe extern "C" fn clCreateCommandQueue(context: Handle, device: Handle, flags: u64, status: *mut i32) -> Handle {
    let queue = next::clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, status);
    if flags & CL_QUEUE_PROFILING_ENABLE != 0 { track_unchanged(queue) } else { track_profiled(queue, &[]) }
}

pub unsafe extern "C" fn clCreateCommandQueueWithProperties(
    context: Handle,
    device: Handle,
    properties: *const u64,
    status: *mut i32,
) -> Handle {
    create_queue(properties, |properties| next::clCreateCommandQueueWithProperties(context, device, properties, status))
}

pub unsafe fn create_queue(properties: *const u64, create: impl Fn(*const u64) -> Handle) -> Handle {
    const FLAGS_NAME: u64 = CL_QUEUE_PROPERTIES as u64;
    let given = property_list(properties);
    let (pairs, _end) = given.as_chunks();
    let flags = pairs.iter().find(|[name, _]| *name == FLAGS_NAME).map_or(0, |[_, flags]| *flags);
    if flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE) != 0 {
        return track_unchanged(create(properties));
    }

    let mut changed: Vec<u64> = pairs.iter().filter(|[name, _]| *name != FLAGS_NAME).flatten().copied().collect();
    changed.extend([FLAGS_NAME, flags | CL_QUEUE_PROFILING_ENABLE, 0]);
    track_profiled(create(changed.as_ptr()), given)
}

pub unsafe extern "C" fn clGetCommandQueueInfo(
    queue: Handle,
    name: u32,
    room: usize,
    out: VoidPointer,
    size_out: *mut usize,
) -> i32 {
    let Some(given) = SECRETLY_PROFILED.get(queue) else {
        return next::clGetCommandQueueInfo(queue, name, room, out, size_out);
    };

    if name == CL_QUEUE_PROPERTIES_ARRAY {
        if given.is_empty() {
            // The driver still decides whether it knows this query.
            let status = next::clGetCommandQueueInfo(queue, name, 0, std::ptr::null_mut(), &mut 0);
            if status != CL_SUCCESS {
                return status;
            }
        }
        return answer(&given, room, out, size_out);
    }

    let status = next::clGetCommandQueueInfo(queue, name, room, out, size_out);
    if status == CL_SUCCESS && name == CL_QUEUE_PROPERTIES && !out.is_null() {
        let flags = out.cast::<u64>();
        flags.write_unaligned(flags.read_unaligned() & !CL_QUEUE_PROFILING_ENABLE);
    }
    status
}

pub unsafe extern "C" fn clFinish(queue: Handle) -> i32 {
    if_accepted(next::clFinish(queue), profile::report_finished)
}

pub unsafe extern "C" fn clWaitForEvents(count: u32, events: *const Handle) -> i32 {
    if_accepted(next::clWaitForEvents(count, events), profile::report_finished)
}

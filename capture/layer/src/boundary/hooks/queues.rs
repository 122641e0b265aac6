//! Only for a profile: turns profiling on for every queue, and hides that.

use super::{if_accepted, if_created};
use crate::boundary::{Data, Handle, answer, next, properties};
use crate::profile::{self, SECRETLY_PROFILED};
use opencl_sys::*;

fn track(queue: Handle, asked_for_profiling: bool, list: &[u64]) -> Handle {
    if_created(queue, |_| match asked_for_profiling {
        true => drop(SECRETLY_PROFILED.remove_if(queue, |_| true)),
        false => SECRETLY_PROFILED.insert(queue, list.into()),
    })
}

pub(super) unsafe extern "C" fn clCreateCommandQueue(
    context: Handle,
    device: Handle,
    flags: u64,
    status: *mut i32,
) -> Handle {
    let queue = next::clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, status);
    track(queue, flags & CL_QUEUE_PROFILING_ENABLE != 0, &[])
}

pub(super) unsafe extern "C" fn clCreateCommandQueueWithProperties(
    context: Handle,
    device: Handle,
    list: *const u64,
    status: *mut i32,
) -> Handle {
    create_with_properties(list, |list| next::clCreateCommandQueueWithProperties(context, device, list, status))
}

pub(super) unsafe fn create_with_properties(list: *const u64, create: impl Fn(*const u64) -> Handle) -> Handle {
    let given = properties(list);
    let (flags, others): (Vec<[u64; 2]>, Vec<_>) =
        given.as_chunks().0.iter().partition(|[name, _]| *name == u64::from(CL_QUEUE_PROPERTIES));
    let flags = flags.first().map_or(0, |[_, flags]| *flags);
    if flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE) != 0 {
        return track(create(list), true, given);
    }
    let extended =
        [others.as_flattened(), &[CL_QUEUE_PROPERTIES.into(), flags | CL_QUEUE_PROFILING_ENABLE, 0]].concat();
    track(create(extended.as_ptr()), false, given)
}

pub(super) unsafe extern "C" fn clGetCommandQueueInfo(
    queue: Handle,
    name: u32,
    room: usize,
    out: Data,
    size_out: *mut usize,
) -> i32 {
    let given = SECRETLY_PROFILED.get(queue);
    if let Some(given) = given.as_ref().filter(|given| name == CL_QUEUE_PROPERTIES_ARRAY && !given.is_empty()) {
        return answer(given, room, out, size_out);
    }
    if given.is_some() && name == CL_QUEUE_PROPERTIES_ARRAY {
        // The driver still decides whether it knows this query.
        let status = next::clGetCommandQueueInfo(queue, name, 0, std::ptr::null_mut(), &mut 0);
        return if status == CL_SUCCESS { answer::<u64>(&[], room, out, size_out) } else { status };
    }
    if_accepted(next::clGetCommandQueueInfo(queue, name, room, out, size_out), |_| {
        if given.is_some() && name == CL_QUEUE_PROPERTIES && !out.is_null() {
            let flags = out.cast::<u64>();
            flags.write_unaligned(flags.read_unaligned() & !CL_QUEUE_PROFILING_ENABLE);
        }
    })
}

pub(super) unsafe extern "C" fn clFinish(queue: Handle) -> i32 {
    if_accepted(next::clFinish(queue), |_| profile::report_finished())
}

pub(super) unsafe extern "C" fn clWaitForEvents(count: u32, events: *const Handle) -> i32 {
    if_accepted(next::clWaitForEvents(count, events), |_| profile::report_finished())
}

//! Only for a capture: follows queues, so that a context's handle lasts as long as they do.

use super::tracking::{if_accepted, if_created};
use crate::boundary::table::next;
use crate::boundary::types::Handle;
use crate::objects::contexts::{self, ContextUser, QUEUES};
use crate::panics::catch_panic;
use crate::recording::checking::commands;
use opencl_sys::CL_SUCCESS;

fn track_queue(queue: Handle, context: Handle) -> Handle {
    if_created(queue, || {
        QUEUES.insert(queue, ContextUser::new(context));
        commands::queue_created(queue);
    })
}

pub unsafe extern "C" fn clCreateCommandQueue(context: Handle, device: Handle, flags: u64, status: *mut i32) -> Handle {
    track_queue(next::clCreateCommandQueue(context, device, flags, status), context)
}

pub unsafe extern "C" fn clCreateCommandQueueWithProperties(
    context: Handle,
    device: Handle,
    properties: *const u64,
    status: *mut i32,
) -> Handle {
    track_queue(next::clCreateCommandQueueWithProperties(context, device, properties, status), context)
}

pub unsafe extern "C" fn clRetainCommandQueue(queue: Handle) -> i32 {
    if_accepted(next::clRetainCommandQueue(queue), || QUEUES.retain(queue))
}

pub unsafe extern "C" fn clReleaseCommandQueue(queue: Handle) -> i32 {
    let user = catch_panic(|| QUEUES.release(queue));
    let status = next::clReleaseCommandQueue(queue);
    catch_panic(|| drop(user));
    status
}

pub unsafe extern "C" fn clReleaseContext(context: Handle) -> i32 {
    if catch_panic(|| contexts::inherit(context)) == Some(true) { CL_SUCCESS } else { next::clReleaseContext(context) }
}

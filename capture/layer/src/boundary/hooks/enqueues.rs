use crate::boundary::{Handle, list_pointer, next, slice};
use crate::dispatch::{self, Plan};
use crate::kernels::Sizes;
use crate::recorder::guard;
use crate::{fence, passed_over, profile, selection};
use std::ptr::null_mut;

/// Any enqueue that is no dispatch.
pub(super) fn other_command<R>(queue: Handle, enqueue: impl FnOnce() -> R) -> R {
    selection::count_enqueue();
    let inside = fence::pass(queue);
    let result = enqueue();
    drop(inside);
    profile::report_finished();
    result
}

macro_rules! count_each {
    ($($version:literal $name:ident($($arg:ident: $ty:ty),*) -> $result:ty;)*) => {
        /// Only the enqueues among these are used. The first argument of each is its queue.
        #[allow(dead_code, clippy::unused_unit, clippy::unnecessary_cast)]
        pub(super) mod counted {
            use crate::boundary::{Callback, Data, Handle, ImageDesc, ImageFormat, next};
            $(pub unsafe extern "C" fn $name($($arg: $ty),*) -> $result {
                super::other_command([$($arg as Handle,)* 0][0], || next::$name($($arg),*))
            })*
        }
    };
}
crate::boundary::with_api!(count_each);

/// None for a list that the driver must reject.
pub(super) unsafe fn wait_list<'a>(count: u32, events: *const Handle) -> Option<&'a [Handle]> {
    ((count == 0) == events.is_null()).then(|| slice(events, count as usize))
}

pub(super) fn event_pointer(event: Option<&mut Handle>) -> *mut Handle {
    event.map_or(null_mut(), |event| event)
}

/// None for a number of dimensions that the driver must reject.
pub(super) unsafe fn sizes(
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
) -> Option<Sizes> {
    let dimensions = Some(dimensions as usize).filter(|count| (1..=3).contains(count))?;
    let read = |sizes: *const usize| {
        (!sizes.is_null()).then(|| std::array::from_fn(|axis| if axis < dimensions { *sizes.add(axis) } else { 0 }))
    };
    Some(Sizes { dimensions, global: read(global).unwrap_or_default(), local: read(local), offset: read(offset) })
}

unsafe fn submit(
    (queue, kernel, sizes): (Handle, Handle, impl Fn() -> Option<Sizes>),
    (count, events, event): (u32, *const Handle, *mut Handle),
    enqueue: impl FnOnce(u32, *const Handle, *mut Handle) -> i32,
) -> i32 {
    if passed_over::contains(kernel, &sizes) {
        let (number, _inside) = (selection::count_dispatch(), fence::pass(queue));
        let status = enqueue(count, events, event);
        if status != opencl_sys::CL_SUCCESS {
            selection::return_number(number);
        }
        return status;
    }
    let intel_number = selection::count_enqueue();
    let Some((sizes, wait)) = sizes().zip(wait_list(count, events)) else { return enqueue(count, events, event) };
    let plan = guard(|recorder| Plan::for_handle(recorder, queue, kernel, sizes, intel_number)).flatten();
    // Applications do pass one variable both as the wait list and as the place for the new event.
    let mut new_event = 0;
    let wanted = (!event.is_null()).then_some(&mut new_event);
    let status = dispatch::submit(plan.as_ref(), queue, wait, wanted, |wait, event| {
        enqueue(wait.len() as u32, list_pointer(wait), event_pointer(event))
    });
    if new_event != 0 {
        *event = new_event;
    }
    status
}

pub(super) unsafe extern "C" fn clEnqueueNDRangeKernel(
    queue: Handle,
    kernel: Handle,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    count: u32,
    events: *const Handle,
    event: *mut Handle,
) -> i32 {
    submit(
        (queue, kernel, || sizes(dimensions, offset, global, local)),
        (count, events, event),
        |count, events, event| {
            next::clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, events, event)
        },
    )
}

pub(super) unsafe extern "C" fn clEnqueueTask(
    queue: Handle,
    kernel: Handle,
    count: u32,
    events: *const Handle,
    event: *mut Handle,
) -> i32 {
    submit((queue, kernel, || Some(Sizes::TASK)), (count, events, event), |count, events, event| {
        next::clEnqueueTask(queue, kernel, count, events, event)
    })
}

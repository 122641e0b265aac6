//! The enqueues that run a kernel.

use super::commands::{EventArgs, ordered};
use super::tracking::if_accepted;
use crate::boundary::table::next;
use crate::boundary::types::Handle;
use crate::objects::contents;
use crate::objects::nd_range::NdRange;
use crate::recording::checking::commands::Command;
use crate::recording::checking::rejections;
use crate::recording::listing;
use crate::recording::plan::Plan;
use crate::recording::queue_lock;
use crate::recording::recorder::with_recorder;
use crate::recording::submit::submit;
use crate::selection::numbering::NUMBERING;
use crate::selection::passed_over;
use opencl_sys::CL_SUCCESS;
use std::sync::atomic::Ordering::Relaxed;

/// A dispatch's range, unless it has a number of dimensions that the driver must reject.
pub unsafe fn read_range(
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
) -> Option<NdRange> {
    let dimensions = dimensions as usize;
    if !(1..=3).contains(&dimensions) {
        return None;
    }
    Some(NdRange {
        dimensions,
        global: read_axes(global, dimensions).unwrap_or_default(),
        local: read_axes(local, dimensions),
        offset: read_axes(offset, dimensions),
    })
}

#[inline]
unsafe fn read_axes(axes: *const usize, dimensions: usize) -> Option<[usize; 3]> {
    if axes.is_null() {
        return None;
    }
    Some(std::array::from_fn(|axis| if axis < dimensions { *axes.add(axis) } else { 0 }))
}

#[inline]
pub unsafe fn dispatch(
    queue: Handle,
    kernel: Handle,
    range: impl Fn() -> Option<NdRange>,
    events: EventArgs,
    enqueue: impl FnOnce(EventArgs) -> i32,
) -> i32 {
    let Some(name) = passed_over::find(kernel, &range) else {
        let status = plan_and_submit(queue, kernel, range(), events, enqueue);
        if status != CL_SUCCESS {
            rejections::report(queue, kernel, range(), status);
        }
        return status;
    };

    // Nearly every dispatch comes this way, so it takes no lock, allocates nothing and logs nothing.
    let number = NUMBERING.count_enqueue_and_dispatch();
    let _inside = queue_lock::enter(queue);
    let status = enqueue(events);
    if status != CL_SUCCESS {
        NUMBERING.give_back(number);
        rejections::report(queue, kernel, range(), status);
    } else if name.wanted {
        name.dispatches.fetch_add(1, Relaxed);
    }
    status
}

unsafe fn plan_and_submit(
    queue: Handle,
    kernel: Handle,
    range: Option<NdRange>,
    events: EventArgs,
    enqueue: impl FnOnce(EventArgs) -> i32,
) -> i32 {
    let intel_number = NUMBERING.count_enqueue();
    let (Some(range), Some(wait_list)) = (range, events.valid_wait_list()) else {
        // Some drivers accept what they should reject.
        let _inside = queue_lock::enter(queue);
        return unplanned(enqueue(events));
    };

    let plan = with_recorder(|recorder| Plan::for_handle(recorder, queue, kernel, range, intel_number)).flatten();
    if let Some(plan) = &plan {
        plan.log();
        plan.note_writes_unless_recorded(queue);
    }

    let command =
        || Command::dispatch(plan.as_ref().and_then(|plan| plan.kernel.as_deref().zip(plan.effects.as_ref())));
    let status = ordered(queue, events, command, || {
        // Applications do pass one variable both as the wait list and as the place for the new event.
        let mut new_event = 0;
        let event = if events.event.is_null() { None } else { Some(&mut new_event) };
        let call = |wait_list: &[Handle], event: Option<&mut Handle>| enqueue(EventArgs::new(wait_list, event));
        let status = submit(plan.as_ref(), queue, wait_list, event, call);
        if new_event != 0 {
            *events.event = new_event;
        }
        status
    });

    let Some(plan) = plan else { return unplanned(status) };
    // A recording that could not start has not noted them.
    if_accepted(status, || plan.note_writes(queue, &[]))
}

/// Takes the status of a dispatch that the layer knows nothing about, and which may have written anywhere.
fn unplanned(status: i32) -> i32 {
    if_accepted(status, || {
        contents::all_written();
        listing::note_unknown_launch();
    })
}

pub unsafe extern "C" fn clEnqueueNDRangeKernel(
    queue: Handle,
    kernel: Handle,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    wait_count: u32,
    wait_list: *const Handle,
    event: *mut Handle,
) -> i32 {
    let range = || read_range(dimensions, offset, global, local);
    let events = EventArgs { wait_count, wait_list, event };
    dispatch(queue, kernel, range, events, |EventArgs { wait_count, wait_list, event }| {
        next::clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count, wait_list, event)
    })
}

pub unsafe extern "C" fn clEnqueueTask(
    queue: Handle,
    kernel: Handle,
    wait_count: u32,
    wait_list: *const Handle,
    event: *mut Handle,
) -> i32 {
    let range = || Some(NdRange::TASK);
    let events = EventArgs { wait_count, wait_list, event };
    dispatch(queue, kernel, range, events, |EventArgs { wait_count, wait_list, event }| {
        next::clEnqueueTask(queue, kernel, wait_count, wait_list, event)
    })
}

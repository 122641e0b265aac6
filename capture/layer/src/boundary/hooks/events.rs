use super::{if_accepted, if_created};
use crate::boundary::{Callback, Data, Handle, driver, next};
use crate::events;
use crate::profile::SECRETLY_PROFILED;
use crate::recorder::{Recorder, guard};
use opencl_sys::*;
use std::cell::Cell;

thread_local! {
    /// A blocking call from a callback may stall the very thread that would serve it.
    pub(super) static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

pub(super) unsafe extern "C" fn clCreateUserEvent(context: Handle, status: *mut i32) -> Handle {
    let event = next::clCreateUserEvent(context, status);
    if_created(event, |_| events::user_event_created(event))
}

pub(super) unsafe extern "C" fn clSetUserEventStatus(event: Handle, state: i32) -> i32 {
    // A callback may release the event, and its handle may be in use again before this call returns.
    let _alive = (event != 0 && next::clRetainEvent(event) == CL_SUCCESS).then(|| driver::Owned::event(event));
    if_accepted(next::clSetUserEventStatus(event, state), |_| events::user_event_completed(event))
}

type EventCallback = unsafe extern "C" fn(Handle, i32, Data);

pub(super) unsafe extern "C" fn clSetEventCallback(event: Handle, state: i32, callback: Callback, data: Data) -> i32 {
    unsafe extern "C" fn relay(event: Handle, state: i32, original: Data) {
        let (callback, data) = *Box::from_raw(original.cast::<(EventCallback, Data)>());
        let outer = IN_CALLBACK.replace(true);
        // Its stand-in record lasts through the callback, even if the application has released the event.
        callback(event, state, data);
        guard(|_| events::releasing(event));
        IN_CALLBACK.set(outer);
        events::duty_ends();
    }
    let Some(callback) = std::mem::transmute::<Callback, Option<EventCallback>>(callback) else {
        return next::clSetEventCallback(event, state, 0, data);
    };
    let original = Box::into_raw(Box::new((callback, data)));
    events::duty_begins();
    events::retained(event);
    let status = next::clSetEventCallback(event, state, relay as EventCallback as Callback, original.cast());
    if status != CL_SUCCESS {
        drop(Box::from_raw(original));
        events::releasing(event);
        events::duty_ends();
    }
    status
}

pub(super) unsafe extern "C" fn clRetainEvent(event: Handle) -> i32 {
    if_accepted(next::clRetainEvent(event), |_| events::retained(event))
}

pub(super) unsafe extern "C" fn clReleaseEvent(event: Handle) -> i32 {
    guard(|_| events::releasing(event));
    next::clReleaseEvent(event)
}

pub(super) unsafe extern "C" fn clGetEventInfo(
    event: Handle,
    name: u32,
    room: usize,
    out: Data,
    size_out: *mut usize,
) -> i32 {
    let asked = if name == CL_EVENT_COMMAND_TYPE { events::real_event(event) } else { event };
    next::clGetEventInfo(asked, name, room, out, size_out)
}

pub(super) unsafe extern "C" fn clGetEventProfilingInfo(
    event: Handle,
    name: u32,
    room: usize,
    out: Data,
    size_out: *mut usize,
) -> i32 {
    if guard(Recorder::is_profiling) == Some(true)
        && SECRETLY_PROFILED.with(driver::event_queue(event), |_| ()).is_some()
    {
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    }
    next::clGetEventProfilingInfo(events::real_event(event), name, room, out, size_out)
}

//! User events, callbacks, and queries that must see through a substitute.

use super::tracking::{if_accepted, if_created};
use crate::boundary::event::{OwnedEvent, queue_of};
use crate::boundary::table::next;
use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::objects::events;
use crate::panics::catch_panic;
use crate::recording::checking::commands;
use crate::recording::profile::SECRETLY_PROFILED;
use crate::recording::recorder;
use opencl_sys::*;
use std::cell::Cell;

thread_local!(static IN_CALLBACK: Cell<bool> = const { Cell::new(false) });

/// Whether this thread is in an event's callback. A blocking call from there may stall the very thread that would
/// serve it.
pub fn in_callback() -> bool {
    IN_CALLBACK.get()
}

pub unsafe extern "C" fn clCreateUserEvent(context: Handle, status: *mut i32) -> Handle {
    let event = next::clCreateUserEvent(context, status);
    if_created(event, || {
        events::user_event_created(event);
        commands::user_event_created(event);
    })
}

pub unsafe extern "C" fn clSetUserEventStatus(event: Handle, state: i32) -> i32 {
    // A callback may release the event, and its handle may be in use again before this call returns.
    let retained = event != 0 && next::clRetainEvent(event) == CL_SUCCESS;
    let _alive = if retained { Some(OwnedEvent::adopt(event)) } else { None };
    if state <= CL_COMPLETE {
        commands::setting_user_event(event);
    }
    if_accepted(next::clSetUserEventStatus(event, state), || events::user_event_completed(event))
}

type EventCallback = unsafe extern "C" fn(Handle, i32, VoidPointer);

struct ApplicationCallback {
    function: EventCallback,
    data: VoidPointer,
}

pub unsafe extern "C" fn clSetEventCallback(event: Handle, state: i32, notify: Callback, data: VoidPointer) -> i32 {
    let Some(function) = std::mem::transmute::<Callback, Option<EventCallback>>(notify) else {
        return next::clSetEventCallback(event, state, 0, data);
    };

    let callback = Box::into_raw(Box::new(ApplicationCallback { function, data }));
    events::callback_set();
    // A substitute's record lasts through the callback, even if the application has released the event.
    events::retained(event);

    let status = next::clSetEventCallback(event, state, relay as EventCallback as Callback, callback.cast());
    if status != CL_SUCCESS {
        drop(Box::from_raw(callback));
        events::releasing(event);
        events::callback_ended();
    }
    status
}

unsafe extern "C" fn relay(event: Handle, state: i32, callback: VoidPointer) {
    let ApplicationCallback { function, data } = *Box::from_raw(callback.cast());
    let was_in_callback = IN_CALLBACK.replace(true);
    note_state(event, state);
    function(event, state, data);

    catch_panic(|| events::releasing(event));
    IN_CALLBACK.set(was_in_callback);
    events::callback_ended();
}

/// Notes what the application has learnt of a command, and so may rely on.
fn note_state(event: Handle, state: i32) {
    if state <= CL_COMPLETE {
        commands::event_ended(event);
    } else if state == CL_RUNNING {
        commands::event_started(event);
    }
}

pub unsafe extern "C" fn clRetainEvent(event: Handle) -> i32 {
    if_accepted(next::clRetainEvent(event), || events::retained(event))
}

pub unsafe extern "C" fn clReleaseEvent(event: Handle) -> i32 {
    catch_panic(|| events::releasing(event));
    next::clReleaseEvent(event)
}

pub unsafe extern "C" fn clGetEventInfo(
    event: Handle,
    name: u32,
    room: usize,
    out: VoidPointer,
    size_out: *mut usize,
) -> i32 {
    let asked = if name == CL_EVENT_COMMAND_TYPE { events::real_event(event) } else { event };
    let status = next::clGetEventInfo(asked, name, room, out, size_out);
    if status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && !out.is_null() {
        note_state(event, out.cast::<i32>().read_unaligned());
    }
    status
}

pub unsafe extern "C" fn clGetEventProfilingInfo(
    event: Handle,
    name: u32,
    room: usize,
    out: VoidPointer,
    size_out: *mut usize,
) -> i32 {
    if recorder::is_profiling() && SECRETLY_PROFILED.contains(queue_of(event)) {
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    }
    next::clGetEventProfilingInfo(events::real_event(event), name, room, out, size_out)
}

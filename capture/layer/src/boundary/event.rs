//! Events that the layer holds, and the gates that it makes from them.

use super::owned::Owned;
use super::query::{query, value};
use super::table::next;
use super::types::Handle;
use crate::error::{Result, check};
use opencl_sys::*;
use std::time::Duration;

/// One reference to an event, released on drop.
pub struct OwnedEvent(Owned);

impl OwnedEvent {
    /// Takes a reference that the driver has just given us.
    pub fn adopt(handle: Handle) -> Self {
        Self(Owned::adopt(handle, next::clReleaseEvent))
    }

    /// Adds a reference of our own.
    pub fn retain(handle: Handle) -> Self {
        // SAFETY: the driver has accepted this event in the call that is under way.
        unsafe { next::clRetainEvent(handle) };
        Self::adopt(handle)
    }

    /// Adds a reference to each event of a list that the driver has yet to check.
    pub fn retain_all(wait_list: &[Handle]) -> Result<Vec<Self>> {
        let mut events = Vec::new();
        for &handle in wait_list {
            let status = if handle == 0 {
                CL_INVALID_EVENT
            } else {
                // SAFETY: the application is about to give this event to the driver.
                unsafe { next::clRetainEvent(handle) }
            };
            check(status, "clRetainEvent")?;
            events.push(Self::adopt(handle));
        }
        Ok(events)
    }

    pub fn handle(&self) -> Handle {
        self.0.handle()
    }

    /// Gives the reference away.
    pub fn hand_over(self) -> Handle {
        self.0.hand_over()
    }

    /// Waits for the event's command, and says whether it succeeded.
    pub fn wait(&self) -> bool {
        // SAFETY: a list of one live event.
        let status = unsafe { next::clWaitForEvents(1, &self.handle()) };
        status == CL_SUCCESS && self.state() >= CL_COMPLETE
    }

    /// Like [`Self::wait`], but it only watches, and leaves it to the application to drive the queue.
    pub fn watch(&self) -> bool {
        while !self.has_ended() {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.has_succeeded()
    }

    pub fn has_succeeded(&self) -> bool {
        self.state() == CL_COMPLETE
    }

    pub fn has_started(&self) -> bool {
        self.state() <= CL_RUNNING
    }

    pub fn has_ended(&self) -> bool {
        self.state() <= CL_COMPLETE
    }

    /// How long the command ran, if the device says.
    pub fn nanoseconds(&self) -> Option<u64> {
        let end = self.time(CL_PROFILING_COMMAND_END)?;
        let start = self.time(CL_PROFILING_COMMAND_START)?;
        end.checked_sub(start)
    }

    fn state(&self) -> i32 {
        value(query!(clGetEventInfo(self.handle(), CL_EVENT_COMMAND_EXECUTION_STATUS))).unwrap_or(CL_INVALID_EVENT)
    }

    fn time(&self, name: u32) -> Option<u64> {
        value(query!(clGetEventProfilingInfo(self.handle(), name))).ok()
    }
}

/// The queue of an event's command, or zero.
pub fn queue_of(event: Handle) -> Handle {
    value(query!(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE))).unwrap_or(0)
}

/// A user event that completes when it is dropped.
pub struct Gate(Owned);

impl Gate {
    pub fn new(context: Handle) -> Result<Self> {
        // SAFETY: the context of a live queue.
        let call = |status| unsafe { next::clCreateUserEvent(context, status) };
        Owned::create(call, next::clReleaseEvent, "clCreateUserEvent").map(Self)
    }

    pub fn handle(&self) -> Handle {
        self.0.handle()
    }

    /// Its event, which outlives the gate.
    pub fn event(&self) -> OwnedEvent {
        OwnedEvent::retain(self.handle())
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        // SAFETY: our own user event, completed only here.
        unsafe { next::clSetUserEventStatus(self.handle(), CL_COMPLETE) };
    }
}

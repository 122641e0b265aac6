//! The event of a kernel's run.

use super::call::{Raw, call, query_value};
use super::object::Object;
use opencl_sys::*;
use std::time::Duration;

pub(super) struct Event {
    object: Object,
}

impl Event {
    /// Takes over the event that an enqueue has returned.
    pub(super) fn adopt(handle: Raw) -> Self {
        Self { object: Object::adopt(handle, |event| call!(clReleaseEvent(event))) }
    }

    /// Waits until its command is running, or has ended. No call blocks for that.
    pub(super) fn wait_for_start(&self) {
        let mut pause = Duration::from_micros(50);
        while self.state().is_some_and(|state| state > CL_RUNNING) {
            std::thread::sleep(pause);
            pause = pause.mul_f32(1.2).min(Duration::from_millis(10));
        }
    }

    /// Waits until its command has ended. Returns the command's own error if it has one, or else the wait's status.
    pub(super) fn wait_for_end(&self) -> Option<i32> {
        let waited = call!(clWaitForEvents(1, &self.object.handle()));
        match self.state() {
            Some(error) if error < CL_COMPLETE => Some(error),
            _ => waited,
        }
    }

    /// The time that its command took on the device.
    pub(super) fn duration(&self) -> Duration {
        let end = self.timestamp(CL_PROFILING_COMMAND_END);
        let start = self.timestamp(CL_PROFILING_COMMAND_START);
        Duration::from_nanos(end.saturating_sub(start))
    }

    fn state(&self) -> Option<i32> {
        let event = self.object.handle();
        query_value(|room, out, size| call!(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, room, out, size)))
    }

    fn timestamp(&self, name: u32) -> u64 {
        let event = self.object.handle();
        query_value(|room, out, size| call!(clGetEventProfilingInfo(event, name, room, out, size))).unwrap_or(0)
    }
}

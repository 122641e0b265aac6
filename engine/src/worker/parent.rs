//! The worker's way to its parent, and the runs that a task survives even if the worker does not.

use super::messages::{Failures, News, encode};
use crate::basics::error::Result;
use crate::basics::status::Status;
use crate::os::Channel;
use std::cell::RefCell;
use std::io::Write;
use std::time::Duration;

pub(crate) struct Parent {
    channel: Channel,
    /// The ventures of this task that have cost a worker.
    pub(super) failures: RefCell<Failures>,
}

impl Parent {
    pub(super) fn new(channel: Channel) -> Self {
        Self { channel, failures: RefCell::default() }
    }

    pub(super) fn send_line(&self, line: &str) {
        // If the parent has gone, the thread that reads requests ends the process.
        let _ = (&self.channel).write_all(line.as_bytes());
    }

    pub(super) fn send(&self, message: &impl serde::Serialize) {
        self.send_line(&encode(message).expect("news and errors hold only text and numbers"));
    }

    /// Shortens the time-out for the rest of the task, or with None, restores it.
    pub(crate) fn limit_kernels_to(&self, limit: Option<Duration>) {
        self.send(&News::KernelLimit(limit));
    }

    /// Does something whose failure is a finding, and not the task's own: the inner error is its cause.
    ///
    /// After a crash, a hang or a device's error, the parent starts the task again in a fresh worker, where this call
    /// gives the cause at once. So `name` must be the same for the same work, and the outer error must be passed up.
    pub(crate) fn venture<T>(
        &self,
        name: String,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<std::result::Result<T, String>> {
        if let Some(cause) = self.failures.borrow().get(&name) {
            return Ok(Err(cause.clone()));
        }
        self.send(&News::Venturing(name));

        let outcome = work();
        if let Err(error) = &outcome
            && error.status() == Status::CannotReplay
        {
            self.send(&News::VentureFailed(error.to_string()));
        }
        outcome.map(Ok)
    }
}

//! Tells a recording what the driver has made of the application's enqueue, which comes after the recording starts.

use crate::boundary::event::OwnedEvent;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

/// The recording's end. The other end sends the kernel's event, or is dropped if the driver has rejected the call.
pub struct Answer {
    receiver: Receiver<OwnedEvent>,
    kernel_event: Option<OwnedEvent>,
}

impl Answer {
    pub fn new() -> (Sender<OwnedEvent>, Self) {
        let (sender, receiver) = channel();
        (sender, Self { receiver, kernel_event: None })
    }

    pub fn arrives_within(&mut self, patience: Duration) -> bool {
        if self.kernel_event.is_some() {
            return true;
        }
        match self.receiver.recv_timeout(patience) {
            Ok(event) => self.kernel_event = Some(event),
            Err(RecvTimeoutError::Disconnected) => {}
            Err(RecvTimeoutError::Timeout) => return false,
        }
        true
    }

    /// Waits for the kernel's event. None if the call was rejected.
    pub fn kernel_event(&mut self) -> Option<&OwnedEvent> {
        if self.kernel_event.is_none() {
            self.kernel_event = self.receiver.recv().ok();
        }
        self.kernel_event.as_ref()
    }
}

//! Tells a recording what the driver has made of the application's enqueue, which comes after the recording starts.
//!
//! It uses no channel: ThreadSanitizer takes it for a race when one end frees what the other allocated to wait.

use crate::boundary::event::OwnedEvent;
use crate::os::sanitizers::show_hand_over;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::Duration;

#[derive(Default)]
struct Shared {
    kernel_event: OnceLock<OwnedEvent>,
    is_answered: Mutex<bool>,
    answered: Condvar,
}

/// The application's end. It is dropped unused if the driver has rejected the call.
pub struct AnswerSender(Arc<Shared>);

impl AnswerSender {
    pub fn send(self, kernel_event: OwnedEvent) {
        self.0.kernel_event.get_or_init(|| kernel_event);
    }
}

impl Drop for AnswerSender {
    fn drop(&mut self) {
        show_hand_over();
        *self.0.is_answered.lock().unwrap_or_else(PoisonError::into_inner) = true;
        self.0.answered.notify_all();
    }
}

/// The recording's end.
#[derive(Clone)]
pub struct Answer(Arc<Shared>);

impl Answer {
    pub fn new() -> (AnswerSender, Self) {
        let shared = Arc::new(Shared::default());
        (AnswerSender(Arc::clone(&shared)), Self(shared))
    }

    pub fn arrives_within(&self, patience: Duration) -> bool {
        let is_answered = self.0.is_answered.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.0.answered.wait_timeout_while(is_answered, patience, |is_answered| !*is_answered);
        let (is_answered, _) = waited.unwrap_or_else(PoisonError::into_inner);

        show_hand_over();
        *is_answered
    }

    /// The kernel's event, if the driver has given it yet.
    pub fn so_far(&self) -> Option<&OwnedEvent> {
        self.0.kernel_event.get()
    }

    /// Waits for the kernel's event. None if the call was rejected.
    pub fn kernel_event(&self) -> Option<&OwnedEvent> {
        self.arrives_within(Duration::MAX);
        self.so_far()
    }
}

//! How long the application's thread may wait for a recording, which may in turn be waiting for that thread.

use super::queue_lock;
use super::scheduler::{self, PATIENCE, Ticket};
use crate::boundary::event::OwnedEvent;
use crate::boundary::queue::Queue;
use crate::objects::events;
use std::time::{Duration, Instant};

/// How long the earlier commands get to show that they do not wait for a pending user event.
const BENEFIT_OF_THE_DOUBT: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq)]
pub enum Waiting {
    Never,
    /// Even a snapshot may be stuck, as some drivers order it behind other commands that use its memory.
    Until(Instant),
    WhileThereIsProgress,
    /// The driver breaks if the application waits in it while the recording does.
    ToTheEnd,
}

impl Waiting {
    /// The choice for a kernel that is about to enter `queue` behind `prerequisites`.
    pub fn choose(queue: &Queue, prerequisites: &[OwnedEvent]) -> Self {
        if events::any_callback_pending() || scheduler::any_detached() {
            return Self::Never;
        }

        let only_one_waiter = queue.allows_only_one_waiter();
        if !events::any_user_event_pending() {
            return if only_one_waiter { Self::ToTheEnd } else { Self::WhileThereIsProgress };
        }
        if only_one_waiter {
            return Self::Never;
        }

        queue.flush();
        let have_ended = || prerequisites.iter().all(OwnedEvent::has_ended);
        if queue_lock::wait_until(BENEFIT_OF_THE_DOUBT, have_ended) {
            Self::Until(Instant::now() + PATIENCE)
        } else {
            Self::Never
        }
    }
}

/// Waits for a recording, for as long as that is safe.
pub struct Waiter {
    pub ticket: Ticket,
    pub waiting: Waiting,
}

impl Waiter {
    /// Waits until the recording has ended, or until `enough`. Once it has given up, it waits no more.
    pub fn wait(&mut self, enough: impl Fn() -> bool) {
        let waiting = self.waiting;
        let patience = match waiting {
            Waiting::Never => return,
            Waiting::Until(_) | Waiting::WhileThereIsProgress => PATIENCE,
            Waiting::ToTheEnd => Duration::MAX,
        };

        let is_overdue = || matches!(waiting, Waiting::Until(deadline) if Instant::now() > deadline);
        let must_stop = || is_overdue() || scheduler::any_detached();
        let made_progress = self.ticket.wait(patience, || enough() || must_stop());
        if !made_progress || must_stop() {
            self.waiting = Waiting::Never;
        }
    }
}

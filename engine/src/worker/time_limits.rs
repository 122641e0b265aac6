//! How long a worker may take.

use std::time::{Duration, Instant};

/// The limit for builds and transfers, which the time-out leaves aside. Some real programs build for many minutes.
pub(super) const LONGEST_PREPARATION: Duration = Duration::from_secs(3600);

#[derive(Debug, Clone, Copy)]
pub(crate) struct TimeLimits {
    /// The time for one run of a kernel.
    pub timeout: Duration,
    /// The moment that ends any task, builds included.
    pub deadline: Option<Instant>,
}

impl TimeLimits {
    pub(crate) fn is_past_deadline(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// How long to wait for the next message.
    pub(super) fn patience(&self, in_kernel: bool) -> Duration {
        let limit = if in_kernel { self.timeout } else { LONGEST_PREPARATION };
        match self.deadline {
            Some(deadline) => limit.min(deadline.saturating_duration_since(Instant::now())),
            None => limit,
        }
    }
}

//! The two numbers of a dispatch: ours, which counts dispatches, and Intel's, which counts every enqueue.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub static NUMBERING: Numbering = Numbering::new();

/// Counts the dispatches and the enqueues of a process.
pub struct Numbering {
    dispatches: AtomicU64,
    /// How far the count of enqueues is ahead, so that the usual dispatch has only one counter to change.
    enqueue_lead: AtomicU64,
}

impl Numbering {
    pub const fn new() -> Self {
        Self { dispatches: AtomicU64::new(0), enqueue_lead: AtomicU64::new(0) }
    }

    /// Counts a call as Intel's Intercept Layer does, which is every enqueue, accepted or not. Returns its number.
    #[inline]
    pub fn count_enqueue(&self) -> u64 {
        self.enqueue_lead.fetch_add(1, Relaxed).wrapping_add(self.dispatches.load(Relaxed))
    }

    /// Counts a call both as an enqueue and as a dispatch, and returns its number as the latter.
    #[inline]
    pub fn count_enqueue_and_dispatch(&self) -> u64 {
        self.dispatches.fetch_add(1, Relaxed)
    }

    /// Counts a dispatch whose enqueue is already counted, and returns its number.
    pub fn count_dispatch(&self) -> u64 {
        self.enqueue_lead.fetch_sub(1, Relaxed);
        self.count_enqueue_and_dispatch()
    }

    /// The number that the next dispatch gets.
    pub fn next_dispatch(&self) -> u64 {
        self.dispatches.load(Relaxed)
    }

    /// Takes back the number of a rejected dispatch. If another thread has taken a number meanwhile, a gap is better
    /// than two dispatches with one number.
    pub fn give_back(&self, number: u64) {
        if self.dispatches.compare_exchange(number + 1, number, Relaxed, Relaxed).is_ok() {
            self.enqueue_lead.fetch_add(1, Relaxed);
        }
    }
}

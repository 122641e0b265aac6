//! How quickly further workers start.
//!
//! A GPU's driver makes one context at a time. If all asked at once, all would wait for the last, and a short run
//! would take longer than on one worker.

use crate::worker::seat::Company;
use std::time::{Duration, Instant};

const AT_ONCE: usize = 2;
/// NVIDIA's driver takes 0.12 s for a context.
const BETWEEN_STARTS: Duration = Duration::from_millis(200);

pub(super) struct Pace<'a> {
    company: &'a Company,
    last_start: Instant,
}

impl<'a> Pace<'a> {
    /// How often to ask again.
    pub(super) const TICK: Duration = Duration::from_millis(10);

    pub(super) fn new(company: &'a Company) -> Self {
        Self { company, last_start: Instant::now() }
    }

    pub(super) fn allows_another(&self, at_work: usize) -> bool {
        at_work < AT_ONCE || self.company.has_only_cpus() || self.last_start.elapsed() >= BETWEEN_STARTS
    }

    pub(super) fn note_start(&mut self) {
        self.last_start = Instant::now();
    }
}

//! A worker's place among others that run at the same time.

use super::hindrance::Hindrance;
use crate::run::print_log::Printed;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The workers that run at the same time.
#[derive(Default)]
pub(crate) struct Company {
    present: AtomicUsize,
    arrivals: AtomicUsize,
    is_dismissed: AtomicBool,
    has_a_cpu: AtomicBool,
    has_another_device: AtomicBool,
}

impl Company {
    /// Whether it has opened a device, and no other kind.
    pub(crate) fn has_only_cpus(&self) -> bool {
        self.has_a_cpu.load(SeqCst) && !self.has_another_device.load(SeqCst)
    }

    /// Ends every task that is under way, and all that follow.
    pub(crate) fn dismiss(&self) {
        self.is_dismissed.store(true, SeqCst);
    }
}

/// One place in a company, which a worker shares with all that are made of it. It is free again when they are gone.
pub(crate) struct Seat {
    company: Arc<Company>,
    job: Mutex<JobState>,
}

#[derive(Default)]
struct JobState {
    /// The company's arrivals when the job began, if nobody else was there.
    alone_since: Option<usize>,
    aside: Aside,
}

/// What has happened during a job, beside its result.
#[derive(Default)]
pub(crate) struct Aside {
    /// A failure for which the others may be to blame. The result is then void.
    pub hindrance: Option<Hindrance>,
    /// What its kernels and compilers have printed.
    pub printed: Printed,
}

impl Seat {
    pub(crate) fn take(company: &Arc<Company>) -> Arc<Self> {
        company.present.fetch_add(1, SeqCst);
        company.arrivals.fetch_add(1, SeqCst);
        Arc::new(Self { company: Arc::clone(company), job: Mutex::default() })
    }

    fn job(&self) -> MutexGuard<'_, JobState> {
        self.job.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does one job with the workers of this seat.
    pub(crate) fn during<T>(&self, job: impl FnOnce() -> T) -> (T, Aside) {
        let arrivals = self.company.arrivals.load(SeqCst);
        let is_alone = self.company.present.load(SeqCst) == 1;
        self.job().alone_since = if is_alone { Some(arrivals) } else { None };

        let result = job();
        (result, std::mem::take(&mut self.job().aside))
    }

    pub(super) fn note_device(&self, is_cpu: bool) {
        let kind = if is_cpu { &self.company.has_a_cpu } else { &self.company.has_another_device };
        kind.store(true, SeqCst);
    }

    /// Voids the job, if any other worker has run during it. Returns whether it did.
    pub(super) fn blame_the_others(&self, hindrance: Hindrance) -> bool {
        let mut job = self.job();
        if job.alone_since == Some(self.company.arrivals.load(SeqCst)) {
            return false;
        }
        job.aside.hindrance.get_or_insert(hindrance);
        true
    }

    /// Whether nobody will look at the job's result.
    pub(super) fn is_void(&self) -> bool {
        self.company.is_dismissed.load(SeqCst) || self.job().aside.hindrance.is_some()
    }

    pub(super) fn keep(&self, printed: Printed) {
        self.job().aside.printed.text.extend(printed.text);
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.company.present.fetch_sub(1, SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_hindered(seat: &Seat, meanwhile: impl FnOnce()) -> bool {
        let ((), aside) = seat.during(|| {
            meanwhile();
            seat.blame_the_others(Hindrance { failure: "no memory".into(), time_out: None });
        });
        aside.hindrance.is_some()
    }

    #[test]
    fn a_failure_stands_only_if_nobody_else_was_there_at_any_moment() {
        let company = Arc::default();
        let seat = Seat::take(&company);
        assert!(!is_hindered(&seat, || ()));
        assert!(is_hindered(&seat, || drop(Seat::take(&company))));

        let other = Seat::take(&company);
        assert!(is_hindered(&seat, || drop(other)));
        assert!(!is_hindered(&seat, || ()));
    }
}

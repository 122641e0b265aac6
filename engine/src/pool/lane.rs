//! One thread of the pool, with a worker for as long as it has jobs.

use super::job::Work;
use crate::worker::client::Worker;
use crate::worker::seat::{Aside, Company, Seat};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

pub(super) enum Order {
    Perform(usize),
    /// End the worker, whose memory and device others may need.
    Rest,
}

pub(super) struct Finished<T> {
    pub lane: usize,
    pub job: usize,
    pub time: Duration,
    pub output: T,
    pub aside: Aside,
}

pub(super) struct Lane<'a, W: Work> {
    pub number: usize,
    pub work: &'a W,
    /// What its workers are copies of.
    pub model: Worker,
    pub company: &'a Arc<Company>,
    pub orders: Receiver<Order>,
    /// An error is a panic.
    pub reports: Sender<std::thread::Result<Finished<W::Output>>>,
}

impl<W: Work> Lane<'_, W> {
    /// Follows its orders until there are no more.
    pub(super) fn run(self) {
        let served = catch_unwind(AssertUnwindSafe(|| {
            while let Ok(order) = self.orders.recv() {
                self.work_until_a_rest(order);
            }
        }));
        if let Err(panic) = served {
            let _ = self.reports.send(Err(panic));
        }
    }

    fn work_until_a_rest(&self, mut order: Order) {
        let seat = Seat::take(self.company);
        let mut worker = self.model.copy_in(&seat);
        let mut tools = self.work.tools(&worker);

        while let Order::Perform(job) = order {
            let start = Instant::now();
            let (output, aside) = seat.during(|| self.work.perform(job, &mut worker, &mut tools));
            let _ = self.reports.send(Ok(Finished { lane: self.number, job, time: start.elapsed(), output, aside }));
            order = self.orders.recv().unwrap_or(Order::Rest);
        }
    }
}

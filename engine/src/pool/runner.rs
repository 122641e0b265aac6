//! Keeps the lanes at work, does alone what they could not, and hands the results over in their order.

use super::job::{Done, Job, Work};
use super::lane::{Finished, Lane, Order};
use super::machine::{Room, lanes_for};
use super::pace::Pace;
use super::schedule::Schedule;
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::run::print_log::Printed;
use crate::worker::client::Worker;
use crate::worker::hindrance::{Hindrance, Load};
use crate::worker::seat::Company;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

/// As much as a main thread has, where the same work runs with one lane.
const STACK_OF_A_LANE: usize = 8 << 20;
/// Printed text beyond this does not wait for its result's turn.
const MOST_HELD_TEXT: usize = 64 << 20;

/// Takes the results, in the order of the jobs. An error ends the run.
type Deliver<'a, T, P> = &'a mut dyn FnMut(Done<T>, &mut dyn Progress<P>) -> Result<()>;

/// Does all the jobs, on as many copies of a worker as that allows.
pub(crate) fn work_through<W: Work, P>(
    worker: &mut Worker,
    jobs: &[Job],
    work: &W,
    progress: &mut dyn Progress<P>,
    deliver: Deliver<W::Output, P>,
) -> Result<()> {
    let mut run = Run {
        jobs,
        work,
        progress,
        deliver,
        next: 0,
        early: BTreeMap::new(),
        held_text: 0,
        hindrances: BTreeMap::new(),
        load: Load::default(),
    };
    worker.with_sources_read_once(|worker| {
        let lanes = lanes_for(worker).min(jobs.len());
        if lanes > 1 {
            worker.retire_all();
            run.together(worker, Room::for_copies_of(worker, lanes))?;
        }
        run.alone(worker)
    })
}

struct Run<'a, W: Work, P> {
    jobs: &'a [Job],
    work: &'a W,
    progress: &'a mut dyn Progress<P>,
    deliver: Deliver<'a, W::Output, P>,
    /// The first job that is not delivered.
    next: usize,
    /// The results of later ones.
    early: BTreeMap<usize, (W::Output, Printed)>,
    held_text: usize,
    hindrances: BTreeMap<usize, Hindrance>,
    load: Load,
}

impl<W: Work, P> Run<'_, W, P> {
    fn together(&mut self, model: &Worker, room: Room) -> Result<()> {
        let company = &Arc::<Company>::default();
        thread::scope(|scope| {
            let (reports, finished) = mpsc::channel();
            let mut inboxes = Vec::new();
            for number in 0..room.lanes {
                let (inbox, orders) = mpsc::channel();
                let lane =
                    Lane { number, work: self.work, model: model.copy(), company, orders, reports: reports.clone() };
                if thread::Builder::new().stack_size(STACK_OF_A_LANE).spawn_scoped(scope, || lane.run()).is_err() {
                    break;
                }
                inboxes.push(inbox);
            }

            let outcome = self.direct(Schedule::new(self.jobs, room), Pace::new(company), &inboxes, &finished);
            company.dismiss();
            self.load = Load { workers: inboxes.len(), has_only_cpus: company.has_only_cpus() };
            outcome
        })
    }

    fn direct(
        &mut self,
        mut schedule: Schedule,
        mut pace: Pace,
        inboxes: &[Sender<Order>],
        finished: &Receiver<thread::Result<Finished<W::Output>>>,
    ) -> Result<()> {
        let mut resting: BTreeSet<usize> = (0..inboxes.len()).collect();
        loop {
            while let Some(&lane) = resting.first()
                && pace.allows_another(inboxes.len() - resting.len())
                && let Some(job) = schedule.next(lane)
            {
                pace.note_start();
                resting.remove(&lane);
                self.start(job, &inboxes[lane]);
            }
            self.deliver_what_is_due()?;
            if resting.len() == inboxes.len() {
                return Ok(());
            }

            let patience = if resting.is_empty() { Duration::MAX } else { Pace::TICK };
            let Ok(finished) = finished.recv_timeout(patience) else { continue };
            let finished = finished.unwrap_or_else(|panic| resume_unwind(panic));
            let lane = finished.lane;
            self.take(finished, &mut schedule);
            match schedule.next(lane) {
                Some(job) => self.start(job, &inboxes[lane]),
                None => {
                    let _ = inboxes[lane].send(Order::Rest);
                    resting.insert(lane);
                }
            }
        }
    }

    fn start(&mut self, job: usize, inbox: &Sender<Order>) {
        self.progress.starting(&self.jobs[job].name);
        let _ = inbox.send(Order::Perform(job));
    }

    fn take(&mut self, finished: Finished<W::Output>, schedule: &mut Schedule) {
        let Finished { lane, job, time, output, aside } = finished;
        if let Some(hindrance) = aside.hindrance {
            log::debug!("{} is put off until it can run alone: {}", self.jobs[job].name, hindrance.failure);
            self.hindrances.insert(job, hindrance);
            schedule.give_up(lane);
            return;
        }
        if self.work.may_part_a_program() {
            schedule.note_time(lane, time);
        }

        let mut printed = aside.printed;
        if self.held_text + printed.text.len() > MOST_HELD_TEXT {
            std::mem::take(&mut printed).show();
        }
        self.held_text += printed.text.len();
        self.keep(job, output, printed);
    }

    /// Does whatever is not done yet, in its order.
    fn alone(&mut self, worker: &mut Worker) -> Result<()> {
        let mut tools = self.work.tools(worker);
        while let Some(job) = self.jobs.get(self.next) {
            self.progress.starting(&job.name);
            worker.longest_kernel = Duration::ZERO;
            let output = self.work.perform(self.next, worker, &mut tools);
            if let Some(hindrance) = self.hindrances.get_mut(&self.next) {
                hindrance.time_out.take_if(|time_out| self.load.explains(*time_out, worker.longest_kernel));
            }
            self.keep(self.next, output, Printed::default());
            self.deliver_what_is_due()?;
        }
        Ok(())
    }

    fn keep(&mut self, job: usize, output: W::Output, printed: Printed) {
        self.early.insert(job, (output, printed));
        self.progress.advanced(self.next + self.early.len());
    }

    fn deliver_what_is_due(&mut self) -> Result<()> {
        while let Some((output, printed)) = self.early.remove(&self.next) {
            printed.show();
            self.held_text -= printed.text.len();
            let hindrance = self.hindrances.remove(&self.next);
            (self.deliver)(Done { output, hindrance }, self.progress)?;
            self.next += 1;
        }
        Ok(())
    }
}

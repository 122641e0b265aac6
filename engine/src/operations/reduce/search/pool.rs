//! Keeps the lanes at work, each on a thread of its own.

use super::conductor::{Best, Conductor};
use super::jobs::Job;
use crate::basics::error::{Error, Result, WorkerError};
use crate::basics::progress::Progress;
use crate::operations::reduce::case::Case;
use crate::operations::reduce::lane::Lane;
use crate::operations::reduce::specimen::size_of;
use crate::results::reduction::Milestone;
use crate::run::parser::STACK;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::thread;

/// Gives the best exhibit, and whether the search has come to its end. The lanes' workers end it at their deadline.
pub(in crate::operations::reduce) fn search(
    lanes: Vec<Lane>,
    case: &Case,
    mut conductor: Conductor,
    progress: &mut dyn Progress<Milestone>,
) -> Result<(Best, bool)> {
    let outcome = thread::scope(|scope| {
        let (results, finished) = mpsc::channel();
        let mut free = Vec::new();
        let mut inboxes = Vec::new();
        for (index, mut lane) in lanes.into_iter().enumerate() {
            let (inbox, jobs) = mpsc::channel::<Job>();
            let results = results.clone();
            let work = move || {
                for job in jobs {
                    let _ = results.send((index, catch_unwind(AssertUnwindSafe(|| job.run(&mut lane, case)))));
                }
            };
            scope.spawn(move || stacker::grow(STACK, work));
            inboxes.push(inbox);
            free.insert(0, index);
        }

        let mut shown = size_of(&conductor.best_so_far().capture.dispatch);
        loop {
            while let Some(&index) = free.last()
                && let Some(job) = conductor.next_job()
            {
                free.pop();
                let _ = inboxes[index].send(job);
            }
            if free.len() == inboxes.len() {
                return Ok(());
            }

            let (index, done) = finished.recv().expect("a lane is at work");
            free.push(index);
            conductor.take(done.unwrap_or_else(|panic| resume_unwind(panic))?);

            let size = size_of(&conductor.best_so_far().capture.dispatch);
            progress.starting(&format!("{} candidates tried", conductor.candidates()));
            if size != shown {
                progress.finished(&Milestone::Left(size));
                shown = size;
            }
        }
    });

    match outcome {
        Ok(()) => Ok((conductor.into_best(), true)),
        Err(Error::Worker(WorkerError::BudgetSpent)) => Ok((conductor.into_best(), false)),
        Err(error) => Err(error),
    }
}

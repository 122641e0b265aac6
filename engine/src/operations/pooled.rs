//! Dispatches as jobs of the pool, and their results as a report.

use super::assignment::Assignment;
use crate::basics::error::{Result, WorkerError};
use crate::basics::progress::Progress;
use crate::pool::{Done, Job, Work, work_through};
use crate::results::dispatch::{DispatchResult, Findings};
use crate::worker::client::Worker;
use crate::worker::hindrance::Hindrance;
use clreplay_format::Hash;

/// What a kernel costs to build, in bytes of source, even if its program is tiny.
const LEAST_EFFORT: u64 = 4096;
/// A dispatch's memory may be held as it runs, as an earlier run has left it, and with another fill.
pub(super) const COPIES_OF_MEMORY: u64 = 3;
const HANGS_AT_TIMES: &str =
    "it hangs only at times: run again alone, it ended too quickly for the load of other dispatches to be the cause";

/// `todays_program` is the identity of any program that stands in for the captured one.
pub(super) fn job_for(assignment: &Assignment, todays_program: Option<Hash>) -> Job {
    let entry = assignment.entry;
    let outline = entry.outline();
    let source = assignment.source();
    let captured = outline.map(|outline| if source.files.is_empty() { outline.program } else { outline.options });
    let program = format!("{:?} {source:?} {:?}", todays_program.or(captured), assignment.device);

    Job {
        name: entry.path().display().to_string(),
        program: blake3::hash(program.as_bytes()),
        kernel: entry.kernel().unwrap_or_default().into(),
        effort: outline.map_or(0, |outline| outline.program_size).saturating_add(LEAST_EFFORT),
        memory: outline.map_or(0, |outline| outline.memory).saturating_mul(COPIES_OF_MEMORY),
    }
}

/// Does a job for each result, and has `conclude` make the results in their order.
pub(super) fn results_of<W: Work>(
    worker: &mut Worker,
    jobs: &[Job],
    work: &W,
    progress: &mut dyn Progress<DispatchResult>,
    mut conclude: impl FnMut(Done<W::Output>) -> Result<DispatchResult>,
) -> Result<Vec<DispatchResult>> {
    progress.planned(jobs.len());
    let mut results = Vec::new();
    work_through(worker, jobs, work, progress, &mut |done, progress| {
        let result = conclude(done)?;
        progress.finished(&result);
        results.push(result);
        Ok(())
    })?;
    Ok(results)
}

/// A pass must not hide that a first attempt has failed. A kernel may well hang only now and then.
pub(super) fn account_for(hindrance: Option<Hindrance>, findings: &mut Findings) {
    let Some(Hindrance { failure, time_out }) = hindrance.filter(|_| findings.verdict().passes()) else { return };
    match time_out {
        Some(limit) => {
            findings.error = Some(WorkerError::KernelTimedOut(limit).into());
            findings.notes.push(HANGS_AT_TIMES.into());
        }
        None => {
            findings.notes.push(format!("it ran again alone, after this failure beside other dispatches: {failure}"))
        }
    }
}

//! Checks each dispatch of a suite.

use super::checker::Checker;
use super::on_oclgrind::memory_to_simulate;
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::operations::assignment::Assignment;
use crate::operations::pooled::{account_for, job_for, results_of};
use crate::pool::{Done, Job, Work};
use crate::results::check::Check;
use crate::results::dispatch::{Context, DispatchResult, Findings};
use crate::results::report::Report;
use crate::rules::book::RuleBook;
use crate::rules::options::RuleOptions;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::worker::client::Worker;
use std::time::Instant;

/// What to check, and how. The default is what `clreplay check` does with no flag.
#[derive(Debug, Clone, Default)]
pub struct CheckOptions {
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    /// An index, `cpu`, `gpu`, or a part of a name. With none, each dispatch runs on its own device, or else the first.
    pub device: Option<String>,
    /// With none, all are run.
    pub checks: Vec<Check>,
    /// Fail on warnings too.
    pub strict: bool,
    pub rules: RuleOptions,
}

/// Looks for faults in the kernel of each dispatch of a suite. The recorded outputs play no part.
pub fn check(
    worker: &mut Worker,
    suite: &Suite,
    options: &CheckOptions,
    progress: &mut dyn Progress<DispatchResult>,
) -> Result<Report> {
    let (book, warnings) = RuleBook::open_reporting_for(&options.rules, suite, false, progress)?;
    let entries = suite.select(&options.kernels)?;

    let checking = Checking { entries, options, book: &book };
    let results = results_of(worker, &checking.jobs(), &checking, progress, |done| {
        let (context, findings) = Checking::conclude(done)?;
        Ok(DispatchResult::new(context, findings))
    })?;
    Ok(Report::new("check", options.strict, warnings, results))
}

/// The checks of some dispatches, as work for the pool.
pub(in crate::operations) struct Checking<'a> {
    pub entries: Vec<&'a Entry>,
    pub options: &'a CheckOptions,
    pub book: &'a RuleBook,
}

impl Checking<'_> {
    fn assignment(&self, job: usize) -> Assignment<'_> {
        Assignment { entry: self.entries[job], device: self.options.device.as_deref(), book: self.book }
    }

    pub(in crate::operations) fn jobs(&self) -> Vec<Job> {
        let mut jobs = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            let mut job = job_for(&self.assignment(index), None);
            job.memory =
                job.memory.saturating_add(memory_to_simulate(entry.outline().map_or(0, |outline| outline.memory)));
            jobs.push(job);
        }
        jobs
    }

    pub(in crate::operations) fn conclude(done: Done<Result<(Context, Findings)>>) -> Result<(Context, Findings)> {
        let (context, mut findings) = done.output?;
        account_for(done.hindrance, &mut findings);
        Ok((context, findings))
    }
}

impl Work for Checking<'_> {
    type Tools = Checker;
    type Output = Result<(Context, Findings)>;

    fn tools(&self, _: &Worker) -> Checker {
        Checker::new(&self.options.checks)
    }

    fn perform(&self, job: usize, worker: &mut Worker, checker: &mut Checker) -> Self::Output {
        check_one(worker, checker, &self.assignment(job))
    }
}

pub(in crate::operations) fn check_one(
    worker: &mut Worker,
    checker: &mut Checker,
    assignment: &Assignment,
) -> Result<(Context, Findings)> {
    log::debug!("checking {}", assignment.entry.path().display());
    let start = Instant::now();
    let sent = assignment.to_sent()?;
    let (context, findings) = assignment.perform(None, |variant| checker.check(worker, &sent, &variant));
    Ok((Context { seconds: start.elapsed().as_secs_f64(), ..context }, findings))
}

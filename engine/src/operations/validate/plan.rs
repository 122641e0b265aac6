//! The dispatches, devices and programs of a validation, and the way through them.

use super::options::ValidateOptions;
use super::shard::own_share;
use super::task::ValidateTask;
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::basics::warning::Warning;
use crate::compare::comparison::Reporting;
use crate::operations::assignment::Assignment;
use crate::operations::devices::devices;
use crate::operations::explain::{Explainer, Validation};
use crate::operations::pooled::{account_for, job_for, results_of};
use crate::operations::today::{Survey, warning_about};
use crate::pool::Work;
use crate::results::details::Details;
use crate::results::dispatch::{Context, DispatchResult, Findings};
use crate::rules::book::RuleBook;
use crate::run::variant::Variant;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::worker::client::Worker;
use std::time::Instant;

/// What a validation replays, where, and under which rules.
pub(in crate::operations) struct Plan<'a> {
    pub book: RuleBook,
    /// Those about the whole run.
    pub warnings: Vec<Warning>,
    pub(super) options: &'a ValidateOptions,
    /// Each with its place among those of all shards.
    pub(super) entries: Vec<(usize, &'a Entry)>,
    survey: Option<Survey>,
    selectors: Vec<Option<String>>,
}

/// One dispatch after its validation on one device.
pub(in crate::operations) struct Validated<'a> {
    pub entry: &'a Entry,
    pub context: Context,
    pub findings: Findings,
    /// How it ran, if it got as far as a device.
    pub ran: Option<Validation>,
}

impl<'a> Plan<'a> {
    pub(in crate::operations) fn make(
        worker: &mut Worker,
        suite: &'a Suite,
        options: &'a ValidateOptions,
        progress: &mut dyn Progress<DispatchResult>,
    ) -> Result<Self> {
        let has_todays_programs = options.today.is_some();
        let (book, mut warnings) = RuleBook::open_reporting_for(&options.rules, suite, has_todays_programs, progress)?;
        let entries = suite.select(&options.kernels)?;

        // All are paired, so that a shard changes no dispatch's partner.
        let mut survey = None;
        if let Some(today) = &options.today {
            let taken = Survey::take(today, suite, &entries, &options.kernels, &book, None)?;
            let mut about_today = taken.warnings().to_vec();
            about_today.extend(warning_about(&taken.additions(&book)));
            warnings.extend(book.report_unless_allowed(about_today, progress));
            survey = Some(taken);
        }

        let entries = own_share(entries, options.shard);
        Ok(Self { book, warnings, options, entries, survey, selectors: device_selectors(&options.devices, worker) })
    }

    /// Validates each dispatch on each device. `go_on` may do more with it in the same worker, and is told its place
    /// in the report. `conclude` then makes the results, in their order.
    pub(in crate::operations) fn follow<T: Send>(
        &self,
        worker: &mut Worker,
        progress: &mut dyn Progress<DispatchResult>,
        go_on: impl Fn(&mut Worker, usize, &mut Validated<'a>) -> T + Sync,
        mut conclude: impl FnMut(Validated<'a>, T) -> Result<DispatchResult>,
    ) -> Result<Vec<DispatchResult>> {
        let mut jobs = Vec::new();
        for job in 0..self.entries.len() * self.selectors.len() {
            let (index, _) = self.entry_of(job);
            jobs.push(job_for(
                &self.assignment(job),
                self.survey.as_ref().and_then(|survey| survey.program_for(index)),
            ));
        }

        let details = Details::new(jobs.iter().map(|job| job.kernel.as_str()));
        let work = Validating { plan: self, details: &details, go_on };
        let mut results = results_of(worker, &jobs, &work, progress, |done| {
            let (mut validated, more) = done.output?;
            account_for(done.hindrance, &mut validated.findings);
            conclude(validated, more)
        })?;
        details.give_back(&mut results);
        Ok(results)
    }

    /// The report has all the dispatches on one device, and then on the next.
    fn entry_of(&self, job: usize) -> (usize, &'a Entry) {
        self.entries[job % self.entries.len()]
    }

    fn assignment(&self, job: usize) -> Assignment<'_> {
        let device = self.selectors[job / self.entries.len()].as_deref();
        Assignment { entry: self.entry_of(job).1, device, book: &self.book }
    }

    fn validate_one(&self, worker: &mut Worker, job: usize, reporting: Reporting) -> Result<Validated<'a>> {
        let (index, entry) = self.entry_of(job);
        log::debug!("validating {}", entry.path().display());
        let options = self.options;
        let assignment = self.assignment(job);
        let partner = self.survey.as_ref().map(|survey| survey.partner(index));
        let start = Instant::now();
        let sent = assignment.to_sent()?;
        let runs = options.repeat.unwrap_or(1);

        let mut ran = None;
        let (context, findings) = assignment.perform(partner.as_ref(), |variant| {
            let has_other_work = partner.as_ref().is_some_and(|partner| partner.has_other_work);
            let guard = options.guard || entry.needs_guard() || has_other_work;
            let task = ValidateTask {
                assignment: sent,
                variant: Variant { guard, local: options.local.clone(), ..variant },
                reporting,
                runs,
                is_on_all_devices: options.devices.iter().any(|selector| means_all(selector)),
            };
            let answer = worker.perform(&task);
            let ValidateTask { assignment, variant, .. } = task;
            ran = answer.device.clone().map(|device| Validation {
                assignment,
                variant,
                device,
                runs,
                time: start.elapsed(),
            });
            answer
        });
        let seconds = start.elapsed().as_secs_f64();

        // Oclgrind falls silent after a number of errors in one process.
        if !findings.faults.is_empty() {
            worker.retire();
        }
        Ok(Validated { entry, context: Context { seconds, ..context }, findings, ran })
    }
}

struct Validating<'p, 'a, F> {
    plan: &'p Plan<'a>,
    details: &'p Details,
    go_on: F,
}

impl<'a, T: Send, F: Fn(&mut Worker, usize, &mut Validated<'a>) -> T + Sync> Work for Validating<'_, 'a, F> {
    type Tools = Option<Explainer>;
    type Output = Result<(Validated<'a>, T)>;

    fn tools(&self, worker: &Worker) -> Self::Tools {
        if self.plan.options.explain { Some(Explainer::beside(worker)) } else { None }
    }

    /// An explanation starts from what has mended the program's earlier dispatches.
    fn may_part_a_program(&self) -> bool {
        !self.plan.options.explain
    }

    fn perform(&self, job: usize, worker: &mut Worker, explainer: &mut Self::Tools) -> Self::Output {
        let mut reporting = self.plan.options.reporting;
        reporting.detail &= self.details.may_keep(job);
        let mut validated = self.plan.validate_one(worker, job, reporting)?;

        let findings = &mut validated.findings;
        let passes = findings.verdict().passes();
        self.details.take_from(job, passes, &mut findings.args);
        if let Some(explainer) = explainer.as_mut().filter(|_| !passes) {
            findings.cause = Some(explainer.explain(validated.ran.clone(), findings));
        }

        let more = (self.go_on)(worker, job, &mut validated);
        Ok((validated, more))
    }
}

/// One selector for each pass over the dispatches. None stands for the default device of each.
fn device_selectors(given: &[String], worker: &mut Worker) -> Vec<Option<String>> {
    if given.is_empty() {
        return vec![None];
    }
    let mut selectors = Vec::new();
    for selector in given.iter().flat_map(|selector| expand_all(selector, worker)).map(Some) {
        if !selectors.contains(&selector) {
            selectors.push(selector);
        }
    }
    selectors
}

fn means_all(selector: &str) -> bool {
    selector.eq_ignore_ascii_case("all")
}

fn expand_all(selector: &str, worker: &mut Worker) -> Vec<String> {
    if !means_all(selector) {
        return vec![selector.into()];
    }
    // If there is no device at all, each dispatch gets that error.
    let count = devices(worker).map_or(1, |devices| devices.len());
    (0..count).map(|index| index.to_string()).collect()
}

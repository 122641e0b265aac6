//! The dispatches, devices and programs of a validation, and the way through them.

use super::options::ValidateOptions;
use super::task::ValidateTask;
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::basics::warning::Warning;
use crate::operations::assignment::Assignment;
use crate::operations::devices::devices;
use crate::operations::explain::{Explainer, Validation};
use crate::operations::today::{Survey, warning_about};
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
    options: &'a ValidateOptions,
    /// Each with its place among those of all shards.
    entries: Vec<(usize, &'a Entry)>,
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

        let mut entries: Vec<_> = entries.into_iter().enumerate().collect();
        if let Some(shard) = options.shard {
            entries = entries.into_iter().skip(shard.number - 1).step_by(shard.count).collect();
        }
        Ok(Self { book, warnings, options, entries, survey, selectors: device_selectors(&options.devices, worker) })
    }

    /// Validates each dispatch on each device, and has `conclude` make its result.
    pub(in crate::operations) fn follow(
        &self,
        worker: &mut Worker,
        progress: &mut dyn Progress<DispatchResult>,
        mut conclude: impl FnMut(&mut Worker, Validated<'a>) -> Result<DispatchResult>,
    ) -> Result<Vec<DispatchResult>> {
        progress.planned(self.entries.len() * self.selectors.len());
        let mut explainer = if self.options.explain { Some(Explainer::beside(worker)) } else { None };
        let mut results = Vec::new();
        for selector in &self.selectors {
            for &(index, entry) in &self.entries {
                progress.starting(&entry.path().display().to_string());
                let mut validated = self.validate_one(worker, index, entry, selector.as_deref())?;
                if let Some(explainer) = &mut explainer
                    && !validated.findings.verdict().passes()
                {
                    validated.findings.cause = Some(explainer.explain(validated.ran.clone(), &validated.findings));
                }
                let result = conclude(worker, validated)?;
                progress.finished(&result);
                results.push(result);
            }
        }
        Ok(results)
    }

    fn validate_one(
        &self,
        worker: &mut Worker,
        index: usize,
        entry: &'a Entry,
        device: Option<&str>,
    ) -> Result<Validated<'a>> {
        log::debug!("validating {}", entry.path().display());
        let options = self.options;
        let assignment = Assignment { entry, device, book: &self.book };
        let partner = self.survey.as_ref().map(|survey| survey.partner(index));
        let start = Instant::now();
        let sent = assignment.to_sent()?;
        let runs = options.repeat.unwrap_or(1);

        let mut ran = None;
        let (context, findings) = assignment.perform(partner.as_ref(), |variant| {
            let needs_guard = entry.reproducer().is_some_and(|reproducer| reproducer.needs_guard);
            let guard = options.guard || needs_guard || partner.as_ref().is_some_and(|partner| partner.has_other_work);
            let task = ValidateTask {
                assignment: sent,
                variant: Variant { guard, local: options.local.clone(), ..variant },
                reporting: options.reporting,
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

//! Replays dispatches, and compares all their memory with what was recorded.

use super::assignment::{Assignment, SentAssignment};
use super::devices::devices;
use super::explain::{Explainer, Validation};
use super::today::{Survey, TodaysPrograms, warning_about};
use super::verify::{Subject, verify};
use crate::basics::error::Result;
use crate::basics::progress::Progress;
use crate::basics::warning::Warning;
use crate::compare::comparison::Reporting;
use crate::results::dispatch::{Context, DispatchResult, Findings};
use crate::results::report::Report;
use crate::rules::book::RuleBook;
use crate::rules::options::RuleOptions;
use crate::run::variant::Variant;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::worker::client::Worker;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_replay::default_device;
use serde::{Deserialize, Serialize};
use std::str::FromStr;
use std::time::Instant;

/// What to validate, and how. The default is what `clreplay validate` does with no flag.
#[derive(Debug, Clone, Default)]
pub struct ValidateOptions {
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    pub shard: Option<Shard>,
    /// The devices to run on: each an index, `cpu`, `gpu`, a part of a name, or `all`. With none, each dispatch runs
    /// on its own device, or else on the first.
    pub devices: Vec<String>,
    /// Replay today's programs in place of the captured ones.
    pub today: Option<TodaysPrograms>,
    /// Run each dispatch this often, and fail if the runs disagree.
    pub repeat: Option<u32>,
    /// Surround buffers with guard zones, and fail on writes into them.
    pub guard: bool,
    /// The local size in place of the captured one. An empty one leaves the choice to the driver.
    pub local: Option<Vec<u64>>,
    /// Find the cause of each failure, by experiment. That changes no verdict.
    pub explain: bool,
    /// Fail on warnings too.
    pub strict: bool,
    pub rules: RuleOptions,
    pub reporting: Reporting,
}

/// One of several equal parts of the dispatches, written `I/N`: every N-th, from the I-th.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    /// Counted from 1.
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        if let Some((number, count)) = text.split_once('/')
            && let (Ok(number), Ok(count)) = (number.parse(), count.parse())
            && (1..=count).contains(&number)
        {
            return Ok(Self { number, count });
        }
        Err("write I/N, with I from 1 to N")
    }
}

/// Replays each dispatch of a suite on each device, and compares all its memory with what was recorded.
///
/// A dispatch that cannot be replayed has that as its verdict. An error means that the options or a `clreplay.toml`
/// are at fault, or that today's programs cannot be had, and that nothing was replayed.
pub fn validate(
    worker: &mut Worker,
    suite: &Suite,
    options: &ValidateOptions,
    progress: &mut dyn Progress<DispatchResult>,
) -> Result<Report> {
    let mut results = Vec::new();
    let plan = Plan::make(worker, suite, options, progress)?;
    plan.follow(worker, progress, |_, Validated { context, findings, .. }| {
        let result = DispatchResult::new(context, findings);
        results.push(result.clone());
        Ok(result)
    })?;
    Ok(Report::new("validate", options.strict, plan.warnings, results))
}

/// What a validation replays, where, and under which rules.
pub(super) struct Plan<'a> {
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
pub(super) struct Validated<'a> {
    pub entry: &'a Entry,
    pub context: Context,
    pub findings: Findings,
    /// How it ran, if it got as far as a device.
    pub ran: Option<Validation>,
}

impl<'a> Plan<'a> {
    pub(super) fn make(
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
    pub(super) fn follow(
        &self,
        worker: &mut Worker,
        progress: &mut dyn Progress<DispatchResult>,
        mut conclude: impl FnMut(&mut Worker, Validated<'a>) -> Result<DispatchResult>,
    ) -> Result<()> {
        progress.planned(self.entries.len() * self.selectors.len());
        let mut explainer = if self.options.explain { Some(Explainer::beside(worker)) } else { None };
        for selector in &self.selectors {
            for &(index, entry) in &self.entries {
                progress.starting(&entry.path().display().to_string());
                let mut validated = self.validate_one(worker, index, entry, selector.as_deref())?;
                if let Some(explainer) = &mut explainer
                    && !validated.findings.verdict().passes()
                {
                    validated.findings.cause = Some(explainer.explain(validated.ran.clone(), &validated.findings));
                }
                progress.finished(&conclude(worker, validated)?);
            }
        }
        Ok(())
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
            let guard = options.guard || partner.as_ref().is_some_and(|partner| partner.has_other_work);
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

#[derive(Serialize, Deserialize)]
pub(super) struct ValidateTask {
    assignment: SentAssignment,
    variant: Variant,
    reporting: Reporting,
    runs: u32,
    /// Whether the user counts on the capture's own device being among those that run.
    is_on_all_devices: bool,
}

impl Task for ValidateTask {
    const NAME: &str = "validate";
    type Output = Findings;

    fn perform(self, devices: &mut Devices) -> Result<Findings> {
        let capture = self.assignment.entry.open()?;
        let captured = &capture.dispatch.device;
        let lacks_own_device =
            self.is_on_all_devices && !captured.name.is_empty() && !default_device(&devices.all()?, captured).1;
        let device = devices.open(self.assignment.device.as_deref(), captured)?;

        let subject = Subject { device, stored: &capture, rules: &self.assignment.rules, reporting: self.reporting };
        let mut findings = verify(subject, &mut device.prepare(&capture, &self.variant)?, self.runs)?;
        if lacks_own_device {
            findings.warnings.push(Warning::OwnDeviceMissing { captured: captured.name.clone() });
        }
        Ok(findings)
    }
}

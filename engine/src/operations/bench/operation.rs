//! The loop over the dispatches, and what it returns.

use super::baseline::Baseline;
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::status::Status;
use crate::basics::warning::{Warning, texts_and_names};
use crate::operations::assignment::Assignment;
use crate::operations::measure::{MeasureTask, Measured, RunCounts};
use crate::operations::times::Times;
use crate::results::dispatch::{Context, DispatchResult, Findings};
use crate::rules::book::RuleBook;
use crate::rules::options::RuleOptions;
use crate::rules::source::SourceRule;
use crate::rules::unmatched::check_without_in;
use crate::run::variant::{Variant, check_local_size};
use crate::suite::find::Suite;
use crate::worker::client::{Answer, Worker};
use serde::Serialize;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, Clone)]
pub struct BenchOptions {
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    pub device: Option<String>,
    /// How to check the outputs. A source here makes a variant, which is timed in turn with the original.
    pub rules: RuleOptions,
    /// A local size for the variant. An empty one is the driver's choice.
    pub local: Option<Vec<u64>>,
    /// The runs to time. The default is 10 to 200, as many as fit into a second.
    pub runs: Option<u32>,
    /// The runs before those.
    pub warmup: u32,
    /// A file with the JSON of an earlier [`Benchmark`]. A dispatch that has become slower than there fails.
    pub baseline: Option<PathBuf>,
    /// The slowdown that the baseline allows beyond the noise, in percent.
    pub max_slowdown: f64,
}

impl Default for BenchOptions {
    fn default() -> Self {
        Self {
            kernels: Vec::new(),
            device: None,
            rules: RuleOptions::default(),
            local: None,
            runs: None,
            warmup: 2,
            baseline: None,
            max_slowdown: 10.0,
        }
    }
}

impl BenchOptions {
    fn check(&self) -> Result<()> {
        if self.runs == Some(0) {
            return Err(Error::Usage("a benchmark needs at least one run".into()));
        }
        if !self.max_slowdown.is_finite() {
            return Err(Error::Usage(format!("a slowdown of {}% is no limit", self.max_slowdown)));
        }
        self.rules.source.check_files()
    }
}

/// What [`bench()`] measured. It serializes to the JSON that the command prints.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Benchmark {
    pub version: u32,
    /// The warnings that belong to no dispatch.
    #[serde(flatten, serialize_with = "texts_and_names")]
    pub warnings: Vec<Warning>,
    pub dispatches: Vec<TimedDispatch>,
}

impl Benchmark {
    pub fn status(&self) -> Status {
        Status::worst(self.dispatches.iter().map(TimedDispatch::status))
    }
}

/// The original of one dispatch, with its variant if there is one.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct TimedDispatch {
    #[serde(flatten)]
    pub original: CheckedTimes,
    pub variant: Option<CheckedTimes>,
    /// How much faster the variant is. None for one that is wrong.
    pub speedup: Option<f64>,
    /// The earlier times that it was held against.
    pub baseline: Option<Times>,
    pub too_slow: bool,
}

impl TimedDispatch {
    /// The times that a baseline is held against: today's kernel is the variant, if there is one.
    pub fn gated_times(&self) -> Option<Times> {
        self.variant.as_ref().unwrap_or(&self.original).times
    }

    pub fn status(&self) -> Status {
        let checked = std::iter::once(&self.original).chain(&self.variant);
        let of_outputs = Status::worst(checked.map(|checked| checked.result.status(false)));
        if self.too_slow { of_outputs.max(Status::Different) } else { of_outputs }
    }
}

/// A kernel's times, and whether its outputs were right.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct CheckedTimes {
    #[serde(flatten)]
    pub result: DispatchResult,
    #[serde(flatten)]
    pub times: Option<Times>,
}

/// Times each dispatch with the device's own clock, and checks its outputs before and after.
pub fn bench(
    worker: &mut Worker,
    suite: &Suite,
    options: &BenchOptions,
    progress: &mut dyn Progress<TimedDispatch>,
) -> Result<Benchmark> {
    options.check()?;
    let for_original = RuleOptions { source: SourceRule::default(), ..options.rules.clone() };
    let (book, warnings) = RuleBook::open_reporting(&for_original, suite, progress)?;
    check_without_in(&options.rules.source, &suite.entries)?;
    let baseline = options.baseline.as_deref().map(Baseline::read).transpose()?;
    let entries = suite.select(&options.kernels)?;
    progress.planned(entries.len());

    let mut dispatches = Vec::new();
    for entry in entries {
        progress.starting(&entry.path().display().to_string());
        if let Some(local) = &options.local
            && let Ok(dispatch) = entry.manifest()
        {
            check_local_size(&dispatch.launch.work, local)?;
        }
        let assignment = Assignment { entry, device: options.device.as_deref(), book: &book };
        let timed = conclude(measure(worker, &assignment, options)?, baseline.as_ref(), options.max_slowdown);
        progress.finished(&timed);
        dispatches.push(timed);
    }
    Ok(Benchmark { version: 1, warnings, dispatches })
}

/// The original, and then the variant if the options make one.
fn variants(configured: SourceRule, options: &BenchOptions) -> Vec<Variant> {
    let change = options.rules.source.clone().absolute();
    // A source in the options is set against the captured one, and any other change against today's.
    let original = if change.files.is_empty() { configured.clone() } else { SourceRule::default() };

    let mut variants = vec![Variant::from(original)];
    if !change.is_empty() || options.local.is_some() {
        variants.push(Variant { source: change.or(&configured), local: options.local.clone(), ..Variant::default() });
    }
    variants
}

/// What came of one of [`variants`].
struct TimedVariant {
    context: Context,
    findings: Findings,
    times: Option<Times>,
}

impl TimedVariant {
    fn into_result(self) -> CheckedTimes {
        CheckedTimes { result: DispatchResult::new(self.context, self.findings), times: self.times }
    }
}

fn measure(worker: &mut Worker, assignment: &Assignment, options: &BenchOptions) -> Result<Vec<TimedVariant>> {
    let counts = RunCounts {
        warmup: options.warmup,
        least_runs: options.runs.unwrap_or(10),
        most_runs: options.runs.unwrap_or(200),
        enough: Duration::from_secs(1),
    };
    let variants = variants(assignment.source(), options);
    let task = MeasureTask { assignment: assignment.to_sent()?, variants, counts, time_wrong: true };

    let mut outcomes = Vec::new();
    for (answer, variant) in answer_for_each(worker, &task).into_iter().zip(&task.variants) {
        let times = answer.outcome.as_ref().ok().and_then(|measured| measured.times);
        let (context, findings) = assignment.conclude(&variant.source, answer.map(|measured| measured.findings));
        outcomes.push(TimedVariant { context, findings, times });
    }
    Ok(outcomes)
}

/// Performs a task, and lays a failure at the door of one variant. If the original fails, it alone is answered.
fn answer_for_each(worker: &mut Worker, task: &MeasureTask) -> Vec<Answer<Measured>> {
    let Answer { device, outcome } = worker.perform(task);
    let error = match outcome {
        Ok(all) => return all.into_iter().map(|one| Answer { device: device.clone(), outcome: Ok(one) }).collect(),
        Err(error) => error,
    };
    let failure = Answer { device, outcome: Err(error) };
    if task.variants.len() == 1 {
        return vec![failure];
    }

    // If the original runs alone, the variant is to blame.
    let alone = MeasureTask { variants: task.variants[..1].into(), ..task.clone() };
    let original = worker.perform(&alone).map(|mut all| all.remove(0));
    if original.outcome.is_ok() { vec![original, failure] } else { vec![original] }
}

fn conclude(mut outcomes: Vec<TimedVariant>, baseline: Option<&Baseline>, max_slowdown: f64) -> TimedDispatch {
    let mut original = outcomes.remove(0);
    let variant = outcomes.pop();
    let todays_times = variant.as_ref().unwrap_or(&original).times;

    let mut earlier_times = None;
    let mut too_slow = false;
    if let (Some(baseline), Some(today)) = (baseline, todays_times) {
        match baseline.times_of(&original.context) {
            Ok(earlier) => {
                too_slow = today.is_slower_than(&earlier, max_slowdown);
                earlier_times = Some(earlier);
            }
            Err(error) => original.findings.error = Some(error),
        }
    }

    TimedDispatch {
        speedup: variant.as_ref().and_then(|variant| speedup(variant, &original)),
        original: original.into_result(),
        variant: variant.map(TimedVariant::into_result),
        baseline: earlier_times,
        too_slow,
    }
}

fn speedup(variant: &TimedVariant, original: &TimedVariant) -> Option<f64> {
    if !variant.findings.verdict().passes() {
        return None;
    }
    Some(variant.times?.speedup_over(&original.times?))
}

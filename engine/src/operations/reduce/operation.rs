//! Finds a failing dispatch, shrinks it, and writes what is left.

use super::lane::Lane;
use super::opening::{Opened, Opener};
use super::outcome;
use super::search::{Conductor, search};
use super::specimen::size_of;
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::warning::Warning;
use crate::basics::wording::count;
use crate::operations::check::find_oclgrind;
use crate::operations::devices::devices;
use crate::operations::validate::{Plan, ValidateOptions, Validated};
use crate::os;
use crate::pool::lanes_for;
use crate::results::dispatch::DispatchResult;
use crate::results::reduction::{Ending, Milestone, Reduction};
use crate::results::report::Report;
use crate::run::device::DriverInfo;
use crate::run::oclgrind::RACES_VARIABLE;
use crate::run::parser::STACK;
use crate::suite::find::Suite;
use crate::suite::output_folder::Staging;
use crate::worker::client::Worker;
use clreplay_format::folder_name;
use clreplay_replay::select;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A side that takes more than this share of the budget for one run is no reference.
const RUNS_IN_A_BUDGET: u32 = 10;
const LEAST_PATIENCE: Duration = Duration::from_secs(10);
/// The memory that the lanes may take together, and how often each holds a dispatch's.
const MEMORY: (u64, u64) = (4 << 30, 8);

/// What to reduce, and how.
#[derive(Debug, Clone)]
pub struct ReduceOptions {
    /// The validation that a dispatch must fail.
    pub validation: ValidateOptions,
    /// The folder to write in. The reproducer gets a subfolder.
    pub output: PathBuf,
    /// The device whose outputs are right. The failing one itself stands for its other optimization.
    pub reference: Option<String>,
    pub budget: Duration,
    /// Have Ctrl-C end the search, and not the process. That takes a handler for the signal, which stays.
    pub catches_interrupts: bool,
}

impl ReduceOptions {
    /// What `clreplay reduce -o` does with no other flag, but for Ctrl-C.
    pub fn new(output: impl Into<PathBuf>) -> Self {
        Self {
            validation: ValidateOptions::default(),
            output: output.into(),
            reference: None,
            budget: Duration::from_secs(300),
            catches_interrupts: false,
        }
    }
}

/// Shrinks the first dispatch of a suite that fails, and writes a small capture that fails in the same way.
pub fn reduce(
    worker: &mut Worker,
    suite: &Suite,
    options: &ReduceOptions,
    progress: &mut dyn Progress<Milestone>,
) -> Result<Reduction> {
    stacker::grow(STACK, || reduce_on_a_deep_stack(worker, suite, options, progress))
}

fn reduce_on_a_deep_stack(
    worker: &mut Worker,
    suite: &Suite,
    options: &ReduceOptions,
    progress: &mut dyn Progress<Milestone>,
) -> Result<Reduction> {
    let start = Instant::now();
    let (validation, validated) = validate(worker, suite, &options.validation, progress)?;

    let mut twin = worker.quiet_twin(find_oclgrind().ok());
    // Audits look for races, and that would only slow a reference down.
    twin.set_variable(RACES_VARIABLE, "0");
    let mut lane = Lane::new(twin);
    let Some((index, Opened { case, first, mut notes })) =
        open_first(&mut lane, &validated, options, &validation, progress)?
    else {
        return Err(Error::NothingToReduce { path: suite.name() });
    };
    let others = validated[index + 1..].iter().filter(|other| !other.findings.verdict().passes()).count();
    if others > 0 {
        notes.push(format!(
            "the validation has {} after this one; name another by its folder",
            count(others, "failure")
        ));
    }

    let before = size_of(&first.capture.dispatch);
    let program = &first.capture.dispatch.program;
    let reference = case.reference.as_ref().map(|side| side.name(program));
    let stop = Arc::new(AtomicBool::new(false));
    if options.catches_interrupts {
        os::catch_interrupts(&stop).map_err(|error| Error::Usage(format!("cannot catch Ctrl-C: {error}")))?;
    }
    progress.finished(&Milestone::Opened { failure: case.kind(), fails_on: case.failing.name(program), reference });
    progress.finished(&Milestone::Left(before));

    let deadline = start + options.budget;
    lane.worker.limits.deadline = Some(deadline);
    lane.worker.stop = Some(Arc::clone(&stop));
    let mut lanes: Vec<_> = (1..lane_count(worker, before.bytes)).map(|_| lane.copy()).collect();
    lanes.insert(0, lane);

    let searched = search(lanes, &case, Conductor::new(&case, first, deadline), progress);
    // From here on, Ctrl-C ends the process again.
    let was_interrupted = stop.swap(true, Ordering::Relaxed);
    let (best, is_finished) = searched?;

    let reproducer = outcome::reproducer(&case, &best);
    let path = outcome::write(&reproducer, &options.output)?;
    notes.extend(outcome::notes(&case, &best));
    let context = &validated[index].context;
    Ok(Reduction {
        version: 1,
        original: context.path.clone(),
        path: path.display().to_string(),
        kernel: reproducer.dispatch.launch.kernel.clone(),
        failure: case.kind(),
        fails_on: DriverInfo::of(&case.failing.device.record),
        reference: case.reference.as_ref().map(|side| side.name(&reproducer.dispatch.program)),
        symptoms: best.exhibit.symptoms.clone(),
        before,
        after: size_of(&reproducer.dispatch),
        ending: ending(is_finished, was_interrupted),
        seconds: start.elapsed().as_secs_f64(),
        candidates: best.candidates,
        strict: options.validation.strict,
        warnings: [validation.warnings.clone(), context.allowed_and_others(outcome::warnings(&case, &best)).1].concat(),
        rejected: best.rejected,
        notes,
        validation,
    })
}

fn validate<'a>(
    worker: &mut Worker,
    suite: &'a Suite,
    options: &'a ValidateOptions,
    progress: &mut dyn Progress<Milestone>,
) -> Result<(Report, Vec<Validated<'a>>)> {
    let mut relay = Relay(progress);
    let plan = Plan::make(worker, suite, options, &mut relay)?;
    let mut validated = Vec::new();
    let results = plan.follow(
        worker,
        &mut relay,
        |_, _, _| (),
        |one, ()| {
            let result = DispatchResult::new(one.context.clone(), one.findings.clone());
            validated.push(one);
            Ok(result)
        },
    )?;
    Ok((Report::new("validate", options.strict, plan.warnings, results), validated))
}

/// Passes on what a validation is at. Its warnings come with the result.
struct Relay<'a>(&'a mut dyn Progress<Milestone>);

impl Progress<DispatchResult> for Relay<'_> {
    fn starting(&mut self, what: &str) {
        self.0.starting(what);
    }

    fn warning(&mut self, warning: &Warning) {
        self.0.warning(warning);
    }
}

/// The case of the first dispatch that fails, with its index.
fn open_first(
    lane: &mut Lane,
    validated: &[Validated],
    options: &ReduceOptions,
    report: &Report,
    progress: &mut dyn Progress<Milestone>,
) -> Result<Option<(usize, Opened)>> {
    let devices = devices(&mut lane.worker)?;
    let named = options.reference.as_deref().map(|selector| select(&devices, selector)).transpose()?;
    let patience = LEAST_PATIENCE.max(options.budget / RUNS_IN_A_BUDGET);
    let mut opener = Opener { lane, devices: &devices, named: named.map(|devices| devices[0]), patience };

    // One that fails its validation comes before one that only differs from a named reference.
    let mut order: Vec<_> = (0..validated.len()).collect();
    order.sort_by_key(|&index| validated[index].findings.verdict().passes());
    for index in order {
        progress.starting("looking for a reference");
        let Some(opened) = opener.open(&validated[index])? else { continue };

        let dispatch = &opened.first.capture.dispatch;
        let name = folder_name(&dispatch.origin.process, dispatch.origin.dispatch, &dispatch.launch.kernel);
        Staging::under(&options.output)?.check_free(&name)?;
        progress.finished(&Milestone::Validated(Box::new(report.dispatches[index].clone())));
        return Ok(Some((index, opened)));
    }
    Ok(None)
}

fn lane_count(worker: &Worker, bytes: u64) -> usize {
    let lanes = lanes_for(worker);
    let fitting = MEMORY.0 / (MEMORY.1 * bytes).max(1);
    if worker.jobs.is_some() { lanes } else { lanes.min(fitting as usize) }
}

fn ending(is_finished: bool, was_interrupted: bool) -> Ending {
    if is_finished {
        return Ending::Finished;
    }
    if was_interrupted { Ending::Interrupted } else { Ending::BudgetSpent }
}

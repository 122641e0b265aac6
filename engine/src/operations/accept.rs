//! Makes a replay's outputs, and the source that made them, a capture's new baseline.

use super::assignment::{Assignment, SentAssignment};
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::status::Status;
use crate::basics::warning::Warning;
use crate::results::dispatch::{Context, Findings};
use crate::rules::book::RuleBook;
use crate::rules::options::{ConfigChoice, RuleOptions};
use crate::rules::source::SourceRule;
use crate::run::prepared::Prepared;
use crate::run::variant::Variant;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use crate::worker::client::Worker;
use crate::worker::devices::Devices;
use crate::worker::server::uninterrupted;
use crate::worker::task::Task;
use clreplay_format::{Capture, Compiler, Data, DeviceRecord, Dispatch, Hash, replace_capture};
use clreplay_replay::Replay;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default)]
pub struct AcceptOptions {
    /// Names or globs of the kernels to take. With none, all are taken.
    pub kernels: Vec<String>,
    pub device: Option<String>,
    pub source: SourceRule,
    pub config: ConfigChoice,
}

/// What [`accept`] did to a suite.
#[derive(Debug)]
#[non_exhaustive]
pub struct Accepted {
    /// The warnings that belong to no dispatch.
    pub warnings: Vec<Warning>,
    pub dispatches: Vec<AcceptResult>,
}

impl Accepted {
    pub fn status(&self) -> Status {
        Status::worst(self.dispatches.iter().map(|result| match &result.outcome {
            AcceptOutcome::Failed(error) => error.status(),
            AcceptOutcome::Replaced | AcceptOutcome::Unchanged => Status::Success,
        }))
    }
}

/// What [`accept`] did to one capture.
#[derive(Debug)]
#[non_exhaustive]
pub struct AcceptResult {
    pub context: Context,
    pub outcome: AcceptOutcome,
    pub warnings: Vec<Warning>,
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub enum AcceptOutcome {
    /// The capture has new outputs, a new program or a new device.
    Replaced,
    /// There was nothing to change.
    Unchanged,
    /// The capture is as it was.
    Failed(Error),
}

/// Replays each capture, and keeps the outputs, the source that made them, and the device as its new baseline. Each
/// capture changes in one step.
pub fn accept(
    worker: &mut Worker,
    suite: &Suite,
    options: &AcceptOptions,
    progress: &mut dyn Progress<AcceptResult>,
) -> Result<Accepted> {
    let rules =
        RuleOptions { source: options.source.clone(), config: options.config.clone(), ..RuleOptions::default() };
    let (book, warnings) = RuleBook::open_reporting(&rules, suite, progress)?;
    let entries = suite.select(&options.kernels)?;
    if entries.iter().copied().any(Entry::is_in_memory) {
        return Err(Error::Usage("a dispatch in memory has no baseline to replace; save it first".into()));
    }
    progress.planned(entries.len());

    let mut dispatches = Vec::new();
    for entry in entries {
        progress.starting(&entry.path().display().to_string());
        let result = accept_one(worker, &Assignment { entry, device: options.device.as_deref(), book: &book })?;
        progress.finished(&result);
        dispatches.push(result);
    }
    Ok(Accepted { warnings, dispatches })
}

fn accept_one(worker: &mut Worker, assignment: &Assignment) -> Result<AcceptResult> {
    let task = AcceptTask { assignment: assignment.to_sent()?, variant: assignment.source().into() };
    let answer = worker.perform(&task);
    let replaced = answer.outcome.as_ref().is_ok_and(|change| change.replaced);

    let (context, findings) = assignment.conclude(&task.variant.source, answer.map(|change| change.findings));
    let outcome = match findings.error {
        Some(error) => AcceptOutcome::Failed(error),
        None if replaced => AcceptOutcome::Replaced,
        None => AcceptOutcome::Unchanged,
    };
    Ok(AcceptResult { context, outcome, warnings: findings.warnings, notes: findings.notes })
}

#[derive(Serialize, Deserialize)]
pub(super) struct AcceptTask {
    assignment: SentAssignment,
    variant: Variant,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Change {
    replaced: bool,
    findings: Findings,
}

impl Task for AcceptTask {
    const NAME: &str = "accept";
    type Output = Change;

    fn perform(self, devices: &mut Devices) -> Result<Change> {
        let old = self.assignment.entry.open()?;
        if old.intel_layout {
            let cause = "is in Intel's layout, which is never written to\nconvert it first: clreplay import";
            return Err(Error::file(&old.folder, cause));
        }
        let device = devices.open(self.assignment.device.as_deref(), &old.dispatch.device)?;
        device.replayer.reader().verify_all(&old)?;

        let mut prepared = device.prepare(&old, &self.variant)?;
        let mut findings = Findings::before_running(&prepared);
        if run_for_hashes(&mut prepared)? != run_for_hashes(&mut prepared)? {
            findings.warnings.push(Warning::UnstableBaseline);
        }

        let replay = prepared.replay();
        let mut new = new_baseline(replay, &device.replayer.device().record);
        if is_same_setting(&old, &new) && replay.differing_allocations().is_ok_and(|differing| differing.is_empty()) {
            return Ok(Change { replaced: false, findings });
        }

        // The recorded answers may be another compiler's, or about another program.
        new.compiler = Compiler::default();
        new.compiler = device.comparer.types.reflection(&new).compiler().clone();
        uninterrupted(|| replace(&old, new, replay))?;
        Ok(Change { replaced: true, findings })
    }
}

fn run_for_hashes(prepared: &mut Prepared) -> Result<Vec<Hash>> {
    Ok(prepared.run()?.memory.iter().flat_map(|memory| memory.hashes()).copied().collect())
}

/// The dispatch as it ran, still with the old outputs.
fn new_baseline(replay: &Replay, device: &DeviceRecord) -> Dispatch {
    let mut new = replay.capture().dispatch.clone();
    for (arg, param) in new.launch.args.iter_mut().zip(replay.params()) {
        if let Some(param) = param {
            arg.describe(param);
        }
    }
    new.device = device.clone();
    new.original = None;
    new.outputs_recorded = true;
    new.origin.accepted = true;
    new
}

fn is_same_setting(old: &Capture, new: &Dispatch) -> bool {
    old.edited.is_empty()
        && !old.is_partly_replaced()
        && new.device == old.dispatch.device
        && new.program.identity() == old.dispatch.program.identity()
}

fn replace(old: &Capture, mut new: Dispatch, replay: &Replay) -> Result<()> {
    log::debug!("replacing {}", old.folder.display());
    replace_capture(old, |writer| {
        for (index, allocation) in new.launch.allocations.iter_mut().enumerate() {
            allocation.after = Some(Data::Chunks(writer.store(replay.memory(index))?));
        }
        Ok(new)
    })
}

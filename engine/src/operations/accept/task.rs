//! Makes a replay's outputs, and the source that made them, a capture's new baseline.

use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::compare::comparison::Reporting;
use crate::operations::assignment::SentAssignment;
use crate::operations::verify::{Subject, verify};
use crate::results::dispatch::Findings;
use crate::run::prepared::Prepared;
use crate::run::variant::Variant;
use crate::worker::devices::Devices;
use crate::worker::server::uninterrupted;
use crate::worker::task::Task;
use clreplay_format::{Capture, Data, DeviceRecord, Dispatch, Hash, ProgramFile, replace_capture};
use clreplay_replay::Replay;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct AcceptTask {
    pub(super) assignment: SentAssignment,
    pub(super) variant: Variant,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Change {
    pub(super) replaced: bool,
    pub(super) findings: Findings,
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
        findings.program_changed = Some(has_other_program(&old, prepared.dispatch()));
        let is_steady = run_for_hashes(&mut prepared)? == run_for_hashes(&mut prepared)?;
        if !is_steady && !self.assignment.rules.is_nondeterministic() {
            findings.warnings.push(Warning::UnstableBaseline);
        }

        let mut new = new_baseline(prepared.replay(), &device.replayer.device().record);
        let subject = Subject { device, stored: &old, rules: &self.assignment.rules, reporting: Reporting::default() };
        if is_same_setting(&old, &new) && has_the_old_outputs(subject, &mut prepared)? {
            return Ok(Change { replaced: false, findings });
        }

        new.accepted_edits = edits_that_stay(&old, &new);
        device.comparer.types.renew_compiler(&mut new);
        uninterrupted(|| replace(&old, new, prepared.replay()))?;
        Ok(Change { replaced: true, findings })
    }
}

fn run_for_hashes(prepared: &mut Prepared) -> Result<Vec<Hash>> {
    let outputs = prepared.run()?;
    if !outputs.overruns.is_empty() {
        return Err(Error::WritesOutOfBounds);
    }
    Ok(outputs.memory.iter().flat_map(|memory| memory.hashes()).copied().collect())
}

/// Leaves `prepared` as after a plain run.
fn has_the_old_outputs(subject: Subject, prepared: &mut Prepared) -> Result<bool> {
    // New bytes at each `accept` would be no better than the old ones.
    if subject.rules.is_nondeterministic() {
        if verify(subject, prepared, 1).is_ok_and(|findings| findings.verdict().passes()) {
            return Ok(true);
        }
        run_for_hashes(prepared)?;
    }
    Ok(prepared.replay().differing_allocations().is_ok_and(|differing| differing.is_empty()))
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
    new.reproducer = None;
    new.outputs_recorded = true;
    new.origin.accepted = true;
    new
}

/// The hashes of the new program's files that the user has written in the capture, now or before an earlier `accept`.
fn edits_that_stay(old: &Capture, new: &Dispatch) -> Vec<String> {
    let is_edited =
        |file: &&ProgramFile| old.edited.contains(&file.path) || old.dispatch.accepted_edits.contains(&file.blake3);
    let edits = old.dispatch.program.files().into_iter().filter(is_edited).map(|file| file.blake3.clone());
    edits.filter(|hash| new.program.files().iter().any(|file| file.blake3 == *hash)).collect()
}

fn has_other_program(old: &Capture, new: &Dispatch) -> bool {
    !old.edited.is_empty() || !new.program.builds_as(&old.dispatch.program)
}

fn is_same_setting(old: &Capture, new: &Dispatch) -> bool {
    let [old_bindings, new_bindings] = [&old.dispatch, new].map(|side| side.launch.args.iter().map(|arg| &arg.binding));
    !has_other_program(old, new)
        && !old.is_partly_replaced()
        && new.device == old.dispatch.device
        && new.launch.work == old.dispatch.launch.work
        && old_bindings.eq(new_bindings)
}

fn replace(old: &Capture, mut new: Dispatch, replay: &Replay) -> Result<()> {
    log::debug!("replacing {}", old.folder.display());
    replace_capture(old, |writer| {
        for (index, allocation) in new.launch.allocations.iter_mut().enumerate() {
            let mut chunks = Vec::new();
            replay.stream(index, 0..allocation.size as usize, |window| -> Result<()> {
                chunks.extend(writer.store(window)?);
                Ok(())
            })?;
            allocation.after = Some(Data::Chunks(chunks));
        }
        Ok(new)
    })
}

//! What reducing asks of a worker.

use crate::basics::error::{Error, Result};
use crate::operations::assignment::SentAssignment;
use crate::operations::complaints::failure_in;
use crate::operations::rounding::Rounding;
use crate::run::oclgrind::{is_oclgrind, take_complaints};
use crate::run::outputs::Outputs;
use crate::run::unwritten::Unwritten;
use crate::run::variant::Variant;
use crate::suite::packed::{Blob, PackedCapture, without_data};
use crate::worker::devices::{Devices, ReadyDevice};
use crate::worker::task::Task;
use clreplay_format::{Arg, Capture, Dispatch, Side};
use clreplay_instrument::{Error as ClangError, Macros, Strictness, expand, lint, macros_of};
use clreplay_replay::Overrun;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A dispatch without its memory, for a device.
#[derive(Serialize, Deserialize)]
pub(super) struct SentProgram {
    capture: PackedCapture,
    device: usize,
}

impl SentProgram {
    pub(super) fn new(dispatch: &Dispatch, device: usize) -> Result<Self> {
        Ok(Self { capture: PackedCapture::new(without_data(dispatch))?, device })
    }

    fn open(self, devices: &mut Devices) -> Result<(Dispatch, &ReadyDevice)> {
        let dispatch = self.capture.unpack().dispatch;
        let device = devices.open(Some(&self.device.to_string()), &dispatch.device)?;
        Ok((dispatch, device))
    }
}

/// Gives a dispatch with its variant applied, and with the arguments and the groups that it runs with.
#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct LaunchTask {
    pub(super) assignment: SentAssignment,
    pub(super) variant: Variant,
}

impl Task for LaunchTask {
    const NAME: &str = "apply a variant";
    type Output = PackedCapture;

    fn perform(self, devices: &mut Devices) -> Result<PackedCapture> {
        let (stored, device, _) = self.assignment.open(devices)?;
        PackedCapture::new(Capture::new(&stored.folder, device.prepare(&stored, &self.variant)?.as_launched()))
    }
}

/// Only builds, so that a failure is known to be the build's.
#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct BuildTask(pub(super) SentProgram);

impl Task for BuildTask {
    const NAME: &str = "build";
    type Output = ();

    fn perform(self, devices: &mut Devices) -> Result<()> {
        let (dispatch, device) = self.0.open(devices)?;
        device.replayer.params(&dispatch.program, &dispatch.launch.kernel)?;
        Ok(())
    }
}

/// Runs a dispatch, and gives what it has changed.
#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct RecordTask {
    pub(super) assignment: SentAssignment,
    pub(super) guard: bool,
}

#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct Recorded {
    /// For each allocation: its bytes, unless they are still the input.
    pub(super) changed: Vec<Option<Blob>>,
    /// With the types that the driver reports.
    pub(super) args: Vec<Arg>,
    pub(super) overruns: Vec<Overrun>,
}

impl Task for RecordTask {
    const NAME: &str = "record";
    type Output = Recorded;

    fn perform(self, devices: &mut Devices) -> Result<Recorded> {
        let (capture, device, _) = self.assignment.open(devices)?;
        let guarded = Variant { guard: true, ..Variant::default() };
        let mut prepared =
            if self.guard { device.prepare(&capture, &guarded)? } else { device.prepare_own(capture.clone())? };
        let outputs = prepared.run_quietly(&Unwritten::default())?;
        if is_oclgrind(&device.replayer.device().record)
            && let Some(failure) = failure_in(&take_complaints().unwrap_or_default())
        {
            return Err(Error::Device(failure));
        }
        let inputs = Outputs::stored(&capture, Side::Before, device.replayer.reader(), Arc::clone(&outputs.dispatch))?;

        let mut changed = Vec::new();
        for (before, after) in inputs.memory.iter().zip(&outputs.memory) {
            let is_same = before.hashes() == after.hashes();
            changed.push(if is_same { None } else { Some(Blob(Arc::new(after.read_all()?.into_owned()))) });
        }
        Ok(Recorded { changed, args: outputs.dispatch.launch.args.clone(), overruns: outputs.overruns })
    }
}

/// Says whether some outputs pass for a dispatch's recorded ones. Its rules should be `auto`.
#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct NoiseTask {
    pub(super) assignment: SentAssignment,
    /// The same dispatch, with those outputs.
    pub(super) actual: PackedCapture,
}

impl Task for NoiseTask {
    const NAME: &str = "hold against the noise";
    type Output = bool;

    fn perform(self, devices: &mut Devices) -> Result<bool> {
        let (capture, device, rules) = self.assignment.open(devices)?;
        let other = self.actual.unpack();
        let reader = device.replayer.reader();
        let expected = Outputs::recorded(&capture, reader)?;
        let actual = Outputs::recorded(&other, reader)?.described_as(&expected);
        Rounding { device, stored: &capture, rules: &rules, other_device: None }.passes(&expected, &actual)
    }
}

/// Gives the device's macros that a program asks about. None if it cannot tell.
#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct MacrosTask(pub(super) SentProgram);

impl Task for MacrosTask {
    const NAME: &str = "macros";
    type Output = Option<Macros>;

    fn perform(self, devices: &mut Devices) -> Result<Self::Output> {
        let (dispatch, device) = self.0.open(devices)?;
        match device.parser.with_target(|target| macros_of(&dispatch.program, target)) {
            Err(error @ (ClangError::NoClang | ClangError::CannotRunClang { .. })) => {
                Err(Error::Device(error.to_string()))
            }
            outcome => Ok(outcome.ok()),
        }
    }
}

/// Gives the text of each unit under some macros. None if clang rejects one.
#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct ExpandTask {
    pub(super) program: SentProgram,
    pub(super) macros: Macros,
}

impl Task for ExpandTask {
    const NAME: &str = "expand";
    type Output = Option<Vec<String>>;

    fn perform(self, devices: &mut Devices) -> Result<Self::Output> {
        let (dispatch, device) = self.program.open(devices)?;
        Ok(device.parser.with_target(|target| expand(&dispatch.program, &self.macros, target)).ok())
    }
}

/// Says whether clang takes each of some texts, under a program's options.
#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct LintTask {
    pub(super) program: SentProgram,
    pub(super) texts: Vec<String>,
    pub(super) strictness: Strictness,
}

impl Task for LintTask {
    const NAME: &str = "lint";
    type Output = bool;

    fn perform(self, devices: &mut Devices) -> Result<bool> {
        let (dispatch, device) = self.program.open(devices)?;
        let options = &dispatch.program.options;
        let is_taken =
            |text: &String| device.parser.with_target(|target| lint(text, options, self.strictness, target)).is_ok();
        Ok(self.texts.iter().all(is_taken))
    }
}

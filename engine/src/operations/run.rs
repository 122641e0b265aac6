//! Runs one dispatch in a worker, and hands its outputs to the caller.

use super::assignment::{SentAssignment, explain};
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::rules::criteria::Rules;
use crate::run::device::DeviceChoice;
use crate::run::memory::Memory;
use crate::run::outputs::Outputs;
use crate::run::variant::Variant;
use crate::suite::entry::Entry;
use crate::suite::packed::{Blob, PackedCapture, without_data};
use crate::worker::client::Worker;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_replay::Overrun;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Duration;

/// One run of a dispatch.
#[non_exhaustive]
pub struct Ran {
    pub outputs: Outputs<'static>,
    pub device: DeviceChoice,
    pub warnings: Vec<Warning>,
    /// How the run departed from the capture.
    pub notes: Vec<String>,
}

/// Runs a variant of a dispatch on its recorded inputs, and copies all its memory to the caller.
///
/// `device` is an index, `cpu`, `gpu` or a part of a name. The default is the capture's own device, or else the first.
pub fn run(worker: &mut Worker, entry: &Entry, variant: &Variant, device: Option<&str>) -> Result<Ran> {
    variant.source.check_files()?;
    let task = RunTask {
        assignment: SentAssignment {
            entry: entry.to_sent()?,
            device: device.map(String::from),
            rules: Rules::default(),
        },
        variant: Variant { source: variant.source.clone().absolute(), ..variant.clone() },
    };
    let answer = worker.perform(&task);
    let sent = answer.outcome.map_err(|error| explain(error, entry, answer.device.as_ref()))?;
    let device = answer.device.expect("a worker names its device before it runs a kernel");

    let outputs = Outputs {
        dispatch: Arc::new(sent.description.unpack().dispatch),
        made_by: None,
        memory: sent.memory.into_iter().map(|Blob(bytes)| Memory::owned(Arc::unwrap_or_clone(bytes))).collect(),
        overruns: sent.overruns,
        time: sent.time,
    };
    let mut warnings = sent.warnings;
    warnings.extend(device.warning());
    Ok(Ran { outputs, device, warnings, notes: sent.notes })
}

#[derive(Serialize, Deserialize)]
pub(super) struct RunTask {
    assignment: SentAssignment,
    variant: Variant,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SentOutputs {
    /// The dispatch as it ran, without its data.
    description: PackedCapture,
    memory: Vec<Blob>,
    overruns: Vec<Overrun>,
    time: Option<Duration>,
    warnings: Vec<Warning>,
    notes: Vec<String>,
}

impl Task for RunTask {
    const NAME: &str = "run";
    type Output = SentOutputs;

    fn perform(self, devices: &mut Devices) -> Result<SentOutputs> {
        let (capture, device, _) = self.assignment.open(devices)?;
        let mut prepared = device.prepare(&capture, &self.variant)?;
        let warnings = prepared.warnings.clone();
        let notes = prepared.notes.clone();
        let outputs = prepared.run()?;

        let mut memory = Vec::new();
        for allocation in &outputs.memory {
            memory.push(Blob(Arc::new(allocation.read_all()?.into_owned())));
        }
        let description = PackedCapture::new(without_data(&outputs.dispatch))?;
        Ok(SentOutputs { description, memory, overruns: outputs.overruns, time: outputs.time, warnings, notes })
    }
}

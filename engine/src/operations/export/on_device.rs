//! What the C export learns by running a dispatch: its rounding noise, and how it fares on a device.

use crate::basics::error::Result;
use crate::compare::comparison::Reporting;
use crate::compare::measurement::RegionNoise;
use crate::operations::assignment::SentAssignment;
use crate::operations::devices::devices;
use crate::operations::rounding::Rounding;
use crate::operations::validate::ValidateTask;
use crate::results::arg::ArgResult;
use crate::results::dispatch::Findings;
use crate::rules::criteria::Rules;
use crate::run::outputs::Outputs;
use crate::run::variant::Variant;
use crate::worker::client::Worker;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_format::{DeviceRecord, Reproducer};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Gives the noise of each region by its id, and the rules with the types that it was measured by.
#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct NoiseTableTask(pub(super) SentAssignment);

impl Task for NoiseTableTask {
    const NAME: &str = "tabulate the noise";
    type Output = (BTreeMap<String, RegionNoise>, Rules);

    fn perform(self, devices: &mut Devices) -> Result<Self::Output> {
        let (stored, device, rules) = self.0.open(devices)?;
        // The program may run anywhere.
        let rounding =
            Rounding { device, stored: &stored, rules: &rules, other_device: Some(&DeviceRecord::default()) };
        let captured = rounding.captured()?;
        rounding.tabulate(&Outputs::recorded(&captured, device.replayer.reader())?)
    }
}

/// Validates a dispatch. An error means that it has reached no device.
pub(super) fn try_out(worker: &mut Worker, assignment: SentAssignment) -> Result<Reproducer> {
    let task = ValidateTask {
        assignment,
        variant: Variant::default(),
        reporting: Reporting::default(),
        runs: 1,
        is_on_all_devices: false,
    };
    let answer = worker.perform(&task);
    let Some(choice) = answer.device else { return Err(answer.outcome.expect_err("a validation names its device")) };

    let findings = Findings::or_error(answer.outcome);
    let failing = findings.args.iter().filter(|arg| !arg.verdict.passes());
    let mut symptoms: Vec<_> = failing.flat_map(ArgResult::symptoms).collect();
    symptoms.extend(findings.faults.into_iter().map(|fault| fault.message));
    if let Some(error) = findings.error {
        symptoms.extend(error.to_string().lines().map(String::from));
    }
    let fails_on = devices(worker)?.swap_remove(choice.index).record;
    Ok(Reproducer { fails_on, reference: None, symptoms, doubts: Vec::new(), needs_guard: false })
}

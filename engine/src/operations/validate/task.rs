//! Validates one dispatch, in the worker.

use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::compare::comparison::Reporting;
use crate::operations::assignment::SentAssignment;
use crate::operations::verify::{Subject, verify};
use crate::results::dispatch::Findings;
use crate::run::variant::Variant;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_replay::default_device;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct ValidateTask {
    pub assignment: SentAssignment,
    pub variant: Variant,
    pub reporting: Reporting,
    pub runs: u32,
    /// Whether the user counts on the capture's own device being among those that run.
    pub is_on_all_devices: bool,
}

impl Task for ValidateTask {
    const NAME: &str = "validate";
    type Output = Findings;

    fn perform(self, devices: &mut Devices) -> Result<Findings> {
        let capture = self.assignment.entry.open()?;
        let captured = &capture.dispatch.device;
        let lacks_own_device =
            self.is_on_all_devices && !captured.name.is_empty() && !default_device(&devices.all()?, captured).1;
        let device = devices.open_for(self.assignment.device.as_deref(), &capture.dispatch)?;

        let subject = Subject { device, stored: &capture, rules: &self.assignment.rules, reporting: self.reporting };
        let mut findings = verify(subject, &mut device.prepare(&capture, &self.variant)?, self.runs)?;
        if lacks_own_device {
            findings.warnings.push(Warning::OwnDeviceMissing { captured: captured.name.clone() });
        }
        Ok(findings)
    }
}

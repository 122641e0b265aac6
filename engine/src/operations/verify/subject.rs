//! What is being verified.

use crate::basics::error::Result;
use crate::compare::comparison::{Comparison, Reporting};
use crate::operations::rounding::Rounding;
use crate::rules::criteria::Rules;
use crate::run::outputs::Outputs;
use crate::worker::devices::ReadyDevice;
use clreplay_format::Capture;

/// A capture, with the device and the rules to verify its variants by.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub device: &'a ReadyDevice,
    pub stored: &'a Capture,
    pub rules: &'a Rules,
    pub reporting: Reporting,
}

impl Subject<'_> {
    /// Compares with the recorded outputs.
    pub(super) fn compare(&self, expected: &Outputs, actual: &Outputs) -> Result<Comparison> {
        Rounding { device: self.device, stored: self.stored, rules: self.rules, other_device: None }.compare(
            expected,
            actual,
            self.reporting,
        )
    }

    /// Why what a capture does not record cannot be taken to be the same here, if that is so.
    pub(super) fn other_driver(&self) -> Option<String> {
        let captured = &self.stored.dispatch.device;
        let here = &self.device.replayer.device().record;
        if captured.name.is_empty() || (captured.name == here.name && captured.driver == here.driver) {
            return None;
        }
        Some(format!(
            "a capture does not record it, and this one was made on \"{}\", driver {}",
            captured.name, captured.driver
        ))
    }
}

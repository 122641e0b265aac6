//! Tries mutants on one dispatch.

use super::counting::as_error;
use super::launched::Launched;
use super::line_directives;
use super::referee::Referee;
use super::rig::Rig;
use crate::basics::error::Result;
use crate::operations::assignment::SentAssignment;
use crate::operations::rounding::Rounding;
use crate::results::coverage::Catch;
use crate::run::variant::Variant;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_instrument::{Parsed, plant_mutants};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct MutantsTask {
    pub(super) assignment: SentAssignment,
    pub(super) variant: Variant,
    /// By their numbers in the chart. All tasks for one chart have the same, and so share one build.
    pub(super) planted: BTreeSet<usize>,
    pub(super) tried: Vec<usize>,
}

impl Task for MutantsTask {
    const NAME: &str = "mutants";
    /// For each that was tried: how the dispatch fails with it, if it does.
    type Output = Vec<Option<Catch>>;

    fn perform(self, devices: &mut Devices) -> Result<Self::Output> {
        let (stored, device, rules) = self.assignment.open(devices)?;
        let launched = Launched::new(device, &stored, &self.variant)?;
        let dispatch = &launched.capture.dispatch;

        let kernels: Vec<_> = dispatch.launches().map(|launch| launch.kernel.as_str()).collect();
        let pass = |parsed: &Parsed| plant_mutants(parsed, &kernels, &self.planted);
        let instrument = || device.parser.with_parsed(&line_directives::marked(dispatch), pass);
        let mutated = device.mutated.get_or_make(dispatch, &self.planted, instrument).map_err(as_error)?;

        let rounding = Rounding { device, stored: &stored, rules: &rules, other_device: None };
        let mut rig = Rig::new(device, &launched, &mutated)?;
        let referee = Referee::new(&mut rig, rounding, &launched, self.variant.guard)?;

        let mut catches = Vec::new();
        for &mutant in &self.tried {
            catches.push(referee.judge(&mut rig, mutant)?);
        }
        // A result that wanders would have been taken for the mutants' doing.
        referee.check_steadiness(&mut rig)?;
        Ok(catches)
    }
}

//! Asks a device whether rounding explains how a dispatch of two runs differs.

use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::compare::comparison::Reporting;
use crate::compare::pairing::with_regions_of;
use crate::operations::assignment::SentAssignment;
use crate::operations::rounding::Rounding;
use crate::results::arg::ArgResult;
use crate::results::dispatch::Findings;
use crate::results::verdict::Verdict;
use crate::rules::criteria::Criteria;
use crate::run::outputs::Outputs;
use crate::run::unwritten::Unwritten;
use crate::run::variant::Variant;
use crate::suite::entry::SentEntry;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_format::{Data, Region, Side};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::sync::Arc;

const ON_OTHER_INPUTS: &str = "earlier rounding has changed its inputs, so it is held against what the first run's \
                               program makes of the second run's inputs";

/// The versions of buffers, by their hashes, that noise alone has explained. Where they are inputs, they need not agree.
#[derive(Default)]
pub(super) struct Explained(HashSet<(String, String)>);

impl Explained {
    /// Takes in an output that was held against the noise. What another rule lets pass may be no rounding.
    pub(super) fn add(&mut self, output: &ArgResult, criteria: &Criteria) {
        let has_other_rule = criteria.allowance.has_fixed_part() || criteria.is_unordered();
        if output.verdict == Verdict::WithinTolerance && !has_other_rule {
            self.0.insert((output.expected_hash.clone(), output.actual_hash.clone()));
        }
    }

    pub(super) fn contains(&self, input: &ArgResult) -> bool {
        self.0.contains(&(input.expected_hash.clone(), input.actual_hash.clone()))
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::operations) struct RoundingTask {
    /// The dispatch whose outputs are expected, and whose program gives the noise.
    pub(super) assignment: SentAssignment,
    pub(super) partner: SentEntry,
    /// The ids of the inputs that differ only by earlier rounding.
    pub(super) rounded_inputs: Vec<String>,
    pub(super) reporting: Reporting,
}

impl Task for RoundingTask {
    const NAME: &str = "rounding";
    type Output = Findings;

    fn perform(self, devices: &mut Devices) -> Result<Findings> {
        let (stored, device, rules) = self.assignment.open(devices)?;
        let partner = self.partner.open()?;
        let rounding =
            Rounding { device, stored: &stored, rules: &rules, other_device: Some(&partner.dispatch.device) };
        let captured = rounding.captured()?;

        let reader = device.replayer.reader();
        let dispatch = Arc::new(captured.dispatch.clone());
        let ours = |side| Outputs::stored(&captured, side, reader, Arc::clone(&dispatch));
        let theirs = |side| Outputs::stored(&partner, side, reader, Arc::new(partner.dispatch.clone()));
        let is_rounded = |region: &Region| self.rounded_inputs.contains(&region.id);

        let mut notes = Vec::new();
        let mut expected = ours(Side::After)?;
        let mut on_their_inputs = captured.clone();
        if !self.rounded_inputs.is_empty() {
            let their_inputs = with_regions_of(&ours(Side::Before)?, &theirs(Side::Before)?, is_rounded)?;
            for (allocation, memory) in on_their_inputs.dispatch.launch.allocations.iter_mut().zip(&their_inputs.memory)
            {
                allocation.before = Data::Bytes(Arc::new(memory.read_all()?.into_owned()));
            }
            let mut prepared = device.prepare(&on_their_inputs, &Variant::default())?;
            expected = prepared.run_quietly(&Unwritten::default())?.copy_like(&expected)?.described_as(&expected);
            notes.push(ON_OTHER_INPUTS.into());
        }

        let rounding = Rounding { stored: &on_their_inputs, ..rounding };
        let actual = with_regions_of(&expected, &theirs(Side::After)?, |_| true)?;
        let mut comparison = rounding.compare(&expected, &actual, self.reporting)?;
        // Each run has recorded its own program.
        comparison.warnings.retain(|warning| *warning != Warning::UnpinnedProgram);
        notes.extend(comparison.notes);
        notes.push(format!("\"{}\" ran the program", device.replayer.device().record.name));
        Ok(Findings { args: comparison.args, warnings: comparison.warnings, notes, ..Findings::default() })
    }
}

/// Puts what the device has found in place of the plain comparison of the two runs.
pub(super) fn take_over(findings: &mut Findings, measured: Findings) {
    for mut arg in measured.args {
        let Some(plain) = findings.args.iter_mut().find(|plain| plain.name == arg.name) else { continue };
        // The two programs may give it other types, and then it must be equal.
        if plain.verdict.passes() || (plain.type_name.is_none() && arg.type_name.is_some() && arg.differing > 0) {
            continue;
        }
        arg.verdict = arg.verdict.max(Verdict::WithinTolerance);
        arg.expected_hash = std::mem::take(&mut plain.expected_hash);
        arg.actual_hash = std::mem::take(&mut plain.actual_hash);
        *plain = arg;
    }

    findings.notes.extend(measured.notes);
    for warning in measured.warnings {
        if !findings.warnings.contains(&warning) {
            findings.warnings.push(warning);
        }
    }
}

//! Asks a device whether rounding explains how a dispatch of two runs differs.

use crate::basics::error::Result;
use crate::compare::comparison::Reporting;
use crate::compare::pairing::in_terms_of;
use crate::operations::assignment::SentAssignment;
use crate::operations::rounding::Rounding;
use crate::results::arg::ArgResult;
use crate::results::dispatch::Findings;
use crate::results::verdict::Verdict;
use crate::run::outputs::Outputs;
use crate::run::unwritten::Unwritten;
use crate::run::variant::Variant;
use crate::suite::entry::SentEntry;
use crate::worker::devices::Devices;
use crate::worker::task::Task;
use clreplay_format::{Data, Side};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::sync::Arc;

const ON_OTHER_INPUTS: &str = "earlier rounding has changed its inputs, so it is held against what the first run's \
                               program makes of the second run's inputs";

/// The versions of buffers, by their hashes, that have passed as outputs. Where they are inputs, they need not agree.
#[derive(Default)]
pub(super) struct Explained(HashSet<(String, String)>);

impl Explained {
    pub(super) fn add(&mut self, outputs: &[ArgResult]) {
        let passed = outputs.iter().filter(|arg| arg.verdict == Verdict::WithinTolerance);
        self.0.extend(passed.map(|arg| (arg.expected_hash.clone(), arg.actual_hash.clone())));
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
    pub(super) reporting: Reporting,
}

impl Task for RoundingTask {
    const NAME: &str = "rounding";
    type Output = Findings;

    fn perform(self, devices: &mut Devices) -> Result<Findings> {
        let (stored, device, rules) = self.assignment.open(devices)?;
        let captured = Rounding { device, stored: &stored, rules: &rules }.captured()?;
        let partner = self.partner.open()?;

        let reader = device.replayer.reader();
        let dispatch = Arc::new(captured.dispatch.clone());
        let ours = |side| Outputs::stored(&captured, side, reader, Arc::clone(&dispatch));
        let theirs = |side| {
            let recorded = Outputs::stored(&partner, side, reader, Arc::new(partner.dispatch.clone()))?;
            in_terms_of(&ours(side)?, &recorded)
        };

        let mut notes = Vec::new();
        let mut expected = ours(Side::After)?;
        let mut on_their_inputs = captured.clone();
        let their_inputs = theirs(Side::Before)?;
        if !their_inputs.has_same_memory(&ours(Side::Before)?) {
            for (allocation, memory) in on_their_inputs.dispatch.launch.allocations.iter_mut().zip(&their_inputs.memory)
            {
                allocation.before = Data::Bytes(Arc::new(memory.read_all()?.into_owned()));
            }
            let mut prepared = device.prepare(&on_their_inputs, &Variant::default())?;
            expected = prepared.run_quietly(&Unwritten::default())?.copy_like(&expected)?.described_as(&expected);
            notes.push(ON_OTHER_INPUTS.into());
        }

        let rounding = Rounding { device, stored: &on_their_inputs, rules: &rules };
        let comparison = rounding.compare(&expected, &theirs(Side::After)?, self.reporting)?;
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

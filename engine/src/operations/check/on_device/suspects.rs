//! Finds the memory without a value that the outputs depend on, by running with other bytes in it.

use super::rig::{Bench, Rig};
use crate::basics::error::Result;
use crate::compare::comparison::Reporting;
use crate::run::outputs::Outputs;
use crate::run::unwritten::{Observed, Unwritten};
use clreplay_instrument::Watched;
use std::collections::BTreeSet;

type Fill = [u8; 8];

/// As a float the first is a NaN, and as an integer -1. The second is large and positive as either.
const FILLS: [Fill; 2] = [[0xff; 8], [0x4b; 8]];
const MOST_CULPRITS: usize = 4;
/// How often a culprit must show again, each time after a run that does not.
const CONFIRMATIONS: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Suspect {
    /// A variable or local memory, by its number in the watched program.
    Object(usize),
    /// The parts of an allocation that nobody wrote.
    Allocation(usize),
}

/// Memory that changes the result, and how.
pub(super) struct Culprit {
    /// More than one only if none does it alone.
    pub suspects: Vec<Suspect>,
    pub effect: String,
}

pub(super) struct Trial<'a, 'r> {
    pub bench: Bench<'a>,
    pub rig: &'a mut Rig<'r>,
    pub inputs: &'a Outputs<'a>,
    /// Those of a run in which all without a value was zero, or as it was captured.
    pub outputs: &'a Outputs<'a>,
    /// The outputs that change from run to run, and so tell nothing.
    pub unsteady: BTreeSet<String>,
}

pub(super) fn suspects(bench: Bench, watched: Option<&Watched>) -> Vec<Suspect> {
    let objects = watched.iter().flat_map(|watched| watched.objects.iter().enumerate());
    let filled = objects.filter(|(_, object)| object.is_filled).map(|(number, _)| Suspect::Object(number));
    let unwritten = Unwritten::of(&bench.capture.dispatch).allocations();
    filled.chain(unwritten.into_iter().map(Suspect::Allocation)).collect()
}

impl Trial<'_, '_> {
    pub(super) fn culprits(&mut self, suspects: &[Suspect]) -> Result<Vec<Culprit>> {
        // Buffers get a fill of their own, so they need no second run.
        let has_objects = suspects.iter().any(|suspect| matches!(suspect, Suspect::Object(_)));
        let mut fills = vec![FILLS[0]];
        if let Some(watched) = self.rig.watched.filter(|_| has_objects) {
            fills.push(FILLS[1]);
            fills.extend(watched.telling_fills.iter().filter(|fill| !FILLS.contains(fill)));
        }

        let mut culprits = Vec::new();
        for fill in fills {
            let is_known = |suspect: &Suspect| culprits.iter().any(|known: &Culprit| known.suspects.contains(suspect));
            let open: Vec<_> = suspects.iter().copied().filter(|suspect| !is_known(suspect)).collect();
            if self.effect(&open, fill)?.is_some() {
                self.find_unsteady()?;
                self.isolate(&open, fill, &mut culprits)?;
            }
        }
        Ok(culprits)
    }

    /// Returns whether these suspects have an effect.
    fn isolate(&mut self, suspects: &[Suspect], fill: Fill, culprits: &mut Vec<Culprit>) -> Result<bool> {
        if suspects.is_empty() || culprits.len() >= MOST_CULPRITS {
            return Ok(false);
        }
        let Some(effect) = self.effect(suspects, fill)? else { return Ok(false) };

        if suspects.len() > 1 {
            let (left, right) = suspects.split_at(suspects.len() / 2);
            let is_left = self.isolate(left, fill, culprits)?;
            let is_right = self.isolate(right, fill, culprits)?;
            if is_left || is_right {
                return Ok(true);
            }
        }
        for _ in 0..CONFIRMATIONS {
            self.find_unsteady()?;
            if self.effect(suspects, fill)?.is_none() {
                return Ok(false);
            }
        }
        culprits.push(Culprit { suspects: suspects.into(), effect });
        Ok(true)
    }

    fn find_unsteady(&mut self) -> Result<()> {
        let changed = self.changed_by(&[], Fill::default())?;
        self.unsteady.extend(changed);
        Ok(())
    }

    /// What happens when the suspects get a fill, if anything. It may well serve as an index or a count.
    fn effect(&mut self, suspects: &[Suspect], fill: Fill) -> Result<Option<String>> {
        let parent = &self.bench.device.parent;
        match parent.venture(format!("the fill {fill:?} in {suspects:?}"), || self.changed_by(suspects, fill))? {
            Ok(changed) => {
                let first = changed.into_iter().find(|name| !self.unsteady.contains(name));
                Ok(first.map(|name| format!("`{name}` depends on it")))
            }
            Err(cause) => Ok(Some(format!("with other bytes there, {cause}"))),
        }
    }

    /// The names of the outputs that differ when the suspects get a fill.
    fn changed_by(&mut self, suspects: &[Suspect], fill: Fill) -> Result<Vec<String>> {
        let (objects, allocations) = apart(suspects);
        let unwritten = Unwritten::of(&self.bench.capture.dispatch).only(&allocations);
        let log = self.rig.log_index();
        let alter = |allocation, bytes: &mut [u8]| {
            if allocation != log {
                return unwritten.fill(allocation, bytes);
            }
            objects.iter().for_each(|&object| Watched::set_fill(bytes, object, fill));
            true
        };

        let (on_fill, _) = self.rig.run(&alter)?;
        let observed = Observed { inputs: self.inputs, outputs: self.outputs, on_fill: &on_fill };
        let (restored, _) = unwritten.restore_untouched(observed)?;
        if restored.has_same_memory(self.outputs) {
            return Ok(Vec::new());
        }

        // Padding, and what the rules leave out, may hold anything.
        let exact = self.bench.rules.without_tolerance();
        let comparison =
            self.bench.device.comparer.compare_memory(self.outputs, &restored, &exact, Reporting::default())?;
        Ok(comparison.args.into_iter().filter(|arg| !arg.verdict.passes()).map(|arg| arg.name).collect())
    }
}

/// The objects and the allocations among some suspects.
pub(super) fn apart(suspects: &[Suspect]) -> (Vec<usize>, Vec<usize>) {
    let (mut objects, mut allocations) = (Vec::new(), Vec::new());
    for suspect in suspects {
        match *suspect {
            Suspect::Object(object) => objects.push(object),
            Suspect::Allocation(allocation) => allocations.push(allocation),
        }
    }
    (objects, allocations)
}

//! A kernel's rounding noise, as far as it has been measured.

use super::comparer::Comparer;
use super::spans::SpanPair;
use crate::basics::error::Result;
use crate::rules::criteria::Rules;
use crate::run::memory::Memory;
use crate::run::outputs::Outputs;
use clreplay_compare::{Envelope, Noise, relative_change};
use clreplay_instrument::Traits;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

/// The share of their size by which the order of atomic sums may change an argument's numbers. More is a race.
const ORDER_OF_ATOMICS: f64 = 1.0 / 4096.0;
/// Noise is too wide if it excuses an error of this share of their size in [`MANY`] of an argument's numbers.
const GROSS_ERROR: f64 = 0.05;
const MANY: f64 = 1.0 / 3.0;

/// Regions go by their ids.
#[derive(Default)]
pub(crate) struct Measurement {
    pub traits: Traits,
    /// The memory after the run without noise. None stands for an allocation that it left as it was.
    quiet: Vec<Option<Memory<'static>>>,
    envelopes: HashMap<String, Arc<Envelope>>,
    /// The regions that change from run to run with one seed. That is not rounding, so nothing in them is excused.
    unsteady: HashSet<String>,
    /// The seeds that were tried, apart from the quiet one.
    pub runs: u32,
    /// How long the run without noise took.
    pub quiet_time: Duration,
    /// Why some of the seeds gave no outputs.
    pub failures: Vec<String>,
}

/// Compares outputs under some rules.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub comparer: &'a Comparer,
    pub rules: &'a Rules,
}

impl Measurement {
    /// That of a kernel in which nothing rounds, which needs no run.
    pub(crate) fn without_runs(traits: Traits) -> Self {
        Self { traits, ..Self::default() }
    }

    pub(crate) fn starting_with(traits: Traits, quiet: &Outputs, inputs: &Outputs) -> Result<Self> {
        let mut kept = Vec::new();
        for (after, before) in quiet.memory.iter().zip(&inputs.memory) {
            let has_changed = after.hashes() != before.hashes();
            kept.push(if has_changed { Some(Memory::owned(after.read_all()?.into_owned())) } else { None });
        }
        Ok(Self { traits, quiet: kept, quiet_time: quiet.time().unwrap_or_default(), ..Self::default() })
    }

    pub(crate) fn quiet<'a>(&'a self, inputs: &'a Outputs) -> Outputs<'a> {
        quiet_outputs(&self.quiet, inputs)
    }

    /// Takes in a run with noise.
    pub(crate) fn widen(&mut self, judge: Judge, inputs: &Outputs, noisy: &Outputs) -> Result<()> {
        let quiet = quiet_outputs(&self.quiet, inputs);
        judge.comparer.each_differing(&quiet, noisy, judge.rules, |id, pair, quiet, noisy| {
            Arc::make_mut(self.envelopes.entry(id.into()).or_default()).widen(quiet, noisy, &pair.layout);
        })
    }

    /// Takes in two runs with one seed.
    pub(crate) fn check_steadiness(&mut self, judge: Judge, first: &Outputs, second: &Outputs) -> Result<()> {
        judge.comparer.each_differing(first, second, judge.rules, |id, pair, first, second| {
            let allowed = if self.traits.has_atomics { ORDER_OF_ATOMICS } else { 0.0 };
            if relative_change(first, second, &pair.layout) > allowed {
                self.unsteady.insert(id.into());
            }
        })
    }

    pub(crate) fn is_unsteady(&self, id: &str) -> bool {
        self.unsteady.contains(id)
    }

    /// What excuses differences in a region, if its rules ask for that.
    pub(super) fn noise_for(&self, id: &str, pair: &SpanPair) -> Option<Noise> {
        let allowance = pair.criteria.allowance;
        if !pair.asks_for_noise() || self.is_unsteady(id) {
            return None;
        }
        let mut noise = Noise::default();
        noise.envelope = self.envelopes.get(id).cloned().unwrap_or_default();
        noise.covers_floats = allowance.is_auto_for_floats();
        noise.covers_integers = allowance.is_auto_for_integers();
        noise.frees_zeros_and_nans = self.traits.calculates;
        Some(noise)
    }

    /// The names of the regions whose noise hides gross errors, with the share of their numbers in which it does.
    pub(crate) fn too_wide(&self, judge: Judge, inputs: &Outputs, outputs: &Outputs) -> Result<Vec<(String, f64)>> {
        let mut found = Vec::new();
        judge.comparer.each_differing(outputs, inputs, judge.rules, |id, pair, after, before| {
            let Some(noise) = self.noise_for(id, pair) else { return };
            let share = noise.envelope.share_excusing(GROSS_ERROR, before, after, &pair.layout);
            if share >= MANY {
                found.push((pair.name.clone(), share));
            }
        })?;
        Ok(found)
    }
}

fn quiet_outputs<'a>(quiet: &'a [Option<Memory<'static>>], inputs: &'a Outputs) -> Outputs<'a> {
    let mut outputs = inputs.share();
    for (memory, changed) in outputs.memory.iter_mut().zip(quiet) {
        if let Some(changed) = changed {
            *memory = changed.share();
        }
    }
    outputs
}

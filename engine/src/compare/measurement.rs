//! A kernel's rounding noise, as far as it has been measured.

use super::spans::SpanPair;
use crate::basics::error::Result;
use crate::run::memory::Memory;
use crate::run::outputs::Outputs;
use clreplay_compare::{Envelope, Noise};
use clreplay_instrument::Traits;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

/// Regions go by their ids.
#[derive(Default)]
pub(crate) struct Measurement {
    pub traits: Traits,
    /// The memory after the run without noise. None stands for an allocation that it left as it was.
    pub(super) quiet: Vec<Option<Memory<'static>>>,
    pub(super) envelopes: HashMap<String, Arc<Envelope>>,
    /// The regions that change from run to run with one seed. That is not rounding, so nothing in them is excused.
    pub(super) unsteady: HashSet<String>,
    /// The seeds that were tried, apart from the quiet one.
    pub runs: u32,
    /// How long the run without noise took.
    pub quiet_time: Duration,
    /// Why some of the seeds gave no outputs.
    pub failures: Vec<String>,
}

/// What a region's noise excuses, as plain numbers.
#[derive(Serialize, Deserialize)]
pub(crate) struct RegionNoise {
    /// See [`Noise::leeways`].
    pub leeways: Vec<[f64; 3]>,
    pub frees_zeros_and_nans: bool,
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
}

pub(super) fn quiet_outputs<'a>(quiet: &'a [Option<Memory<'static>>], inputs: &'a Outputs) -> Outputs<'a> {
    let mut outputs = inputs.share();
    for (memory, changed) in outputs.memory.iter_mut().zip(quiet) {
        if let Some(changed) = changed {
            *memory = changed.share();
        }
    }
    outputs
}

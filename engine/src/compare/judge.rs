//! What runs of a noisy program add to a measurement, and what that is worth.

use super::comparer::Comparer;
use super::measurement::{Measurement, quiet_outputs};
use crate::basics::error::Result;
use crate::rules::criteria::Rules;
use crate::run::outputs::Outputs;
use clreplay_compare::relative_change;
use std::sync::Arc;

/// The share of their size by which the order of atomic sums may change an argument's numbers. More is a race.
const ORDER_OF_ATOMICS: f64 = 1.0 / 4096.0;
/// Noise is too wide if it excuses an error of this share of their size in [`MANY`] of an argument's numbers.
const GROSS_ERROR: f64 = 0.05;
const MANY: f64 = 1.0 / 3.0;

/// Compares outputs under some rules.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub comparer: &'a Comparer,
    pub rules: &'a Rules,
}

impl Judge<'_> {
    /// Takes in a run with noise.
    pub(crate) fn widen(self, measurement: &mut Measurement, inputs: &Outputs, noisy: &Outputs) -> Result<()> {
        let quiet = quiet_outputs(&measurement.quiet, inputs);
        self.comparer.each_differing(&quiet, noisy, self.rules, |id, pair, quiet, noisy| {
            Arc::make_mut(measurement.envelopes.entry(id.into()).or_default()).widen(quiet, noisy, &pair.layout);
        })
    }

    /// Takes in two runs with one seed.
    pub(crate) fn check_steadiness(
        self,
        measurement: &mut Measurement,
        first: &Outputs,
        second: &Outputs,
    ) -> Result<()> {
        self.comparer.each_differing(first, second, self.rules, |id, pair, first, second| {
            let allowed = if measurement.traits.has_atomics { ORDER_OF_ATOMICS } else { 0.0 };
            if relative_change(first, second, &pair.layout) > allowed {
                measurement.unsteady.insert(id.into());
            }
        })
    }

    /// The names of the regions whose noise hides gross errors, with the share of their numbers in which it does.
    pub(crate) fn too_wide(
        self,
        measurement: &Measurement,
        inputs: &Outputs,
        outputs: &Outputs,
    ) -> Result<Vec<(String, f64)>> {
        let mut found = Vec::new();
        self.comparer.each_differing(outputs, inputs, self.rules, |id, pair, after, before| {
            let Some(noise) = measurement.noise_for(id, pair) else { return };
            let share = noise.envelope.share_excusing(GROSS_ERROR, before, after, &pair.layout);
            if share >= MANY {
                found.push((pair.name.clone(), share));
            }
        })?;
        Ok(found)
    }
}

//! Tells at no cost whether two runs differ by about as much as the failure does.
//!
//! Two devices often differ by rounding too. Without this, every step that loses the failure would seem to keep it, until
//! an audit measures the noise.

use crate::basics::error::Result;
use crate::compare::comparer::compare;
use crate::results::arg::ArgResult;
use crate::rules::allowance::Allowance;
use crate::rules::criteria::{Criteria, Rules};
use crate::run::outputs::Outputs;
use clreplay_compare::Tolerance;
use clreplay_format::{Capture, Reader};

/// A tolerance that a difference must exceed, beside those of the rules.
#[derive(Clone, Copy)]
pub(super) struct Margin {
    /// A share of an argument's largest float.
    peak: Option<f64>,
    integers: Option<u64>,
}

impl Margin {
    const NONE: Self = Self { peak: None, integers: None };
    pub(super) const WIDEST: Self = Self { peak: Some(1e-3), integers: Some(1) };
    const NARROWER: [Self; 4] = [
        Self { peak: Some(1e-3), integers: None },
        Self { peak: Some(1e-5), integers: None },
        Self { peak: Some(1e-12), integers: None },
        Self::NONE,
    ];

    /// The widest by which two sets of outputs differ. None if the rules pass them.
    pub(super) fn between(expected: &Capture, actual: &Capture, rules: &Rules) -> Result<Option<Self>> {
        for margin in [Self::WIDEST].into_iter().chain(Self::NARROWER) {
            if !margin.differences(expected, actual, rules)?.is_empty() {
                return Ok(Some(margin));
            }
        }
        Ok(None)
    }

    /// The results of the regions that differ by more than both it and the rules allow.
    pub(super) fn differences(self, expected: &Capture, actual: &Capture, rules: &Rules) -> Result<Vec<ArgResult>> {
        let reader = Reader::default();
        let actual = Outputs::recorded(actual, &reader)?;
        let expected = Outputs::recorded(expected, &reader)?.described_as(&actual);

        let mut failing = compare(&expected, &actual, rules)?.args;
        failing.retain(|arg| !arg.verdict.passes());
        if failing.is_empty() || self.peak.is_none() {
            return Ok(failing);
        }

        let allowance = Allowance::new(Tolerance { int: self.integers, ..Tolerance::default() }, self.peak, None);
        let wider =
            compare(&expected, &actual, &rules.overruled_by(Criteria { allowance, ..Criteria::default() }))?.args;
        failing.retain(|arg| wider.iter().any(|other| other.name == arg.name && !other.verdict.passes()));
        Ok(failing)
    }
}

//! Rounding noise as a part of a comparison.

use crate::comparison::envelope::Envelope;
use crate::comparison::outcome::Outcome;
use crate::scalar::Scalar;
use std::sync::Arc;

/// The differences that a kernel's own rounding excuses.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Noise {
    pub envelope: Arc<Envelope>,
    pub covers_floats: bool,
    pub covers_integers: bool,
    /// Whether one zero passes for the other, and any NaN for any other.
    pub frees_zeros_and_nans: bool,
}

impl Noise {
    /// Whether it excuses two numbers that differ, given as bits.
    pub(crate) fn excuses(
        &self,
        offset: usize,
        scalar: Scalar,
        [expected, actual]: [u64; 2],
        outcome: Outcome,
    ) -> bool {
        if outcome.inexcusable || outcome.infinite || !self.covers(scalar) {
            return false;
        }
        if scalar.is_float() && outcome.steps == 0 {
            return self.frees_zeros_and_nans;
        }
        self.envelope.explains(offset, scalar, expected, actual)
    }

    pub fn covers(&self, scalar: Scalar) -> bool {
        if scalar.is_float() { self.covers_floats } else { self.covers_integers }
    }
}

//! Rounding noise as a part of a comparison.

use crate::comparison::element::FlatElement;
use crate::comparison::envelope::Envelope;
use crate::comparison::outcome::Outcome;
use crate::comparison::spread::ALLOWED;
use crate::layout::Layout;
use crate::scalar::Scalar;
use std::sync::Arc;

/// The differences that a kernel's own rounding excuses.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Noise {
    pub envelope: Arc<Envelope>,
    pub covers_floats: bool,
    pub covers_integers: bool,
    /// Whether one zero passes for the other, and one of the NaNs that devices make for another.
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
        if scalar.to_f64(expected).is_nan() {
            return self.frees_zeros_and_nans && is_a_plain_nan(scalar, expected) && is_a_plain_nan(scalar, actual);
        }
        if scalar.is_float() && outcome.steps == 0 {
            return self.frees_zeros_and_nans;
        }
        self.envelope.times(offset, scalar, expected, actual).is_some_and(|times| times <= ALLOWED)
    }

    /// For each number of a buffer that it lets move: its offset, and how far down and up. That is for a reader who
    /// cannot have the envelope, and excuses no more than that does.
    pub fn leeways(&self, expected: &[u8], layout: &Layout) -> Vec<[f64; 3]> {
        let mut leeways = Vec::new();
        for (offset, scalar) in FlatElement::new(&layout.element).numbers_in(expected.len()) {
            let [down, up] = self.envelope.leeway(offset, scalar, scalar.bits(&expected[offset..]));
            if self.covers(scalar) && down + up > 0.0 && (down + up).is_finite() {
                leeways.push([offset as f64, down, up]);
            }
        }
        leeways
    }

    pub fn covers(&self, scalar: Scalar) -> bool {
        if scalar.is_float() { self.covers_floats } else { self.covers_integers }
    }
}

/// Whether a NaN has only the first bit of its fraction, or all. Kernels keep integers in others.
fn is_a_plain_nan(scalar: Scalar, bits: u64) -> bool {
    let first_bit: u64 = match scalar {
        Scalar::F16 => 1 << 9,
        Scalar::F32 => 1 << 22,
        _ => 1 << 51,
    };
    let others = bits & (first_bit - 1);
    bits & first_bit != 0 && (others == 0 || others == first_bit - 1)
}

//! Whether one pair of numbers lies within a tolerance.
//!
//! This code is inlined into the loops of `measure`, and has no branch on the data, so that they become vector code.
//! That is why it joins conditions with `&` and `|`, and computes values that it then leaves unused.

use crate::comparison::tolerance::Tolerance;
use crate::scalar::Scalar;

/// What became of one pair of numbers. Errors are zero where they have no meaning.
#[derive(Debug, Clone, Copy, Default)]
pub struct Outcome {
    pub differs: bool,
    pub fails: bool,
    /// A NaN against a number, or bytes that are no number. Not even an outlier allowance excuses it.
    pub inexcusable: bool,
    /// An infinity against another number.
    pub infinite: bool,
    /// ULP between finite floats, or the difference between integers.
    pub steps: u64,
    pub abs: f64,
    pub rel: f64,
}

/// A tolerance in the form that the inner loops want: whatever it leaves unset is zero.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Thresholds {
    pub covers_floats: bool,
    pub ulp: u64,
    pub rtol: f64,
    pub atol: f64,
    int: u64,
}

impl Thresholds {
    pub(crate) fn new(tolerance: Tolerance) -> Self {
        Self {
            covers_floats: tolerance.covers_floats(),
            ulp: tolerance.ulp.unwrap_or(0),
            rtol: tolerance.rtol.unwrap_or(0.0),
            atol: tolerance.atol.unwrap_or(0.0),
            int: tolerance.int.unwrap_or(0),
        }
    }

    /// The outcome of two numbers, given as bits. With `exact`, they are no numbers and must be equal.
    #[inline(always)]
    pub(crate) fn outcome(&self, scalar: Scalar, exact: bool, expected: u64, actual: u64) -> Outcome {
        let differs = expected != actual;
        let steps = scalar.rank(expected).abs_diff(scalar.rank(actual));
        let expected = scalar.to_f64(expected);
        let actual = scalar.to_f64(actual);

        if !scalar.is_float() {
            let inexcusable = exact & differs;
            let abs = steps as f64;
            let rel = if differs { abs / expected.abs() } else { 0.0 };
            let fails = inexcusable | (steps > self.int);
            return Outcome { differs, fails, inexcusable, infinite: false, steps, abs, rel };
        }

        let finite = expected.is_finite() & actual.is_finite();
        let abs = (actual - expected).abs();
        let close = (steps <= self.ulp) | (abs.is_finite() & (abs <= self.atol + self.rtol * expected.abs()));
        let both_nan = expected.is_nan() & actual.is_nan();
        let measurable = finite & (steps != 0);
        let rel = abs / expected.abs();
        Outcome {
            differs,
            fails: differs & !(self.covers_floats & (both_nan | (finite & close))),
            inexcusable: expected.is_nan() != actual.is_nan(),
            infinite: differs & !finite & !expected.is_nan() & !actual.is_nan(),
            steps: if finite { steps } else { 0 },
            abs: if measurable { abs } else { 0.0 },
            rel: if measurable { rel } else { 0.0 },
        }
    }
}

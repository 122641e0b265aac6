//! The verdict on one pair of numbers, and its sum over many.

use crate::{Run, Scalar, Tolerance, finite};
use multiversion::multiversion;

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

/// A tolerance in the form that the inner loop wants.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rule {
    pub floats: bool,
    pub ulp: u64,
    pub rtol: f64,
    pub atol: f64,
    int: u64,
}

impl Rule {
    pub(crate) fn new(tolerance: Tolerance) -> Self {
        Self {
            floats: tolerance.covers_floats(),
            ulp: tolerance.ulp.unwrap_or(0),
            rtol: tolerance.rtol.unwrap_or(0.0),
            atol: tolerance.atol.unwrap_or(0.0),
            int: tolerance.int.unwrap_or(0),
        }
    }

    /// Has no branch on the data, so that loops over it become vector code.
    #[inline(always)]
    pub(crate) fn judge(&self, scalar: Scalar, exact: bool, expected: u64, actual: u64) -> Outcome {
        let differs = expected != actual;
        let steps = scalar.rank(expected).abs_diff(scalar.rank(actual));
        let (expected, actual) = (scalar.to_f64(expected), scalar.to_f64(actual));
        if !scalar.is_float() {
            let (inexcusable, abs) = (exact & differs, steps as f64);
            let rel = if differs { abs / expected.abs() } else { 0.0 };
            return Outcome {
                differs,
                fails: inexcusable | (steps > self.int),
                inexcusable,
                infinite: false,
                steps,
                abs,
                rel,
            };
        }
        let finite = expected.is_finite() & actual.is_finite();
        let abs = (actual - expected).abs();
        let close = (steps <= self.ulp) | (abs.is_finite() & (abs <= self.atol + self.rtol * expected.abs()));
        let both_nan = expected.is_nan() & actual.is_nan();
        let measurable = finite & (steps != 0);
        let rel = abs / expected.abs();
        Outcome {
            differs,
            fails: differs & !(self.floats & (both_nan | (finite & close))),
            inexcusable: expected.is_nan() != actual.is_nan(),
            infinite: differs & !finite & !expected.is_nan() & !actual.is_nan(),
            steps: if finite { steps } else { 0 },
            abs: if measurable { abs } else { 0.0 },
            rel: if measurable { rel } else { 0.0 },
        }
    }
}

/// Sums and maxima over numbers of one class.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stats {
    pub numbers: u64,
    pub differing: u64,
    pub failing: u64,
    pub inexcusable: u64,
    pub infinite: u64,
    pub max_steps: u64,
    pub max_abs: f64,
    pub max_rel: f64,
}

impl Stats {
    pub fn add(&mut self, other: &Self) {
        self.numbers += other.numbers;
        self.differing += other.differing;
        self.failing += other.failing;
        self.inexcusable += other.inexcusable;
        self.infinite += other.infinite;
        self.max_steps = self.max_steps.max(other.max_steps);
        self.max_abs = self.max_abs.max(other.max_abs);
        self.max_rel = self.max_rel.max(other.max_rel);
    }
}

/// The bytes that one odd float sends down the general path.
const STRETCH: usize = 4096;

/// Judges the numbers of a run, with the widest vector instructions that the processor has.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub(crate) fn measure(run: Run, rule: Rule, expected: &[u8], actual: &[u8]) -> Stats {
    if matches!(run.scalar, Scalar::F16 | Scalar::F32) && expected.len() >= STRETCH / 2 {
        let (mut stats, mut near_so_far) = (Stats::default(), true);
        for (expected, actual) in expected.chunks(STRETCH).zip(actual.chunks(STRETCH)) {
            let sides = [expected, actual];
            let measured = if run.scalar == Scalar::F16 {
                finite::measure::<false>(Scalar::F16, rule, sides, &mut stats)
            } else {
                near_so_far = near_so_far && finite::measure::<true>(Scalar::F32, rule, sides, &mut stats);
                near_so_far || finite::measure::<false>(Scalar::F32, rule, sides, &mut stats)
            };
            if !measured {
                stats.add(&measure_any(run, rule, expected, actual));
            }
        }
        return stats;
    }
    measure_any(run, rule, expected, actual)
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn measure_any(run: Run, rule: Rule, expected: &[u8], actual: &[u8]) -> Stats {
    macro_rules! each_scalar {
        ($($scalar:ident)*) => {
            match run.scalar {
                $(Scalar::$scalar => measure_as(Scalar::$scalar, run.exact, rule, expected, actual),)*
            }
        };
    }
    each_scalar!(I8 U8 I16 U16 I32 U32 I64 U64 F16 F32 F64)
}

#[inline(always)]
fn measure_as(scalar: Scalar, exact: bool, rule: Rule, expected: &[u8], actual: &[u8]) -> Stats {
    let mut stats = Stats { numbers: (expected.len() / scalar.size()) as u64, ..Stats::default() };
    // Errors are never negative, so their bits sort as they do. A maximum of floats would not be vectorized.
    let (mut max_abs, mut max_rel) = (0i64, 0i64);
    for (expected, actual) in expected.chunks_exact(scalar.size()).zip(actual.chunks_exact(scalar.size())) {
        let outcome = rule.judge(scalar, exact, scalar.bits(expected), scalar.bits(actual));
        stats.differing = stats.differing.wrapping_add(outcome.differs.into());
        stats.failing = stats.failing.wrapping_add(outcome.fails.into());
        stats.inexcusable = stats.inexcusable.wrapping_add(outcome.inexcusable.into());
        stats.infinite = stats.infinite.wrapping_add(outcome.infinite.into());
        stats.max_steps = stats.max_steps.max(outcome.steps);
        max_abs = max_abs.max(outcome.abs.to_bits() as i64);
        max_rel = max_rel.max(outcome.rel.to_bits() as i64);
    }
    Stats { max_abs: f64::from_bits(max_abs as u64), max_rel: f64::from_bits(max_rel as u64), ..stats }
}

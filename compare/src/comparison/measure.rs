//! The statistics of one run of numbers, with the widest vector instructions that the processor has.
//!
//! `multiversion` compiles a function once for each set of instructions. Only what is inlined into it gains from
//! that, hence the `#[inline(always)]` on all that the loops call.

use crate::comparison::finite;
use crate::comparison::outcome::Thresholds;
use crate::comparison::stats::Stats;
use crate::run::Run;
use crate::scalar::Scalar;
use multiversion::multiversion;

/// The bytes that one odd float sends down the general path.
const STRETCH: usize = 4096;

/// The statistics of a run, whose bytes are `expected` and `actual`.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub(crate) fn measure(run: Run, thresholds: Thresholds, expected: &[u8], actual: &[u8]) -> Stats {
    let has_fast_path = matches!(run.scalar, Scalar::F16 | Scalar::F32) && expected.len() >= STRETCH / 2;
    if !has_fast_path {
        return measure_any(run, thresholds, expected, actual);
    }

    let mut stats = Stats::default();
    let mut near_so_far = true;
    for (expected, actual) in expected.chunks(STRETCH).zip(actual.chunks(STRETCH)) {
        let measured = if run.scalar == Scalar::F16 {
            finite::try_measure::<false>(Scalar::F16, thresholds, expected, actual, &mut stats)
        } else if near_so_far && finite::try_measure::<true>(Scalar::F32, thresholds, expected, actual, &mut stats) {
            true
        } else {
            near_so_far = false;
            finite::try_measure::<false>(Scalar::F32, thresholds, expected, actual, &mut stats)
        };
        if !measured {
            stats.add(&measure_any(run, thresholds, expected, actual));
        }
    }
    stats
}

/// The general path, for any numbers. Each type gets a loop of its own, in which the type is a constant.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn measure_any(run: Run, thresholds: Thresholds, expected: &[u8], actual: &[u8]) -> Stats {
    macro_rules! each_scalar {
        ($($scalar:ident)*) => {
            match run.scalar {
                $(Scalar::$scalar => measure_as(Scalar::$scalar, run.exact, thresholds, expected, actual),)*
            }
        };
    }
    each_scalar!(I8 U8 I16 U16 I32 U32 I64 U64 F16 F32 F64)
}

#[inline(always)]
fn measure_as(scalar: Scalar, exact: bool, thresholds: Thresholds, expected: &[u8], actual: &[u8]) -> Stats {
    let mut stats = Stats { numbers: (expected.len() / scalar.size()) as u64, ..Stats::default() };
    // Errors are never negative, so their bits sort as they do. A maximum of floats would not be vectorized.
    let mut max_abs = 0i64;
    let mut max_rel = 0i64;

    // Flags are added as numbers, and with no check for overflow, as a branch would keep the loop scalar.
    for (expected, actual) in expected.chunks_exact(scalar.size()).zip(actual.chunks_exact(scalar.size())) {
        let outcome = thresholds.outcome(scalar, exact, scalar.bits(expected), scalar.bits(actual));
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

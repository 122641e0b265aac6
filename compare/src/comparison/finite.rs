//! Finite `float` and `half` numbers in 32-bit lanes, which is several times faster than the general way.
//!
//! The loops have no branch on the data, so that they become vector code. That is why they join conditions with `&`,
//! add flags as numbers, and leave it to the end to find out whether their result can be used.

use crate::comparison::outcome::Thresholds;
use crate::comparison::stats::Stats;
use crate::scalar::Scalar;

/// Adds a stretch to `stats`, and returns whether it did. It declines if a number is not finite, or a pair lies so
/// close to the tolerance that rounding could decide it. `NEAR` is faster still, and needs `float` pairs within a
/// factor of two.
#[inline(always)]
pub(crate) fn try_measure<const NEAR: bool>(
    scalar: Scalar,
    thresholds: Thresholds,
    expected: &[u8],
    actual: &[u8],
    stats: &mut Stats,
) -> bool {
    if thresholds.rtol != 0.0 && !(thresholds.rtol as f32).is_normal() {
        return false;
    }
    let tally = Tally::of::<NEAR>(scalar, thresholds, expected, actual);

    let largest_finite = if scalar == Scalar::F16 { half::f16::MAX.into() } else { f32::MAX };
    let steps_in_factor_of_two = if scalar == Scalar::F16 { 1 << 10 } else { 1 << 23 };
    let finite = tally.largest <= largest_finite && tally.max_abs.is_finite();
    let near = tally.same_signs && tally.max_steps < steps_in_factor_of_two;
    if !finite || (NEAR && !near) || tally.surely_failing != tally.maybe_failing {
        return false;
    }

    // Only the difference of near numbers is exact. Of the others, only a new record is worth a second look.
    let max_abs = if near {
        f64::from(tally.max_abs)
    } else if f64::from(tally.max_abs.next_up()) > stats.max_abs {
        exact_max_abs(scalar, expected, actual)
    } else {
        0.0
    };
    // Without a tolerance, even the two zeros differ.
    let failing = if thresholds.covers_floats { tally.surely_failing } else { tally.differing };

    stats.add(&Stats {
        numbers: (expected.len() / scalar.size()) as u64,
        differing: tally.differing.into(),
        failing: failing.into(),
        max_steps: tally.max_steps.into(),
        max_abs,
        max_rel: tally.max_rel.into(),
        ..Stats::default()
    });
    true
}

/// What one pass over a stretch finds, in single precision.
struct Tally {
    differing: u32,
    /// The pairs that lie outside a tolerance that is a hair tighter than the one asked for.
    maybe_failing: u32,
    /// The pairs that lie outside one that is a hair looser.
    surely_failing: u32,
    /// Whether the two numbers of every pair have the same sign.
    same_signs: bool,
    /// The largest magnitude on either side.
    largest: f32,
    max_steps: u32,
    max_abs: f32,
    max_rel: f32,
}

impl Tally {
    #[inline(always)]
    fn of<const NEAR: bool>(scalar: Scalar, thresholds: Thresholds, expected: &[u8], actual: &[u8]) -> Self {
        let ulp = thresholds.ulp.min(u32::MAX.into()) as u32;
        let rtol = thresholds.rtol as f32;
        let atol = thresholds.atol as f32;

        let mut differing = 0u32;
        let mut maybe_failing = 0u32;
        let mut surely_failing = 0u32;
        let mut changed_bits = 0u32;
        let mut max_steps = 0u32;
        // These are never negative, so their bits sort as they do. A maximum of floats would not be vectorized.
        let mut largest = 0u32;
        let mut max_abs = 0u32;
        let mut max_rel = 0u32;

        for (expected, actual) in expected.chunks_exact(scalar.size()).zip(actual.chunks_exact(scalar.size())) {
            let (old_rank, old) = rank_and_value(scalar, expected);
            let (new_rank, new) = rank_and_value(scalar, actual);
            let size = old.abs();
            let abs = (new - old).abs();
            let steps = if NEAR { size.to_bits().abs_diff(new.abs().to_bits()) } else { old_rank.abs_diff(new_rank) };
            let bound = atol + rtol * size;

            differing = differing.wrapping_add((old.to_bits() != new.to_bits()).into());
            let maybe_fails = (steps > ulp) & (abs + f32::MIN_POSITIVE > bound * 0.999_999);
            maybe_failing = maybe_failing.wrapping_add(maybe_fails.into());
            let surely_fails = (steps > ulp) & (abs > bound * 1.000_001 + f32::MIN_POSITIVE);
            surely_failing = surely_failing.wrapping_add(surely_fails.into());

            changed_bits |= old.to_bits() ^ new.to_bits();
            largest = largest.max(size.to_bits()).max(new.abs().to_bits());
            max_steps = max_steps.max(steps);
            max_abs = max_abs.max(abs.to_bits());
            max_rel = max_rel.max(if steps != 0 { (abs / size).to_bits() } else { 0 });
        }

        Self {
            differing,
            maybe_failing,
            surely_failing,
            same_signs: changed_bits >> 31 == 0,
            largest: f32::from_bits(largest),
            max_steps,
            max_abs: f32::from_bits(max_abs),
            max_rel: f32::from_bits(max_rel),
        }
    }
}

/// The largest absolute error of a stretch, in double precision.
#[inline(always)]
fn exact_max_abs(scalar: Scalar, expected: &[u8], actual: &[u8]) -> f64 {
    let mut max_bits = 0i64;
    for (expected, actual) in expected.chunks_exact(scalar.size()).zip(actual.chunks_exact(scalar.size())) {
        let (_, old) = rank_and_value(scalar, expected);
        let (_, new) = rank_and_value(scalar, actual);
        max_bits = max_bits.max((f64::from(new) - f64::from(old)).abs().to_bits() as i64);
    }
    f64::from_bits(max_bits as u64)
}

/// A number's position among all of its type, and its value. A `half` that is not finite gets a large value.
#[inline(always)]
fn rank_and_value(scalar: Scalar, bytes: &[u8]) -> (i32, f32) {
    /// The factor that turns the exponent of a `half` into that of a `float`.
    const REBIAS: f32 = (1u128 << (127 - 15)) as f32;

    let is_half = scalar == Scalar::F16;
    let bits = scalar.bits(bytes) as u32;
    let magnitude = if is_half { bits & 0x7fff } else { bits & 0x7fff_ffff };
    let negative = if is_half { bits >> 15 } else { bits >> 31 };
    let size = if is_half { f32::from_bits(magnitude << 13) * REBIAS } else { f32::from_bits(bits).abs() };

    let rank = if negative == 0 { magnitude as i32 } else { (magnitude as i32).wrapping_neg() };
    (rank, f32::from_bits(size.to_bits() | negative << 31))
}

//! Finite `float` and `half` numbers in 32-bit lanes, which is several times faster than the general way.

use crate::judge::Rule;
use crate::{Scalar, Stats};

/// Its place among all numbers of its type, and its value. A `half` that is not finite gets a large value.
#[inline(always)]
fn rank_and_value(scalar: Scalar, bytes: &[u8]) -> (i32, f32) {
    let bits = scalar.bits(bytes) as u32;
    let (magnitude, negative, size) = match scalar {
        Scalar::F16 => {
            const REBIAS: f32 = (1u128 << (127 - 15)) as f32;
            (bits & 0x7fff, bits >> 15, f32::from_bits((bits & 0x7fff) << 13) * REBIAS)
        }
        _ => (bits & 0x7fff_ffff, bits >> 31, f32::from_bits(bits).abs()),
    };
    let rank = if negative == 0 { magnitude as i32 } else { (magnitude as i32).wrapping_neg() };
    (rank, f32::from_bits(size.to_bits() | negative << 31))
}

/// Adds a stretch to `stats`. It declines if a number is not finite, or a pair lies so close to the tolerance that
/// rounding could decide it. `NEAR` is faster still, and needs `float` pairs within a factor of two.
#[inline(always)]
pub(crate) fn measure<const NEAR: bool>(scalar: Scalar, rule: Rule, sides: [&[u8]; 2], stats: &mut Stats) -> bool {
    if rule.rtol != 0.0 && !(rule.rtol as f32).is_normal() {
        return false;
    }
    let (ulp, rtol, atol) = (rule.ulp.min(u32::MAX.into()) as u32, rule.rtol as f32, rule.atol as f32);
    let (mut differing, mut maybe_failing, mut failing) = (0u32, 0u32, 0u32);
    let (mut signs, mut largest, mut max_steps, mut max_abs, mut max_rel) = (0, 0, 0, 0, 0);
    let [expected, actual] = sides.map(|side| side.chunks_exact(scalar.size()));
    for (expected, actual) in expected.clone().zip(actual.clone()) {
        let ((old_rank, old), (new_rank, new)) = (rank_and_value(scalar, expected), rank_and_value(scalar, actual));
        let (size, abs) = (old.abs(), (new - old).abs());
        let steps = if NEAR { size.to_bits().abs_diff(new.abs().to_bits()) } else { old_rank.abs_diff(new_rank) };
        let bound = atol + rtol * size;
        differing = differing.wrapping_add((old.to_bits() != new.to_bits()).into());
        maybe_failing =
            maybe_failing.wrapping_add(((steps > ulp) & (abs + f32::MIN_POSITIVE > bound * 0.999_999)).into());
        failing = failing.wrapping_add(((steps > ulp) & (abs > bound * 1.000_001 + f32::MIN_POSITIVE)).into());
        signs |= old.to_bits() ^ new.to_bits();
        largest = largest.max(size.to_bits()).max(new.abs().to_bits());
        max_steps = max_steps.max(steps);
        // Errors are never negative, so their bits sort as they do. A maximum of floats would not be vectorized.
        max_abs = max_abs.max(abs.to_bits());
        max_rel = max_rel.max(if steps != 0 { (abs / size).to_bits() } else { 0 });
    }
    let [largest, max_abs, max_rel] = [largest, max_abs, max_rel].map(f32::from_bits);
    let (limit, binade) = if scalar == Scalar::F16 { (half::f16::MAX.into(), 1 << 10) } else { (f32::MAX, 1 << 23) };
    let near = signs >> 31 == 0 && max_steps < binade;
    if !(largest <= limit && max_abs.is_finite() && (near || !NEAR) && failing == maybe_failing) {
        return false;
    }
    // Only the difference of near numbers is exact. Of the others, only a new record is worth a second look.
    let mut exact_abs = if near { f64::from(max_abs).to_bits() as i64 } else { 0 };
    if !near && f64::from(max_abs.next_up()) > stats.max_abs {
        for (expected, actual) in expected.clone().zip(actual) {
            let (old, new) = (rank_and_value(scalar, expected).1, rank_and_value(scalar, actual).1);
            exact_abs = exact_abs.max((f64::from(new) - f64::from(old)).abs().to_bits() as i64);
        }
    }
    stats.add(&Stats {
        numbers: expected.len() as u64,
        differing: differing.into(),
        // Without a tolerance, even the two zeros differ.
        failing: if rule.floats { failing } else { differing }.into(),
        max_steps: max_steps.into(),
        max_abs: f64::from_bits(exact_abs as u64),
        max_rel: max_rel.into(),
        ..Stats::default()
    });
    true
}

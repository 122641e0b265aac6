//! The comparison counts the failures that the reference counts.

use crate::inputs::{byte_pair, floats, seeded, tolerances};
use crate::reference::{count_failing, float};
use clreplay_compare::{Comparison, Layout, Scalar, Tolerance, Type, compare};
use proptest::prelude::*;

/// The floats in a run that is long enough for the fast paths.
const LONG_RUN: usize = 2500;

/// Floats whose bits climb from `start`, and the same floats moved by less than `spread` steps each.
fn near_floats(start: u32, spread: u32) -> (Vec<u8>, Vec<u8>) {
    let mut expected = Vec::new();
    let mut actual = Vec::new();
    for index in 0..LONG_RUN as u32 {
        let bits = start.wrapping_add(index * 977);
        let steps = index.wrapping_mul(0x9e37_79b1) % spread;
        expected.extend(bits.to_le_bytes());
        actual.extend(bits.wrapping_add(steps).to_le_bytes());
    }
    (expected, actual)
}

/// `base`, and with it each tolerance that a pair meets exactly, or misses by a hair.
fn tolerances_at_the_edge(base: Tolerance, expected: f64, actual: f64) -> Vec<Tolerance> {
    let abs = (actual - expected).abs();
    let rel = abs / expected.abs();

    let mut tolerances = vec![base];
    if abs.is_finite() {
        tolerances.push(Tolerance { atol: Some(abs), ..base });
        tolerances.push(Tolerance { atol: Some(abs * (1.0 - 1e-12)), ..base });
    }
    if rel.is_finite() {
        tolerances.push(Tolerance { rtol: Some(rel), ..base });
    }
    tolerances
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn agrees_with_the_reference_for_every_scalar_and_vector(
        pairs in prop::collection::vec(byte_pair(0.2), 0..600),
        tolerance in tolerances(),
    ) {
        let (expected, actual): (Vec<u8>, Vec<u8>) = pairs.into_iter().unzip();
        for scalar in Scalar::ALL {
            for lanes in [1, 2, 3, 4, 8, 16] {
                let ty = if lanes == 1 { Type::Scalar(scalar) } else { Type::Vector(scalar, lanes) };
                let failing = count_failing(scalar, lanes, &expected, &actual, tolerance);

                let comparison = compare(&expected, &actual, &Layout::flat(ty.clone()), tolerance);

                prop_assert_eq!(comparison.total().failing, failing, "{}", ty);
                prop_assert_eq!(comparison.passes(), failing == 0);
                prop_assert_eq!(comparison.first_failures.len(), Comparison::FAILURES_KEPT.min(failing as usize));
            }
        }
    }

    #[test]
    fn long_runs_of_near_floats_agree_with_the_reference(
        start in any::<u32>(),
        spread in prop::sample::select(&[2u32, 400, 1 << 22, 1 << 24]),
        ulp in prop::option::of(0..300u64),
        edge in 0..LONG_RUN,
    ) {
        let (expected, actual) = near_floats(start, spread);
        let old = float(&expected[4 * edge..][..4]);
        let new = float(&actual[4 * edge..][..4]);

        for tolerance in tolerances_at_the_edge(Tolerance { ulp, ..Tolerance::default() }, old, new) {
            let stats = compare(&expected, &actual, &floats(), tolerance).floats;
            prop_assert_eq!(stats.failing, count_failing(Scalar::F32, 1, &expected, &actual, tolerance));
        }
    }
}

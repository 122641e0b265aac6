//! What a tolerance lets pass at its edges, and among the special floats.

use crate::inputs::{floats, seeded};
use clreplay_compare::{Tolerance, compare};
use proptest::prelude::*;

const EXACT: Tolerance = Tolerance { ulp: None, rtol: None, atol: None, int: None, outliers: None };
const TIGHTEST: Tolerance = Tolerance { ulp: Some(0), ..EXACT };
const LOOSEST: Tolerance = Tolerance { ulp: Some(u64::MAX), rtol: Some(1e300), atol: Some(1e300), ..EXACT };

/// Whether two floats pass, of which the second is the same on both sides.
fn passes(expected: f32, actual: f32, tolerance: Tolerance) -> bool {
    let expected = [expected, 1.0].map(f32::to_le_bytes).concat();
    let actual = [actual, 1.0].map(f32::to_le_bytes).concat();
    compare(&expected, &actual, &floats(), tolerance).passes()
}

#[test]
fn a_nan_for_a_number_is_no_outlier() {
    assert!(!passes(1.0, f32::NAN, Tolerance { outliers: Some(1.0), ..LOOSEST }));
}

#[test]
fn an_infinity_for_a_number_is_no_outlier() {
    assert!(!passes(1.0, f32::INFINITY, Tolerance { outliers: Some(0.9), ..LOOSEST }));
}

#[test]
fn nothing_is_close_to_an_infinity() {
    assert!(!passes(f32::MAX, f32::INFINITY, LOOSEST));
    assert!(!passes(f32::INFINITY, f32::NEG_INFINITY, LOOSEST));
}

#[test]
fn different_nans_pass_only_with_a_tolerance() {
    assert!(passes(f32::NAN, -f32::NAN, TIGHTEST));
    assert!(!passes(f32::NAN, -f32::NAN, Tolerance::default()));
}

#[test]
fn the_two_zeros_pass_only_with_a_tolerance() {
    assert!(passes(0.0, -0.0, TIGHTEST));
    assert!(!passes(0.0, -0.0, Tolerance::default()));
}

#[test]
fn the_smallest_denormal_is_one_step_from_zero() {
    assert!(!passes(1e-45, 0.0, TIGHTEST));
    assert!(passes(1e-45, 0.0, Tolerance { ulp: Some(1), ..EXACT }));
}

#[test]
fn outliers_pass_up_to_their_share() {
    assert!(passes(1.0, 9.0, Tolerance { outliers: Some(0.5), ..EXACT }));
    assert!(!passes(1.0, 9.0, Tolerance { outliers: Some(0.49), ..EXACT }));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_largest_errors_are_the_smallest_tolerances(
        values in prop::collection::vec((1e-3..1e3f32, 1..900u32), 1..200),
    ) {
        let expected: Vec<u8> = values.iter().flat_map(|(value, _)| value.to_le_bytes()).collect();
        let actual: Vec<u8> = values.iter().flat_map(|(value, ulp)| (value.to_bits() + ulp).to_le_bytes()).collect();
        let most_steps = values.iter().map(|&(_, ulp)| u64::from(ulp)).max().unwrap();
        let passes_with = |ulp, atol| compare(&expected, &actual, &floats(), Tolerance { ulp, atol, ..EXACT }).passes();

        let stats = compare(&expected, &actual, &floats(), EXACT).floats;

        prop_assert_eq!(stats.max_steps, most_steps);
        prop_assert!(passes_with(Some(stats.max_steps), None));
        prop_assert!(!passes_with(Some(stats.max_steps - 1), None));
        prop_assert!(passes_with(None, Some(stats.max_abs)));
        prop_assert!(!passes_with(None, Some(stats.max_abs.next_down())));
    }
}

//! Long buffers, which take the fast paths, give the statistics of small windows, which take none.

use crate::inputs::{byte, byte_pair, seeded, tolerances};
use crate::reference::float;
use clreplay_compare::{Comparison, Field, Layout, Scalar, Stats, Struct, Tolerance, Type, compare};
use proptest::prelude::*;
use std::sync::Arc;

fn assert_same_in_windows(expected: &[u8], actual: &[u8], layout: &Layout, tolerance: Tolerance, window: usize) {
    let fast = compare(expected, actual, layout, tolerance);
    let mut slow = Comparison::new(layout, tolerance);
    for (expected, actual) in expected.chunks(window).zip(actual.chunks(window)) {
        slow.feed(expected, actual);
    }

    // Only the relative error of floats may be rounded to single precision.
    let rounded = fast.floats.max_rel;
    let max_rel = slow.floats.max_rel;
    assert!(rounded == f64::from(max_rel as f32) || (rounded / max_rel - 1.0).abs() < 2e-7, "{rounded} for {max_rel}");
    assert_eq!(Stats { max_rel, ..fast.floats }, slow.floats);
    assert_eq!(fast.integers, slow.integers);
    assert_eq!(fast.bytes, slow.bytes);
}

/// An expected and an actual buffer, from a pattern of pairs that repeats.
fn repeat_pairs(pattern: &[(u8, u8)], length: usize) -> (Vec<u8>, Vec<u8>) {
    pattern.iter().copied().cycle().take(length).unzip()
}

/// Clears a bit in the exponent of each infinity and NaN.
fn make_finite(numbers: &mut [u8], scalar: Scalar) {
    for number in numbers.chunks_mut(scalar.size()) {
        if !float(number).is_finite() {
            number[scalar.size() - 1] ^= 4;
        }
    }
}

/// Packed structs of a few short arrays, with small gaps between them.
fn structs() -> impl Strategy<Value = Layout> {
    let array_and_gap = (prop::sample::select(&Scalar::ALL[..]), 1..4usize, 0..3usize);
    (prop::collection::vec(array_and_gap, 1..6), any::<bool>()).prop_map(|(arrays, uncertain)| {
        let mut fields = Vec::new();
        let mut size = 0;
        for (scalar, count, gap) in arrays {
            let ty = Type::Array(Box::new(Type::Scalar(scalar)), count);
            let offset = size;
            size += ty.size() + gap;
            fields.push(Field { name: "f".into(), offset, ty });
        }
        Layout::flat(Type::Struct(Arc::new(Struct { name: "s".into(), size, align: 1, fields, uncertain })))
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn long_runs_of_finite_floats_agree_with_short_ones(
        scalar in prop::sample::select(&[Scalar::F16, Scalar::F32]),
        pattern in prop::collection::vec((byte(), byte()), 1..40),
        tolerance in prop_oneof![tolerances(), Just(Tolerance::default())],
    ) {
        let (mut expected, mut actual) = repeat_pairs(&pattern, 9000);
        make_finite(&mut expected, scalar);
        make_finite(&mut actual, scalar);

        assert_same_in_windows(&expected, &actual, &Layout::flat(Type::Scalar(scalar)), tolerance, 40);
    }

    #[test]
    fn long_arrays_of_structs_agree_with_their_elements_one_by_one(
        layout in structs(),
        pattern in prop::collection::vec(byte_pair(0.1), 50..200),
        length in 4_000..14_000usize,
        tolerance in tolerances(),
    ) {
        let (expected, actual) = repeat_pairs(&pattern, length);

        assert_same_in_windows(&expected, &actual, &layout, tolerance, layout.element.size());
    }
}

//! The comparison against a plain reference, for every type.

use clreplay_compare::{Comparison, Field, Layout, Scalar, Stats, Struct, Tolerance, Type, compare, sort_records};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::Arc;

fn integer(scalar: Scalar, bytes: &[u8]) -> i128 {
    let negative = !scalar.is_unsigned() && bytes[bytes.len() - 1] >= 0x80;
    let mut wide = [if negative { 0xff } else { 0 }; 16];
    wide[..bytes.len()].copy_from_slice(bytes);
    i128::from_le_bytes(wide)
}

fn float(bytes: &[u8]) -> f64 {
    match bytes.len() {
        2 => half::f16::from_le_bytes(bytes.try_into().unwrap()).into(),
        4 => f32::from_le_bytes(bytes.try_into().unwrap()).into(),
        _ => f64::from_le_bytes(bytes.try_into().unwrap()),
    }
}

fn steps_from_zero(bytes: &[u8]) -> i128 {
    let magnitude = integer(Scalar::U64, bytes) % (1 << (8 * bytes.len() - 1));
    if float(bytes).is_sign_negative() { -magnitude } else { magnitude }
}

fn reference_passes(scalar: Scalar, expected: &[u8], actual: &[u8], tolerance: Tolerance) -> bool {
    if expected == actual {
        return true;
    }
    if !scalar.is_float() {
        return (integer(scalar, expected) - integer(scalar, actual)).abs() <= tolerance.int.unwrap_or(0).into();
    }
    let (e, a) = (float(expected), float(actual));
    if !tolerance.covers_floats() || !e.is_finite() || !a.is_finite() {
        return tolerance.covers_floats() && e.is_nan() && a.is_nan();
    }
    (steps_from_zero(expected) - steps_from_zero(actual)).abs() <= tolerance.ulp.unwrap_or(0).into()
        || (a - e).abs() <= tolerance.atol.unwrap_or(0.0) + tolerance.rtol.unwrap_or(0.0) * e.abs()
}

fn tolerances() -> impl Strategy<Value = Tolerance> {
    use proptest::option::of;
    (of(0..300u64), of(0.0..0.5), of(0.0..2.0), of(0..300u64)).prop_map(|(ulp, rtol, atol, int)| Tolerance {
        ulp,
        rtol,
        atol,
        int,
        outliers: None,
    })
}

/// Favours the bytes that make zeros, infinities, NaNs and extremes.
fn byte() -> impl Strategy<Value = u8> {
    prop_oneof![any::<u8>(), prop::sample::select(vec![0, 0, 0x80, 0x7f, 0xff, 0xf0, 0x7c, 0x3f])]
}

fn particle() -> Type {
    let field = |name: &str, offset, ty| Field { name: name.into(), offset, ty };
    let fields = vec![
        field("tag", 0, Type::Scalar(Scalar::U8)),
        field("vel", 16, Type::Vector(Scalar::F32, 3)),
        field("hits", 32, Type::Array(Box::new(Type::Scalar(Scalar::I16)), 3)),
    ];
    Type::Struct(Arc::new(Struct { name: "particle".into(), size: 48, align: 16, fields, uncertain: false }))
}

/// Small windows take none of the fast paths.
fn assert_same_in_windows(expected: &[u8], actual: &[u8], layout: &Layout, tolerance: Tolerance, window: usize) {
    let (fast, mut slow) = (compare(expected, actual, layout, tolerance), Comparison::new(layout, tolerance));
    expected.chunks(window).zip(actual.chunks(window)).for_each(|(expected, actual)| slow.feed(expected, actual));
    // Only the relative error of floats may be rounded to single precision.
    let (rounded, max_rel) = (fast.floats.max_rel, slow.floats.max_rel);
    assert!(rounded == f64::from(max_rel as f32) || (rounded / max_rel - 1.0).abs() < 2e-7, "{rounded} for {max_rel}");
    assert_eq!([Stats { max_rel, ..fast.floats }, fast.integers, fast.bytes], [slow.floats, slow.integers, slow.bytes]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn agrees_with_the_reference_for_every_scalar_and_vector(
        pairs in prop::collection::vec((byte(), prop::option::weighted(0.2, byte())), 0..600),
        tolerance in tolerances(),
    ) {
        let expected: Vec<u8> = pairs.iter().map(|pair| pair.0).collect();
        let actual: Vec<u8> = pairs.iter().map(|pair| pair.1.unwrap_or(pair.0)).collect();
        for scalar in Scalar::ALL {
            for lanes in [1, 2, 3, 4, 8, 16] {
                let ty = if lanes == 1 { Type::Scalar(scalar) } else { Type::Vector(scalar, lanes) };
                let mut failing = 0;
                for (index, (e, a)) in expected.chunks(scalar.size()).zip(actual.chunks(scalar.size())).enumerate() {
                    failing += match e.len() == scalar.size() {
                        _ if lanes == 3 && index % 4 == 3 => 0,
                        true => u64::from(!reference_passes(scalar, e, a, tolerance)),
                        false => e.iter().zip(a).filter(|(e, a)| e != a).count() as u64,
                    };
                }
                let comparison = compare(&expected, &actual, &Layout::flat(ty.clone()), tolerance);
                prop_assert_eq!(comparison.total().failing, failing, "{}", ty);
                prop_assert_eq!(comparison.passes(), failing == 0);
                prop_assert_eq!(comparison.first_failures.len() as u64, failing.min(Comparison::FAILURES_KEPT as u64));
            }
        }
    }

    #[test]
    fn long_runs_of_near_floats_agree_with_the_reference(
        (start, spread) in (any::<u32>(), prop::sample::select(vec![2u32, 400, 1 << 22, 1 << 24])),
        ulp in prop::option::of(0..300u64),
        edge in 0..2500usize,
    ) {
        let expected: Vec<u8> = (0..2500).flat_map(|i: u32| start.wrapping_add(i * 977).to_le_bytes()).collect();
        let moved = |i: u32| start.wrapping_add(i * 977).wrapping_add(i.wrapping_mul(0x9e37_79b1) % spread);
        let actual: Vec<u8> = (0..2500).flat_map(|i| moved(i).to_le_bytes()).collect();
        // A tolerance that one of the pairs meets exactly, or misses by a hair.
        let (e, a) = (float(&expected[4 * edge..][..4]), float(&actual[4 * edge..][..4]));
        let bounds = [(Some((a - e).abs()), None), (Some((a - e).abs() * (1.0 - 1e-12)), None), (None, Some(((a - e) / e).abs())), (None, None)];
        for (atol, rtol) in bounds.into_iter().filter(|(atol, rtol)| atol.or(*rtol).is_none_or(f64::is_finite)) {
            let tolerance = Tolerance { ulp, rtol, atol, ..Tolerance::default() };
            let failing = expected.chunks(4).zip(actual.chunks(4)).filter(|(e, a)| !reference_passes(Scalar::F32, e, a, tolerance));
            let stats = compare(&expected, &actual, &Layout::flat(Type::Scalar(Scalar::F32)), tolerance).floats;
            prop_assert_eq!(stats.failing, failing.count() as u64);
        }
    }

    #[test]
    fn long_runs_of_finite_floats_agree_with_short_ones(
        scalar in prop::sample::select(vec![Scalar::F16, Scalar::F32]),
        pattern in prop::collection::vec((byte(), byte()), 1..40),
        tolerance in prop_oneof![tolerances(), Just(Tolerance::default())],
    ) {
        let (mut expected, mut actual): (Vec<u8>, Vec<u8>) = pattern.iter().copied().cycle().take(9000).unzip();
        for number in expected.chunks_mut(scalar.size()).chain(actual.chunks_mut(scalar.size())) {
            number[scalar.size() - 1] ^= if float(number).is_finite() { 0 } else { 4 };
        }
        assert_same_in_windows(&expected, &actual, &Layout::flat(Type::Scalar(scalar)), tolerance, 40);
    }

    #[test]
    fn long_arrays_of_structs_agree_with_their_elements_one_by_one(
        fields in prop::collection::vec((prop::sample::select(&Scalar::ALL[..]), 1..4usize, 0..3usize), 1..6),
        pattern in prop::collection::vec((byte(), prop::option::weighted(0.1, byte())), 50..200),
        (length, uncertain, tolerance) in (4_000..14_000usize, any::<bool>(), tolerances()),
    ) {
        let mut size = 0;
        let fields = fields.into_iter().map(|(scalar, count, gap)| {
            let field = Field { name: "f".into(), offset: size, ty: Type::Array(Box::new(Type::Scalar(scalar)), count) };
            size += field.ty.size() + gap;
            field
        }).collect();
        let layout = Layout::flat(Type::Struct(Arc::new(Struct { name: "s".into(), size, align: 1, fields, uncertain })));
        let (expected, actual): (Vec<u8>, Vec<u8>) =
            pattern.iter().cycle().take(length).map(|&(old, new)| (old, new.unwrap_or(old))).unzip();
        assert_same_in_windows(&expected, &actual, &layout, tolerance, size);
    }

    #[test]
    fn the_largest_errors_are_the_smallest_tolerances(values in prop::collection::vec((1e-3..1e3f32, 1..900u32), 1..200)) {
        let expected: Vec<u8> = values.iter().flat_map(|(value, _)| value.to_le_bytes()).collect();
        let actual: Vec<u8> = values.iter().flat_map(|(value, ulp)| (value.to_bits() + ulp).to_le_bytes()).collect();
        let layout = Layout::flat(Type::Scalar(Scalar::F32));
        let passes = |ulp, atol| compare(&expected, &actual, &layout, Tolerance { ulp, atol, ..Default::default() }).passes();
        let stats = compare(&expected, &actual, &layout, Tolerance::default()).floats;
        prop_assert_eq!(stats.max_steps, values.iter().map(|(_, ulp)| u64::from(*ulp)).max().unwrap());
        prop_assert!(passes(Some(stats.max_steps), None) && !passes(Some(stats.max_steps - 1), None));
        prop_assert!(passes(None, Some(stats.max_abs)) && !passes(None, Some(stats.max_abs.next_down())));
    }

    #[test]
    fn sorting_forgets_the_order_and_nothing_else(
        (records, shuffled) in prop::collection::vec(prop::collection::vec(byte(), 48), 1..20)
            .prop_flat_map(|records| (Just(records.clone()), Just(records).prop_shuffle())),
    ) {
        let layout = Layout::flat(particle());
        let same = |a: &[u8], b: &[u8]| compare(&sort_records(a, &layout), &sort_records(b, &layout), &layout, Tolerance::default()).passes();
        let (records, mut shuffled) = (records.concat(), shuffled.concat());
        prop_assert!(same(&records, &shuffled));
        shuffled[33] ^= 1;
        prop_assert!(!same(&records, &shuffled));
    }
}

#[test]
fn no_corrupted_byte_passes_unless_it_is_padding() {
    let layout = Layout::flat(particle());
    let expected: Vec<u8> = (0..48 * 2 + 19).map(|index| (index * 37 + 11) as u8).collect();
    for at in 0..expected.len() {
        for bit in 0..8 {
            let mut actual = expected.clone();
            actual[at] ^= 1 << bit;
            let padding = matches!(at % 48, 1..16 | 28..32 | 38..);
            assert_eq!(compare(&expected, &actual, &layout, Tolerance::default()).passes(), padding, "byte {at}");
        }
    }
}

#[test]
fn special_values() {
    let passes = |expected: f32, actual: f32, tolerance| {
        let pad = |value: f32| [value, 1.0].map(f32::to_le_bytes).concat();
        compare(&pad(expected), &pad(actual), &Layout::flat(Type::Scalar(Scalar::F32)), tolerance).passes()
    };
    let loose = Tolerance { ulp: Some(u64::MAX), rtol: Some(1e300), atol: Some(1e300), ..Default::default() };
    let tight = Tolerance { ulp: Some(0), ..Default::default() };
    assert!(!passes(1.0, f32::NAN, Tolerance { outliers: Some(1.0), ..loose }));
    assert!(!passes(1.0, f32::INFINITY, Tolerance { outliers: Some(0.9), ..loose }));
    assert!(!passes(f32::MAX, f32::INFINITY, loose) && !passes(f32::INFINITY, f32::NEG_INFINITY, loose));
    assert!(passes(f32::NAN, -f32::NAN, tight) && !passes(f32::NAN, -f32::NAN, Tolerance::default()));
    assert!(passes(0.0, -0.0, tight) && !passes(0.0, -0.0, Tolerance::default()));
    assert!(!passes(1e-45, 0.0, tight) && passes(1e-45, 0.0, Tolerance { ulp: Some(1), ..tight }));
    let outliers = |share| Tolerance { outliers: Some(share), ..Default::default() };
    assert!(passes(1.0, 9.0, outliers(0.5)) && !passes(1.0, 9.0, outliers(0.49)));
}

#[test]
fn places_are_named_across_blocks_and_windows() {
    let layout = Layout::flat(particle());
    let expected = vec![0; 48 * 10_000];
    let mut actual = expected.clone();
    actual[48 * 9_017 + 21] = 1;
    let mut comparison = Comparison::new(&layout, Tolerance::default());
    expected.chunks(48 * 4_000).zip(actual.chunks(48 * 4_000)).for_each(|(e, a)| comparison.feed(e, a));
    assert_eq!(layout.place(comparison.first_failures[0].offset), "[9017].vel.y");
    assert_eq!(comparison.total().numbers, 7 * 10_000);
    let grid = Layout { shape: vec![4, 10], ..Layout::flat(Type::Scalar(Scalar::F32)) };
    assert_eq!(grid.place(4 * 23), "[2][3]");
    assert_eq!(Layout { image: true, ..grid }.place(4 * 23), "(3, 2)");
}

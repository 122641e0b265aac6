//! Types and random inputs that several tests share.

use clreplay_compare::{Field, Layout, Scalar, Struct, Tolerance, Type};
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::Arc;

pub const PARTICLE_SIZE: usize = 48;

/// The same cases on every run, and few enough for a debug build.
pub fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn tolerances() -> impl Strategy<Value = Tolerance> {
    let parts = (option::of(0..300u64), option::of(0.0..0.5), option::of(0.0..2.0), option::of(0..300u64));
    parts.prop_map(|(ulp, rtol, atol, int)| Tolerance { ulp, rtol, atol, int, outliers: None })
}

/// Any byte, but often one of those that make zeros, infinities, NaNs and extremes.
pub fn byte() -> impl Strategy<Value = u8> {
    prop_oneof![any::<u8>(), prop::sample::select(&[0, 0, 0x80, 0x7f, 0xff, 0xf0, 0x7c, 0x3f])]
}

/// An expected and an actual byte, of which the second is drawn anew with this probability.
pub fn byte_pair(probability: f64) -> impl Strategy<Value = (u8, u8)> {
    (byte(), option::weighted(probability, byte())).prop_map(|(old, new)| (old, new.unwrap_or(old)))
}

pub fn floats() -> Layout {
    Layout::flat(Type::Scalar(Scalar::F32))
}

/// An array of `struct { uchar tag; float3 vel; short hits[3]; }`.
pub fn particles() -> Layout {
    let fields = vec![
        Field { name: "tag".into(), offset: 0, ty: Type::Scalar(Scalar::U8) },
        Field { name: "vel".into(), offset: 16, ty: Type::Vector(Scalar::F32, 3) },
        Field { name: "hits".into(), offset: 32, ty: Type::Array(Box::new(Type::Scalar(Scalar::I16)), 3) },
    ];
    let particle = Struct { name: "particle".into(), size: PARTICLE_SIZE, align: 16, fields, uncertain: false };
    Layout::flat(Type::Struct(Arc::new(particle)))
}

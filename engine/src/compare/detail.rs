//! The histogram, the map and the pictures of one region's differences.

use crate::results::arg::{Bar, Counts, Detail};
use crate::types::picture::{Picture, Raster};
use clreplay_compare::{Comparison as ElementComparison, Difference, Layout};
use std::collections::BTreeMap;
use std::ops::ControlFlow;

const MAP_CELLS: usize = 200;
const LONGEST_SIDE: usize = 512;
/// The largest region that gets pictures, which need both versions in memory.
const LARGEST_PICTURED: usize = 512 << 20;
const RED: [f64; 3] = [255.0, 64.0, 64.0];
const AMBER: [f64; 3] = [240.0, 180.0, 40.0];

/// One bar of the histogram, in the order of the bars. The numbers are the bits that it takes to write an error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bucket {
    Integer(u32),
    Float(u32),
    NotFinite,
}

impl Bucket {
    fn of(difference: &Difference) -> Self {
        let outcome = difference.outcome;
        let bits = u64::BITS - outcome.steps.leading_zeros();
        if !difference.scalar.is_float() {
            return Self::Integer(bits);
        }
        if outcome.inexcusable || outcome.infinite { Self::NotFinite } else { Self::Float(bits) }
    }

    fn label(self) -> String {
        match self {
            Self::Integer(bits) => range_label(bits),
            Self::Float(bits) => range_label(bits) + " ULP",
            Self::NotFinite => "NaN or inf".into(),
        }
    }
}

fn range_label(bits: u32) -> String {
    match bits {
        0 | 1 => bits.to_string(),
        2..=13 => format!("{}–{}", 1u64 << (bits - 1), (1u64 << bits) - 1),
        _ => format!("2^{}–2^{bits}", bits - 1),
    }
}

/// The differences that one pixel of a picture covers.
#[derive(Clone, Copy, Default)]
struct PixelError {
    largest: f64,
    fails: bool,
}

pub(super) struct DetailBuilder {
    size: usize,
    raster: Option<Raster>,
    buckets: BTreeMap<Bucket, Counts>,
    map: Vec<Counts>,
    /// One for each pixel of the raster. None where nothing differs.
    pixel_errors: Vec<Option<PixelError>>,
    pictures: Option<[String; 3]>,
}

impl DetailBuilder {
    pub(super) fn new(layout: &Layout, size: usize) -> Self {
        let raster = if size <= LARGEST_PICTURED { Raster::of(layout) } else { None };
        let raster = raster.map(|raster| raster.shrunk_to(LONGEST_SIDE));
        let pixels = raster.as_ref().map_or(0, |raster| raster.width() * raster.height());
        let cells = MAP_CELLS.min(size.div_ceil(layout.element.size()));
        Self {
            size,
            raster,
            buckets: BTreeMap::new(),
            map: vec![Counts::default(); cells],
            pixel_errors: vec![None; pixels],
            pictures: None,
        }
    }

    /// Adds the window that `elements` is about to be fed.
    pub(super) fn add(&mut self, elements: &ElementComparison, expected: &[u8], actual: &[u8]) {
        let _ = elements.each_difference(expected, actual, |difference| {
            self.add_difference(&difference);
            ControlFlow::Continue(())
        });
    }

    fn add_difference(&mut self, difference: &Difference) {
        let fails = difference.outcome.fails;
        let bucket = Bucket::of(difference);
        self.buckets.entry(bucket).or_default().add(fails);

        let cell = difference.offset * self.map.len() / self.size;
        self.map[cell].add(fails);

        if let Some(pixel) = self.raster.as_ref().and_then(|raster| raster.pixel_at(difference.offset)) {
            let error = if bucket == Bucket::NotFinite { f64::INFINITY } else { difference.outcome.abs };
            let known = self.pixel_errors[pixel].get_or_insert_default();
            known.largest = known.largest.max(error);
            known.fails |= fails;
        }
    }

    pub(super) fn wants_pictures(&self) -> bool {
        self.raster.is_some()
    }

    /// Draws the pictures, once every window is added.
    pub(super) fn draw(&mut self, expected: &[u8], actual: &[u8]) {
        let Some(raster) = &self.raster else { return };
        // One scale for both, or an error in brightness would not show.
        let scale = raster.scale(expected);
        let pictures = [raster.draw(expected, scale), raster.draw(actual, scale), self.difference_picture(raster)];
        self.pictures = Some(pictures.map(|picture| picture.data_url()));
    }

    /// Draws red where it fails and amber where it only differs, brighter for larger errors.
    fn difference_picture(&self, raster: &Raster) -> Picture {
        let errors = self.pixel_errors.iter().flatten().map(|error| error.largest);
        let largest = errors.filter(|error| error.is_finite()).fold(f64::MIN_POSITIVE, f64::max);

        let mut bytes = Vec::new();
        for error in &self.pixel_errors {
            let Some(error) = error else {
                bytes.extend([0; 3]);
                continue;
            };
            let strength = 0.45 + 0.55 * (error.largest / largest).min(1.0);
            let colour = if error.fails { RED } else { AMBER };
            bytes.extend(colour.map(|full| (full * strength) as u8));
        }
        Picture { width: raster.width(), height: raster.height(), channels: 3, bytes }
    }

    pub(super) fn finish(self, against_noise: Vec<Bar>) -> Detail {
        let histogram = self.buckets.into_iter().map(|(bucket, counts)| Bar { label: bucket.label(), counts });
        Detail { histogram: histogram.collect(), against_noise, map: self.map, pictures: self.pictures }
    }
}

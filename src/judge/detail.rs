//! The histogram, the map and the pictures of the HTML report.

use crate::picture::{Picture, Raster};
use crate::report::{Bar, Detail};
use clreplay_compare::{Comparison, Layout};
use std::collections::BTreeMap;
use std::ops::ControlFlow;

const MAP_CELLS: usize = 200;
const LONGEST_SIDE: usize = 512;
/// Pictures need both versions in memory.
const LARGEST_PICTURED: usize = 512 << 20;
const NOT_A_NUMBER: u32 = u32::MAX;

pub(super) struct Detailer {
    size: usize,
    raster: Option<Raster>,
    /// By whether the numbers are floats and by the bits in their error: how many pass, and how many fail.
    buckets: BTreeMap<(bool, u32), [u64; 2]>,
    map: Vec<[u64; 2]>,
    /// For each pixel of the difference picture: the largest error, and whether any number in it fails.
    worst: Vec<(f64, bool)>,
}

impl Detailer {
    pub(super) fn new(layout: &Layout, size: usize) -> Self {
        let raster =
            Raster::of(layout).filter(|_| size <= LARGEST_PICTURED).map(|raster| raster.shrunk_to(LONGEST_SIDE));
        let pixels = raster.as_ref().map_or(0, |raster| raster.width() * raster.height());
        let cells = MAP_CELLS.min(size.div_ceil(layout.element.size()));
        Self { size, raster, buckets: BTreeMap::new(), map: vec![[0; 2]; cells], worst: vec![(-1.0, false); pixels] }
    }

    pub(super) fn wants_pictures(&self) -> bool {
        self.raster.is_some()
    }

    pub(super) fn feed(&mut self, comparison: &Comparison, expected: &[u8], actual: &[u8]) {
        let _ = comparison.each_difference(expected, actual, |difference| {
            let (outcome, float) = (difference.outcome, difference.scalar.is_float());
            let special = float && (outcome.inexcusable || outcome.infinite);
            let bucket = if special { NOT_A_NUMBER } else { u64::BITS - outcome.steps.leading_zeros() };
            self.buckets.entry((float, bucket)).or_default()[usize::from(outcome.fails)] += 1;
            let cell = difference.offset * self.map.len() / self.size;
            self.map[cell][usize::from(outcome.fails)] += 1;
            if let Some(pixel) = self.raster.as_ref().and_then(|raster| raster.pixel_at(difference.offset)) {
                let (error, fails) = &mut self.worst[pixel];
                (*error, *fails) =
                    (error.max(if special { f64::INFINITY } else { outcome.abs }), *fails | outcome.fails);
            }
            ControlFlow::Continue(())
        });
    }

    pub(super) fn finish(self, pictured: Option<(&[u8], &[u8])>) -> Detail {
        let bar = |(&(float, bucket), &[passing, failing]): (&(bool, u32), &[u64; 2])| {
            let unit = if float { " ULP" } else { "" };
            let label = match bucket {
                NOT_A_NUMBER => "NaN or inf".into(),
                0 | 1 => format!("{bucket}{unit}"),
                2..=13 => format!("{}–{}{unit}", 1u64 << (bucket - 1), (1u64 << bucket) - 1),
                _ => format!("2^{}–2^{bucket}{unit}", bucket - 1),
            };
            Bar { label, passing, failing }
        };
        let pictures = self.raster.as_ref().zip(pictured).map(|(raster, (expected, actual))| {
            // One scale for both, or an error in brightness would not show.
            let scale = raster.scale(expected);
            let pictures = [raster.draw(expected, scale), raster.draw(actual, scale), self.difference(raster)];
            pictures.map(|picture| picture.data_url())
        });
        Detail { histogram: self.buckets.iter().map(bar).collect(), map: self.map, pictures }
    }

    /// Red where it fails and amber where it only differs, brighter for larger errors.
    fn difference(&self, raster: &Raster) -> Picture {
        let largest = self
            .worst
            .iter()
            .map(|(error, _)| *error)
            .filter(|error| error.is_finite())
            .fold(f64::MIN_POSITIVE, f64::max);
        let colour = |&(error, fails): &(f64, bool)| {
            let strength = if error < 0.0 { 0.0 } else { 0.45 + 0.55 * (error / largest).min(1.0) };
            (if fails { [255.0, 64.0, 64.0] } else { [240.0, 180.0, 40.0] }).map(|full: f64| (full * strength) as u8)
        };
        Picture {
            width: raster.width(),
            height: raster.height(),
            channels: 3,
            bytes: self.worst.iter().flat_map(colour).collect(),
        }
    }
}

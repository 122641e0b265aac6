//! Comparing two buffers, whole or window by window.

use crate::comparison::element::FlatElement;
use crate::comparison::measure::measure;
use crate::comparison::noise::Noise;
use crate::comparison::outcome::{Outcome, Thresholds};
use crate::comparison::stats::Stats;
use crate::comparison::tile_mask::{MaskedTiles, TileMask};
use crate::comparison::tolerance::Tolerance;
use crate::layout::Layout;
use crate::run::Run;
use crate::scalar::Scalar;
use rayon::prelude::*;
use std::ops::ControlFlow;

/// The bytes that one thread takes at a time: few enough to stay in a core's cache between the check for equality
/// and the measuring.
const BLOCK: usize = 128 << 10;
/// The bytes that are masked at a time: few enough that a core's cache holds both sides, the masks, and what they keep.
const TILE: usize = 4 << 10;
/// The bytes in a run below which masking whole tiles is faster than measuring each run.
const SHORT_RUN: usize = 256;

/// One number that differs.
#[derive(Debug, Clone, Copy)]
pub struct Difference {
    pub offset: usize,
    pub scalar: Scalar,
    pub expected: u64,
    pub actual: u64,
    pub outcome: Outcome,
}

/// How two buffers differ, as far as they have been fed.
#[derive(Debug, Clone)]
pub struct Comparison {
    pub floats: Stats,
    pub integers: Stats,
    /// Pointers, unions, and bytes of unknown type.
    pub bytes: Stats,
    /// The first few numbers that lie outside the tolerance.
    pub first_failures: Vec<Difference>,
    pub tolerance: Tolerance,
    noise: Option<Noise>,
    element: FlatElement,
    /// [`TILE`], rounded up to whole elements.
    tile_size: usize,
    /// The masks for a tile. Empty where runs are long.
    masks: Vec<TileMask>,
    bytes_fed: usize,
}

/// Compares two whole buffers of the same length.
///
/// ```
/// use clreplay_compare::{Layout, Tolerance, Type, compare};
///
/// let floats = Layout::flat(Type::builtin("float").unwrap());
/// let expected = 1f32.to_le_bytes();
/// let actual = 1f32.next_up().to_le_bytes();
/// assert!(!compare(&expected, &actual, &floats, Tolerance::default()).passes());
///
/// let one_ulp = Tolerance { ulp: Some(1), ..Tolerance::default() };
/// assert!(compare(&expected, &actual, &floats, one_ulp).passes());
/// ```
pub fn compare(expected: &[u8], actual: &[u8], layout: &Layout, tolerance: Tolerance) -> Comparison {
    let mut comparison = Comparison::new(layout, tolerance);
    comparison.feed(expected, actual);
    comparison
}

impl Comparison {
    /// The most that `first_failures` holds.
    pub const FAILURES_KEPT: usize = 5;

    pub fn new(layout: &Layout, tolerance: Tolerance) -> Self {
        let element = FlatElement::new(&layout.element);
        let tile_size = TILE.next_multiple_of(element.size);
        let worth_masking = tile_size <= BLOCK && element.runs_in(tile_size).count() > tile_size / SHORT_RUN;
        let masks =
            if worth_masking { TileMask::for_each_kind(element.runs_in(tile_size), tile_size) } else { Vec::new() };

        Self {
            floats: Stats::default(),
            integers: Stats::default(),
            bytes: Stats::default(),
            first_failures: Vec::new(),
            tolerance,
            noise: None,
            element,
            tile_size,
            masks,
            bytes_fed: 0,
        }
    }

    /// Also passes what a kernel's rounding noise explains.
    pub fn with_noise(self, noise: Option<Noise>) -> Self {
        Self { noise, ..self }
    }

    /// Compares the next window. Every window but the last must hold whole elements.
    pub fn feed(&mut self, expected: &[u8], actual: &[u8]) {
        assert!(expected.len() == actual.len() && self.bytes_fed.is_multiple_of(self.element.size));
        let block_size = BLOCK.next_multiple_of(self.tile_size);
        let measured = self.measure_blocks(expected, actual, block_size);

        let blocks = expected.chunks(block_size).zip(actual.chunks(block_size));
        for ((expected, actual), mut stats) in blocks.zip(measured) {
            if self.noise.is_some() && stats.has_failures() {
                self.count_failures_again(expected, actual, &mut stats);
            }
            if self.first_failures.len() < Self::FAILURES_KEPT && stats.has_failures() {
                self.keep_first_failures(expected, actual);
            }
            self.floats.add(&stats.floats);
            self.integers.add(&stats.integers);
            self.bytes.add(&stats.bytes);
            self.bytes_fed += expected.len();
        }
    }

    /// The statistics of floats, integers and bytes together.
    pub fn total(&self) -> Stats {
        let mut total = self.floats;
        total.add(&self.integers);
        total.add(&self.bytes);
        total
    }

    /// Whether every number lies within the tolerance, but for the outliers that it allows.
    pub fn passes(&self) -> bool {
        let total = self.total();
        if total.failing == 0 {
            return true;
        }
        if total.inexcusable > 0 || total.infinite > 0 {
            return false;
        }

        let share = total.failing as f64 / (total.numbers - self.bytes.numbers) as f64;
        share <= self.tolerance.outliers.unwrap_or(0.0)
    }

    /// Visits each differing number of the window that would be fed next, in order.
    pub fn each_difference(
        &self,
        expected: &[u8],
        actual: &[u8],
        mut visit: impl FnMut(Difference) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let thresholds = Thresholds::new(self.tolerance);
        for Run { offset, scalar, count, exact } in self.element.runs_in(expected.len()) {
            for index in 0..count {
                let at = offset + index * scalar.size();
                let expected = scalar.bits(&expected[at..]);
                let actual = scalar.bits(&actual[at..]);
                if expected != actual {
                    let offset = self.bytes_fed + at;
                    let mut outcome = thresholds.outcome(scalar, exact, expected, actual);
                    if let Some(noise) = &self.noise {
                        outcome.fails &= !noise.excuses(offset, scalar, [expected, actual], outcome);
                    }
                    visit(Difference { offset, scalar, expected, actual, outcome })?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// The fast loops know only the tolerance, and not the noise.
    fn count_failures_again(&self, expected: &[u8], actual: &[u8], stats: &mut BlockStats) {
        stats.floats.failing = 0;
        stats.integers.failing = 0;
        let _ = self.each_difference(expected, actual, |Difference { scalar, outcome, .. }| {
            if scalar.is_float() {
                stats.floats.failing += u64::from(outcome.fails);
            } else if !outcome.inexcusable {
                stats.integers.failing += u64::from(outcome.fails);
            }
            ControlFlow::Continue(())
        });
    }

    fn keep_first_failures(&mut self, expected: &[u8], actual: &[u8]) {
        let mut failures = std::mem::take(&mut self.first_failures);
        let _ = self.each_difference(expected, actual, |difference| {
            if difference.outcome.fails {
                failures.push(difference);
            }
            if failures.len() < Self::FAILURES_KEPT { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        self.first_failures = failures;
    }

    /// The statistics of each block. A single block stays on this thread.
    fn measure_blocks(&self, expected: &[u8], actual: &[u8], block_size: usize) -> Vec<BlockStats> {
        if expected.len() <= block_size {
            return vec![self.measure_block(expected, actual)];
        }
        let blocks = expected.par_chunks(block_size).zip(actual.par_chunks(block_size));
        blocks.map(|(expected, actual)| self.measure_block(expected, actual)).collect()
    }

    fn measure_block(&self, expected: &[u8], actual: &[u8]) -> BlockStats {
        let whole_tiles = expected.len() / self.tile_size;
        let masked_length = if self.masks.is_empty() { 0 } else { whole_tiles * self.tile_size };

        let mut stats = BlockStats::default();
        self.measure_by_tile(&expected[..masked_length], &actual[..masked_length], &mut stats);
        self.measure_by_run(&expected[masked_length..], &actual[masked_length..], &mut stats);
        stats
    }

    fn measure_by_tile(&self, expected: &[u8], actual: &[u8], stats: &mut BlockStats) {
        let thresholds = Thresholds::new(self.tolerance);
        let mut masked = MaskedTiles::default();
        for (expected, actual) in expected.chunks(self.tile_size).zip(actual.chunks(self.tile_size)) {
            for mask in &self.masks {
                stats.class_of(mask.run).add(&mask.measure(thresholds, expected, actual, &mut masked));
            }
        }
    }

    fn measure_by_run(&self, expected: &[u8], actual: &[u8], stats: &mut BlockStats) {
        let thresholds = Thresholds::new(self.tolerance);
        for run in self.element.runs_in(expected.len()) {
            let expected = &expected[run.offset..run.end()];
            let actual = &actual[run.offset..run.end()];
            let class = stats.class_of(run);
            if expected == actual {
                class.numbers += run.count as u64;
            } else {
                class.add(&measure(run, thresholds, expected, actual));
            }
        }
    }
}

/// The statistics of one block, for each class of number.
#[derive(Default)]
struct BlockStats {
    floats: Stats,
    integers: Stats,
    bytes: Stats,
}

impl BlockStats {
    fn class_of(&mut self, run: Run) -> &mut Stats {
        if run.exact {
            &mut self.bytes
        } else if run.scalar.is_float() {
            &mut self.floats
        } else {
            &mut self.integers
        }
    }

    fn has_failures(&self) -> bool {
        self.floats.failing > 0 || self.integers.failing > 0 || self.bytes.failing > 0
    }
}

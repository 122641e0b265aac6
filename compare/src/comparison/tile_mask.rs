//! Lets vector instructions compare arrays of structs and 3-vectors, whose runs are too short for them.
//!
//! A tile is a few kilobytes of whole elements. With all but one kind of number zeroed on both sides, it is a plain
//! array of that kind: equal zeros add nothing to any statistic but the count.

use crate::comparison::measure::measure;
use crate::comparison::outcome::Thresholds;
use crate::comparison::stats::Stats;
use crate::run::Run;
use multiversion::multiversion;

/// A mask that keeps the numbers of one kind in a tile, and zeroes the rest.
#[derive(Debug, Clone)]
pub(crate) struct TileMask {
    /// The whole tile as such numbers. Its offset is not 0 for the unaligned fields of a packed struct.
    pub run: Run,
    mask: Vec<u8>,
    /// How many numbers the mask keeps.
    numbers: u64,
}

/// Room for what a mask keeps of the two sides, which serves for one tile after another.
#[derive(Default)]
pub(crate) struct MaskedTiles {
    expected: Vec<u8>,
    actual: Vec<u8>,
}

impl TileMask {
    /// One mask for each kind of number among the runs of a tile.
    pub(crate) fn for_each_kind(runs: impl Iterator<Item = Run>, tile_size: usize) -> Vec<Self> {
        let mut masks: Vec<Self> = Vec::new();
        for run in runs {
            let size = run.scalar.size();
            let offset = run.offset % size;
            let whole_tile = Run { offset, count: (tile_size - offset) / size, ..run };

            if let Some(known) = masks.iter_mut().find(|mask| mask.run == whole_tile) {
                known.keep(run);
            } else {
                let mut new = Self { run: whole_tile, mask: vec![0; whole_tile.count * size], numbers: 0 };
                new.keep(run);
                masks.push(new);
            }
        }
        masks
    }

    fn keep(&mut self, run: Run) {
        let start = self.run.offset;
        self.mask[run.offset - start..run.end() - start].fill(u8::MAX);
        self.numbers += run.count as u64;
    }

    /// The statistics of the numbers that this mask keeps of one tile.
    pub(crate) fn measure(
        &self,
        thresholds: Thresholds,
        expected: &[u8],
        actual: &[u8],
        masked: &mut MaskedTiles,
    ) -> Stats {
        self.apply(expected, &mut masked.expected);
        self.apply(actual, &mut masked.actual);
        Stats { numbers: self.numbers, ..measure(self.run, thresholds, &masked.expected, &masked.actual) }
    }

    fn apply(&self, tile: &[u8], masked: &mut Vec<u8>) {
        masked.resize(self.mask.len(), 0);
        bitwise_and(masked, &tile[self.run.offset..], &self.mask);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn bitwise_and(masked: &mut [u8], bytes: &[u8], mask: &[u8]) {
    for (masked, (byte, mask)) in masked.iter_mut().zip(bytes.iter().zip(mask)) {
        *masked = byte & mask;
    }
}

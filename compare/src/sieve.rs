//! Lets vector instructions compare arrays of structs and 3-vectors, whose runs are too short for them.
//!
//! With all but one kind of number zeroed on both sides, a tile is a plain array of that kind: equal zeros add
//! nothing to any statistic but the count.

use crate::judge::{Rule, measure};
use crate::{Run, Stats};
use multiversion::multiversion;

/// Keeps the numbers of one kind in a tile.
#[derive(Debug, Clone)]
pub(crate) struct Sieve {
    /// The whole tile as such numbers. Its offset is not 0 for the unaligned fields of a packed struct.
    pub run: Run,
    mask: Vec<u8>,
    numbers: u64,
}

impl Sieve {
    /// One for each kind among the runs of a tile.
    pub(crate) fn all(runs: impl Iterator<Item = Run>, tile: usize) -> Vec<Self> {
        let mut sieves: Vec<Self> = Vec::new();
        for run in runs {
            let (size, offset) = (run.scalar.size(), run.offset % run.scalar.size());
            let whole = Run { offset, count: (tile - offset) / size, ..run };
            let known = sieves.iter().position(|sieve| sieve.run == whole).unwrap_or_else(|| {
                sieves.push(Self { run: whole, mask: vec![0; whole.count * size], numbers: 0 });
                sieves.len() - 1
            });
            sieves[known].mask[run.offset - offset..run.end() - offset].fill(u8::MAX);
            sieves[known].numbers += run.count as u64;
        }
        sieves
    }

    pub(crate) fn measure(&self, rule: Rule, tiles: [&[u8]; 2], scratch: &mut [Vec<u8>; 2]) -> Stats {
        for (kept, tile) in scratch.iter_mut().zip(tiles) {
            kept.resize(self.mask.len(), 0);
            keep(kept, &tile[self.run.offset..], &self.mask);
        }
        Stats { numbers: self.numbers, ..measure(self.run, rule, &scratch[0], &scratch[1]) }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn keep(kept: &mut [u8], bytes: &[u8], mask: &[u8]) {
    for (kept, (byte, mask)) in kept.iter_mut().zip(bytes.iter().zip(mask)) {
        *kept = byte & mask;
    }
}

//! Another content for memory that nobody wrote, and what a kernel's run on it shows.
//!
//! A byte is *untouched* if a run on the fill leaves the fill, and a run on the recorded input leaves that input.

use std::ops::Range;

/// The units that are looked at together, before they are looked at one by one.
const BLOCK: usize = 256;
const WORD: usize = 8;
/// What the words are as numbers, in turn. Seven shares no factor with the usual strides.
const KINDS: [Kind; 7] =
    [Kind::Positive, Kind::Negative, Kind::Nan, Kind::Positive, Kind::Nan, Kind::Negative, Kind::Positive];
const WORDS_IN_TILE: usize = KINDS.len() * 577;

/// No one value shows every use: `fmax` drops a NaN or a negative number, and a factor of zero drops all but a NaN.
#[derive(Clone, Copy)]
enum Kind {
    Positive,
    Negative,
    Nan,
}

/// Bytes that are far from zero as any type. They vary with the place, so that a copy of them shows too.
pub struct Fill {
    tile: Vec<u8>,
}

impl Fill {
    /// The fill of one allocation. Equal seeds give equal fills.
    pub fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut tile = Vec::with_capacity(WORDS_IN_TILE * WORD);
        for kind in KINDS.iter().cycle().take(WORDS_IN_TILE) {
            for place in 0..WORD {
                tile.push(match kind {
                    Kind::Positive => random.u8(0x41..=0x5a),
                    Kind::Negative => random.u8(0xc1..=0xda),
                    Kind::Nan if place % 2 == 1 => 0x7f,
                    Kind::Nan => random.u8(0xf8..=0xff),
                });
            }
        }
        Self { tile }
    }

    /// Writes the part of the fill that starts at `offset`.
    pub fn write(&self, offset: usize, bytes: &mut [u8]) {
        let start = offset % self.tile.len();
        let (head, rest) = bytes.split_at_mut(bytes.len().min(self.tile.len() - start));
        head.copy_from_slice(&self.tile[start..start + head.len()]);
        for piece in rest.chunks_mut(self.tile.len()) {
            piece.copy_from_slice(&self.tile[..piece.len()]);
        }
    }
}

/// One stretch of unwritten memory around two runs of a kernel. The slices have one length.
pub struct TwoRuns<'a> {
    pub input: &'a [u8],
    pub output: &'a [u8],
    pub fill: &'a [u8],
    pub output_on_fill: &'a [u8],
    /// The bytes that count as touched together. More than one serves where runs may order their numbers differently.
    pub unit: usize,
}

impl TwoRuns<'_> {
    /// Puts the input into `target` where the kernel left memory untouched. Returns whether it did anywhere.
    pub fn restore_untouched(&self, target: &mut [u8]) -> bool {
        let mut restored = false;
        self.each_untouched(|part| {
            target[part.clone()].copy_from_slice(&self.input[part]);
            restored = true;
        });
        restored
    }

    /// Puts the fill into `target` where the kernel left memory untouched, and another kernel's output on the same
    /// fill shows a store. Returns whether it did anywhere.
    pub fn expose_lost_stores(&self, other_on_fill: &[u8], target: &mut [u8]) -> bool {
        let mut exposed = false;
        self.each_untouched(|untouched| {
            if are_equal(other_on_fill, self.fill, &untouched) {
                return;
            }
            for part in parts(untouched, self.unit).filter(|part| !are_equal(other_on_fill, self.fill, part)) {
                target[part.clone()].copy_from_slice(&self.fill[part]);
                exposed = true;
            }
        });
        exposed
    }

    fn each_untouched(&self, mut visit: impl FnMut(Range<usize>)) {
        // Most blocks are written as a whole, or not at all.
        for block in parts(0..self.fill.len(), self.unit * BLOCK) {
            if self.is_untouched(&block) {
                visit(block);
            } else if !are_equal(self.output_on_fill, self.output, &block) {
                for part in parts(block, self.unit).filter(|part| self.is_untouched(part)) {
                    visit(part);
                }
            }
        }
    }

    fn is_untouched(&self, part: &Range<usize>) -> bool {
        are_equal(self.output_on_fill, self.fill, part) && are_equal(self.output, self.input, part)
    }
}

fn are_equal(one: &[u8], other: &[u8], part: &Range<usize>) -> bool {
    one[part.clone()] == other[part.clone()]
}

fn parts(whole: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    whole.clone().step_by(size).map(move |start| start..whole.end.min(start + size))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(seed: u64, offset: usize, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        Fill::new(seed).write(offset, &mut bytes);
        bytes
    }

    #[test]
    fn a_fill_depends_on_the_place_and_the_seed_alone() {
        let whole = filled(1, 0, 100_000);
        assert_eq!(filled(1, 32_301, 50_000), whole[32_301..82_301]);
        assert_ne!(filled(2, 0, 8), whole[..8]);
        assert!(whole.iter().all(|&byte| byte > 0x40));
    }

    #[test]
    fn every_stride_of_a_power_of_two_meets_each_kind_of_float() {
        let bytes = filled(0, 0, 1 << 16);
        for stride in [8, 64, 4096] {
            let floats: Vec<_> =
                bytes.chunks(stride).map(|at| f32::from_le_bytes(*at.first_chunk().unwrap())).collect();
            assert!(floats[0] > 1.0 && floats.iter().any(|x| x.is_nan()) && floats.iter().any(|&x| x < -1.0));
        }
    }

    /// A kernel that leaves the first two bytes alone, stores a zero, and adds to a byte that absorbs it.
    const RUNS: TwoRuns =
        TwoRuns { input: &[0; 4], output: &[0, 0, 0, 1], fill: &[7; 4], output_on_fill: &[7, 7, 0, 7], unit: 1 };

    #[test]
    fn only_what_both_runs_leave_is_untouched() {
        let mut target = RUNS.output_on_fill.to_vec();
        assert!(RUNS.restore_untouched(&mut target));
        assert_eq!(target, [0, 0, 0, 7]);
    }

    #[test]
    fn a_store_is_lost_where_only_the_other_kernel_makes_it() {
        let mut target = RUNS.output.to_vec();
        assert!(!RUNS.expose_lost_stores(&[7, 7, 0, 1], &mut target));
        assert!(RUNS.expose_lost_stores(&[7, 0, 0, 1], &mut target));
        assert_eq!(target, [0, 7, 0, 1]);
    }

    #[test]
    fn a_unit_is_untouched_only_as_a_whole() {
        assert!(!TwoRuns { unit: 4, ..RUNS }.restore_untouched(&mut [0; 4]));
    }
}

//! How far rounding noise moves each number of a buffer.

use crate::comparison::element::FlatElement;
use crate::comparison::spread::{ALLOWED, Spread, deviation};
use crate::layout::Layout;
use crate::scalar::Scalar;
use rayon::prelude::*;

/// The bytes that one thread takes at a time, and that take no room if nothing in them moves.
const BLOCK: usize = 16 << 10;
const SAMPLED_FROM: usize = 16 << 20;

/// The values that each number took in runs with noise. The default is that of a buffer in which nothing moved.
#[derive(Debug, Clone, Default)]
pub struct Envelope {
    block_size: usize,
    /// For each number, the words of its [`Spread`] one after the other, each of the number's own size.
    blocks: Vec<Vec<u8>>,
}

impl Envelope {
    /// Takes in one run with noise. `quiet` is the buffer after a run without, and must be the same each time.
    pub fn widen(&mut self, quiet: &[u8], noisy: &[u8], layout: &Layout) {
        let element = FlatElement::new(&layout.element);
        if self.blocks.is_empty() {
            self.block_size = BLOCK.next_multiple_of(element.size);
            self.blocks = vec![Vec::new(); quiet.len().div_ceil(self.block_size)];
        }

        let runs = quiet.par_chunks(self.block_size).zip(noisy.par_chunks(self.block_size));
        runs.zip(&mut self.blocks).filter(|((quiet, noisy), _)| quiet != noisy).for_each(|((quiet, noisy), block)| {
            let is_new = block.is_empty();
            block.resize(quiet.len() * Spread::WORDS, 0);
            for run in element.runs_in(quiet.len()).filter(|run| !run.exact) {
                let [quiet, noisy] = [quiet, noisy].map(|bytes| &bytes[run.offset..run.end()]);
                let spreads = &mut block[run.offset * Spread::WORDS..];
                // With its type as a constant, the loop is several times as fast.
                match run.scalar {
                    Scalar::F32 => widen_run(Scalar::F32, quiet, noisy, spreads, is_new),
                    other => widen_run(other, quiet, noisy, spreads, is_new),
                }
            }
        });
    }

    #[inline(always)]
    fn spread(&self, offset: usize, scalar: Scalar) -> Option<Spread> {
        let block = self.blocks.get(offset.checked_div(self.block_size)?).filter(|block| !block.is_empty())?;
        Some(Spread::read(scalar, &block[offset % self.block_size * Spread::WORDS..]))
    }

    /// The furthest that the number at `offset` has moved.
    pub fn noise(&self, offset: usize, scalar: Scalar) -> f64 {
        self.spread(offset, scalar).map_or(0.0, |spread| spread.noise())
    }

    /// How far below and above its expected value the number at `offset` surely passes.
    pub(crate) fn leeway(&self, offset: usize, scalar: Scalar, expected: u64) -> [f64; 2] {
        self.spread(offset, scalar).map_or([0.0; 2], |spread| spread.leeway(expected))
    }

    /// How many times its noise two versions of a number are apart, given as bits. None if no multiple of it would do.
    pub fn times(&self, offset: usize, scalar: Scalar, expected: u64, actual: u64) -> Option<f64> {
        let times = match scalar {
            Scalar::F32 => self.spread(offset, Scalar::F32)?.times(expected, actual),
            other => self.spread(offset, other)?.times(expected, actual),
        };
        times.filter(|times| times.is_finite())
    }

    /// Of the numbers that a kernel changes or that the noise moves, the share in which it would excuse an error of
    /// `error` times their size. That is their magnitude, or else what the kernel changed them by if that is less.
    pub fn share_excusing(&self, error: f64, before: &[u8], after: &[u8], layout: &Layout) -> f64 {
        // A sample will do for a large buffer. With no small factor, its step reaches every field of a struct.
        let step = 1 + 2 * 3 * 5 * 7 * (after.len() / SAMPLED_FROM);
        let mut sizes_and_noise = Vec::new();
        for (at, scalar) in FlatElement::new(&layout.element).numbers_in(after.len()).step_by(step) {
            let [old, new] = [before, after].map(|bytes| scalar.bits(&bytes[at..]));
            let noise = self.noise(at, scalar);
            let magnitude = deviation(scalar, 0, new).abs();
            if old != new {
                sizes_and_noise.push((magnitude.min(deviation(scalar, old, new).abs()), noise));
            } else if noise > 0.0 {
                sizes_and_noise.push((magnitude, noise));
            }
        }
        if sizes_and_noise.is_empty() {
            return 0.0;
        }

        // What should be zero is all noise, and is well checked if that is small beside its neighbours.
        let upper_quartile = 3 * sizes_and_noise.len() / 4;
        let (_, &mut (usual_size, _), _) =
            sizes_and_noise.select_nth_unstable_by(upper_quartile, |one, other| one.0.total_cmp(&other.0));
        let excuses = |&&(size, noise): &&(f64, f64)| noise > 0.0 && ALLOWED * noise >= error * size.max(usual_size);
        sizes_and_noise.iter().filter(excuses).count() as f64 / sizes_and_noise.len() as f64
    }
}

#[inline(always)]
fn widen_run(scalar: Scalar, quiet: &[u8], noisy: &[u8], spreads: &mut [u8], is_new: bool) {
    let numbers = quiet.chunks_exact(scalar.size()).zip(noisy.chunks_exact(scalar.size()));
    for ((quiet, noisy), place) in numbers.zip(spreads.chunks_exact_mut(scalar.size() * Spread::WORDS)) {
        let mut spread = if is_new { Spread::around(scalar, scalar.bits(quiet)) } else { Spread::read(scalar, place) };
        spread.add(scalar.bits(noisy));
        spread.write(place);
    }
}

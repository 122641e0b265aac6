//! How far rounding noise moves each number of a buffer.

use crate::comparison::element::FlatElement;
use crate::layout::Layout;
use crate::scalar::Scalar;
use rayon::prelude::*;

/// The bytes that are passed over at once if nothing in them moved.
const BLOCK: usize = 16 << 10;

/// The extremes that each number took in runs with noise. The default is that of a buffer in which nothing moved.
#[derive(Debug, Clone, Default)]
pub struct Envelope {
    /// The buffer after a run without noise.
    quiet: Vec<u8>,
    lowest: Vec<u8>,
    highest: Vec<u8>,
}

impl Envelope {
    /// By how many times its noise a number may differ. Each of two runs may have erred by as much, to opposite sides.
    pub const ALLOWED: f64 = 2.0;

    /// Takes in one run with noise. `quiet` must be the same each time. What is not finite is left out.
    pub fn widen(&mut self, quiet: &[u8], noisy: &[u8], layout: &Layout) {
        if self.quiet.is_empty() {
            *self = Self { quiet: quiet.into(), lowest: quiet.into(), highest: quiet.into() };
        }
        let element = FlatElement::new(&layout.element);
        let size = BLOCK.next_multiple_of(element.size);

        let runs = quiet.par_chunks(size).zip(noisy.par_chunks(size));
        let extremes = self.lowest.par_chunks_mut(size).zip(self.highest.par_chunks_mut(size));
        runs.zip(extremes).filter(|((quiet, noisy), _)| quiet != noisy).for_each(
            |((quiet, noisy), (lowest, highest))| {
                for (at, scalar) in element.numbers_in(quiet.len()) {
                    let from_quiet =
                        |bytes: &[u8]| deviation(scalar, scalar.bits(&quiet[at..]), scalar.bits(&bytes[at..]));
                    let moved = from_quiet(noisy);
                    let extreme = if moved < 0.0 { &mut *lowest } else { &mut *highest };
                    if moved.is_finite() && moved.abs() > from_quiet(extreme).abs() {
                        extreme[at..at + scalar.size()].copy_from_slice(&noisy[at..at + scalar.size()]);
                    }
                }
            },
        );
    }

    /// The furthest that the number at `offset` has moved.
    pub fn noise(&self, offset: usize, scalar: Scalar) -> f64 {
        let Some([quiet, lowest, highest]) = self.numbers_at(offset, scalar) else { return 0.0 };
        if lowest == highest {
            return 0.0;
        }
        deviation(scalar, quiet, highest).max(-deviation(scalar, quiet, lowest))
    }

    /// How many times its noise two numbers are apart, given as bits. None if it has none, or one is not finite.
    pub fn times(&self, offset: usize, scalar: Scalar, expected: u64, actual: u64) -> Option<f64> {
        let times = deviation(scalar, expected, actual).abs() / self.noise(offset, scalar);
        if times.is_finite() { Some(times) } else { None }
    }

    /// Whether the noise explains that two numbers differ.
    pub(crate) fn explains(&self, offset: usize, scalar: Scalar, expected: u64, actual: u64) -> bool {
        let Some([_, lowest, highest]) = self.numbers_at(offset, scalar) else { return false };
        // An integer that lies on a boundary has two right values, and not those on their other sides.
        if !scalar.is_float() && deviation(scalar, lowest, highest) == 1.0 {
            return [expected, actual].iter().all(|number| [lowest, highest].contains(number));
        }
        self.times(offset, scalar, expected, actual).is_some_and(|times| times <= Self::ALLOWED)
    }

    fn numbers_at(&self, offset: usize, scalar: Scalar) -> Option<[u64; 3]> {
        if self.quiet.is_empty() {
            return None;
        }
        Some([&self.quiet, &self.lowest, &self.highest].map(|bytes| scalar.bits(&bytes[offset..])))
    }

    /// Of the numbers that a kernel changes or that the noise moves, the share in which it would excuse nearly any
    /// error: a quarter of the number itself, or of what the kernel changed it by.
    pub fn share_unchecked(&self, before: &[u8], after: &[u8], layout: &Layout) -> f64 {
        let mut counted = 0u64;
        let mut unchecked = 0u64;
        for (at, scalar) in FlatElement::new(&layout.element).numbers_in(after.len()) {
            let [old, new] = [before, after].map(|bytes| scalar.bits(&bytes[at..]));
            let allowed = Self::ALLOWED * self.noise(at, scalar);
            if old == new && allowed == 0.0 {
                continue;
            }

            let mut size = deviation(scalar, 0, new).abs();
            if old != new {
                size = size.min(deviation(scalar, old, new).abs());
            }
            counted += 1;
            unchecked += u64::from(allowed > 0.0 && allowed >= size / 4.0);
        }
        unchecked as f64 / counted.max(1) as f64
    }
}

/// The signed distance between two numbers. Wide integers wrap, as unsigned accumulators of signed terms do.
fn deviation(scalar: Scalar, from: u64, to: u64) -> f64 {
    match scalar {
        Scalar::I32 | Scalar::U32 => f64::from(to.wrapping_sub(from) as i32),
        Scalar::I64 | Scalar::U64 => to.wrapping_sub(from) as i64 as f64,
        _ => scalar.to_f64(to) - scalar.to_f64(from),
    }
}

/// The largest magnitude among a buffer's finite floats, or with `of_integers`, among all its numbers.
pub fn peak(bytes: &[u8], layout: &Layout, of_integers: bool) -> f64 {
    let mut peak = 0.0;
    for (at, scalar) in FlatElement::new(&layout.element).numbers_in(bytes.len()) {
        let size = deviation(scalar, 0, scalar.bits(&bytes[at..])).abs();
        if size.is_finite() && size > peak && (of_integers || scalar.is_float()) {
            peak = size;
        }
    }
    peak
}

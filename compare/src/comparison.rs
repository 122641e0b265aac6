//! Comparing two buffers, whole or window by window.

use crate::judge::{Rule, measure};
use crate::sieve::Sieve;
use crate::{Layout, Outcome, Run, Scalar, Stats, Tolerance};
use rayon::prelude::*;
use std::ops::ControlFlow;

/// Small enough to stay in a core's cache between the check for equality and the measuring.
const BLOCK: usize = 128 << 10;
/// Small enough that a core's cache holds both sides, the masks, and what they keep.
const TILE: usize = 4 << 10;
/// Below this many bytes in a run, sieving is faster than measuring each.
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

#[derive(Debug, Clone)]
pub struct Comparison {
    pub floats: Stats,
    pub integers: Stats,
    /// Pointers, unions, and bytes of unknown type.
    pub bytes: Stats,
    /// The first few numbers that lie outside the tolerance.
    pub first_failures: Vec<Difference>,
    pub tolerance: Tolerance,
    element_size: usize,
    runs: Vec<Run>,
    /// The size of some whole elements.
    tile: usize,
    /// For a tile. Empty where runs are long.
    sieves: Vec<Sieve>,
    fed: usize,
}

pub fn compare(expected: &[u8], actual: &[u8], layout: &Layout, tolerance: Tolerance) -> Comparison {
    let mut comparison = Comparison::new(layout, tolerance);
    comparison.feed(expected, actual);
    comparison
}

impl Comparison {
    pub const FAILURES_KEPT: usize = 5;

    pub fn new(layout: &Layout, tolerance: Tolerance) -> Self {
        let (element_size, runs) = (layout.element.size(), layout.element.runs());
        let [floats, integers, bytes] = [Stats::default(); 3];
        let (first_failures, tile, sieves) = (Vec::new(), TILE.next_multiple_of(element_size), Vec::new());
        let mut new =
            Self { floats, integers, bytes, first_failures, tolerance, element_size, runs, tile, sieves, fed: 0 };
        if tile <= BLOCK && new.runs_in(tile).count() > tile / SHORT_RUN {
            new.sieves = Sieve::all(new.runs_in(tile), tile);
        }
        new
    }

    /// Compares the next window. Every window but the last must hold whole elements.
    pub fn feed(&mut self, expected: &[u8], actual: &[u8]) {
        assert!(expected.len() == actual.len() && self.fed.is_multiple_of(self.element_size));
        let block = BLOCK.next_multiple_of(self.tile);
        let measure = |(expected, actual)| self.measure_block(expected, actual);
        let blocks: Vec<[Stats; 3]> = match expected.len() > block {
            true => expected.par_chunks(block).zip(actual.par_chunks(block)).map(measure).collect(),
            false => vec![measure((expected, actual))],
        };
        for ((expected, actual), stats) in expected.chunks(block).zip(actual.chunks(block)).zip(blocks) {
            if self.first_failures.len() < Self::FAILURES_KEPT && stats.iter().any(|class| class.failing > 0) {
                let mut failures = std::mem::take(&mut self.first_failures);
                let _ = self.each_difference(expected, actual, |difference| {
                    failures.extend(Some(difference).filter(|difference| difference.outcome.fails));
                    if failures.len() < Self::FAILURES_KEPT {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                });
                self.first_failures = failures;
            }
            [&mut self.floats, &mut self.integers, &mut self.bytes]
                .into_iter()
                .zip(&stats)
                .for_each(|(sum, s)| sum.add(s));
            self.fed += expected.len();
        }
    }

    pub fn total(&self) -> Stats {
        let mut total = self.floats;
        total.add(&self.integers);
        total.add(&self.bytes);
        total
    }

    pub fn passes(&self) -> bool {
        let total = self.total();
        let share = total.failing as f64 / (total.numbers - self.bytes.numbers) as f64;
        total.failing == 0
            || (total.inexcusable + total.infinite == 0 && share <= self.tolerance.outliers.unwrap_or(0.0))
    }

    /// Visits each differing number of the window that would be fed next, in order.
    pub fn each_difference(
        &self,
        expected: &[u8],
        actual: &[u8],
        mut visit: impl FnMut(Difference) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let rule = Rule::new(self.tolerance);
        self.runs_in(expected.len()).try_for_each(|Run { offset, scalar, count, exact }| {
            (0..count).map(|index| offset + index * scalar.size()).try_for_each(|at| {
                let (expected, actual) = (scalar.bits(&expected[at..]), scalar.bits(&actual[at..]));
                if expected == actual {
                    return ControlFlow::Continue(());
                }
                let outcome = rule.judge(scalar, exact, expected, actual);
                visit(Difference { offset: self.fed + at, scalar, expected, actual, outcome })
            })
        })
    }

    fn measure_block(&self, expected: &[u8], actual: &[u8]) -> [Stats; 3] {
        let (mut classes, rule) = ([Stats::default(); 3], Rule::new(self.tolerance));
        let class_of = |run: Run| if run.exact { 2 } else { usize::from(!run.scalar.is_float()) };
        let sieved = if self.sieves.is_empty() { 0 } else { expected.len() / self.tile * self.tile };
        let mut scratch = Default::default();
        for (expected, actual) in expected[..sieved].chunks(self.tile).zip(actual.chunks(self.tile)) {
            for sieve in &self.sieves {
                classes[class_of(sieve.run)].add(&sieve.measure(rule, [expected, actual], &mut scratch));
            }
        }
        let (expected, actual) = (&expected[sieved..], &actual[sieved..]);
        for run in self.runs_in(expected.len()) {
            let (expected, actual) = (&expected[run.offset..run.end()], &actual[run.offset..run.end()]);
            let class = &mut classes[class_of(run)];
            if expected == actual {
                class.numbers += run.count as u64;
            } else {
                class.add(&measure(run, rule, expected, actual));
            }
        }
        classes
    }

    /// The runs of all the elements in `length` bytes. What is left of a number that the end cuts counts as bytes.
    fn runs_in(&self, length: usize) -> impl Iterator<Item = Run> {
        let (stride, scale) = match self.runs[..] {
            [run] if run.offset == 0 && run.end() == self.element_size => {
                (length.max(1), length.div_ceil(self.element_size))
            }
            _ => (self.element_size, 1),
        };
        let starts = (0..length).step_by(stride);
        let runs = starts.flat_map(move |start| {
            self.runs.iter().map(move |run| Run { offset: start + run.offset, count: run.count * scale, ..*run })
        });
        runs.take_while(move |run| run.offset < length).flat_map(move |run| {
            if run.end() <= length {
                return [Some(run), None].into_iter().flatten();
            }
            let whole = Run { count: (length - run.offset) / run.scalar.size(), ..run };
            [Some(whole), Some(Run::bytes(whole.end(), length - whole.end()))].into_iter().flatten()
        })
    }
}

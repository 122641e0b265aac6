//! The runs of a buffer, from those of its element.

use crate::run::Run;
use crate::scalar::Scalar;
use crate::types::Type;

/// The type of a buffer's elements, flattened.
#[derive(Debug, Clone)]
pub(crate) struct FlatElement {
    pub size: usize,
    runs: Vec<Run>,
}

impl FlatElement {
    pub(crate) fn new(ty: &Type) -> Self {
        Self { size: ty.size(), runs: ty.runs() }
    }

    /// The runs of all the elements in `length` bytes. What is left of a number that the end cuts counts as bytes.
    pub(crate) fn runs_in(&self, length: usize) -> impl Iterator<Item = Run> {
        // Elements that are one run each join into a single long one.
        let joined = matches!(self.runs[..], [run] if run.fills(self.size));
        let stride = if joined { length.max(1) } else { self.size };
        let elements_in_run = if joined { length.div_ceil(self.size) } else { 1 };

        let starts = (0..length).step_by(stride);
        let runs = starts.flat_map(move |start| self.runs_at(start, elements_in_run));
        runs.take_while(move |run| run.offset < length).flat_map(move |run| cut_at(run, length))
    }

    /// The offset and the type of each number in `length` bytes, without what is compared exactly.
    pub(crate) fn numbers_in(&self, length: usize) -> impl Iterator<Item = (usize, Scalar)> {
        let runs = self.runs_in(length).filter(|run| !run.exact);
        runs.flat_map(|run| (run.offset..run.end()).step_by(run.scalar.size()).map(move |offset| (offset, run.scalar)))
    }

    fn runs_at(&self, start: usize, elements_in_run: usize) -> impl Iterator<Item = Run> {
        self.runs.iter().map(move |run| Run { offset: start + run.offset, count: run.count * elements_in_run, ..*run })
    }
}

/// The run itself if it ends by `end`. Else the whole numbers that do, and then the bytes that are left.
#[inline]
fn cut_at(run: Run, end: usize) -> impl Iterator<Item = Run> {
    let pieces = if run.end() <= end {
        [Some(run), None]
    } else {
        let whole = Run { count: (end - run.offset) / run.scalar.size(), ..run };
        [Some(whole), Some(Run::bytes(whole.end(), end - whole.end()))]
    };
    pieces.into_iter().flatten()
}

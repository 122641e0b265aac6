//! The memory of a dispatch that nobody wrote, and what a run with other bytes there shows.

use super::memory::{Memory, windows};
use super::outputs::Outputs;
use crate::basics::error::Result;
use clreplay_compare::{Fill, TwoRuns};
use clreplay_format::AllocationKind::{SvmAtomics, SvmFine, UsmHost, UsmShared};
use clreplay_format::Dispatch;
use std::collections::BTreeMap;
use std::ops::Range;

/// The unwritten parts of each allocation that has any.
#[derive(Clone, Default)]
pub(crate) struct Unwritten(BTreeMap<usize, Parts>);

#[derive(Clone)]
struct Parts {
    ranges: Vec<Range<usize>>,
    /// See [`TwoRuns::unit`].
    unit: usize,
}

/// A kernel's memory before and after a run on the recorded inputs, and after one on the fill.
#[derive(Clone, Copy)]
pub(crate) struct Observed<'a> {
    pub inputs: &'a Outputs<'a>,
    pub outputs: &'a Outputs<'a>,
    pub on_fill: &'a Outputs<'a>,
}

impl Unwritten {
    pub(crate) fn of(dispatch: &Dispatch) -> Self {
        let mut all = BTreeMap::new();
        for view in dispatch.unwritten.iter().flatten() {
            all.entry(view.allocation).or_insert(Parts { ranges: Vec::new(), unit: 1 }).ranges.push(view.range());
        }
        Self(all)
    }

    /// The allocations that hold only zeros, of which the capture cannot say whether they are its own fill or the
    /// application's data: format version 1 does not record it, and the host can write some memory without a call.
    pub(crate) fn doubtful(inputs: &Outputs) -> Self {
        let dispatch = &inputs.dispatch;
        let mut all = BTreeMap::new();
        for (index, (allocation, memory)) in dispatch.launch.allocations.iter().zip(&inputs.memory).enumerate() {
            let is_shared = matches!(allocation.kind, SvmFine | SvmAtomics | UsmHost | UsmShared);
            if dispatch.origin.zero_filled && (is_shared || dispatch.unwritten.is_none()) && memory.is_all_zeros() {
                let whole = 0..memory.size();
                all.insert(index, Parts { ranges: vec![whole], unit: 1 });
            }
        }
        Self(all)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn allocations(&self) -> Vec<usize> {
        self.0.keys().copied().collect()
    }

    /// The part of it that lies in some of its allocations.
    pub(crate) fn only(&self, allocations: &[usize]) -> Self {
        Self(allocations.iter().map(|&allocation| (allocation, self.0[&allocation].clone())).collect())
    }

    /// Has an allocation's bytes count as touched by whole numbers of this size.
    pub(crate) fn set_unit(&mut self, allocation: usize, unit: usize) {
        if let Some(parts) = self.0.get_mut(&allocation) {
            parts.unit = unit;
        }
    }

    /// Puts the fill into the unwritten parts of an allocation's input. Returns whether it has any.
    pub(crate) fn fill(&self, allocation: usize, bytes: &mut [u8]) -> bool {
        let Some(parts) = self.0.get(&allocation) else { return false };
        let fill = Fill::new(allocation as u64);
        for range in &parts.ranges {
            fill.write(range.start, &mut bytes[range.clone()]);
        }
        true
    }

    /// What a kernel that does nothing leaves after a run on the fill.
    pub(crate) fn filled<'a>(&self, inputs: &'a Outputs) -> Result<Outputs<'a>> {
        let mut filled = inputs.share();
        for &allocation in self.0.keys() {
            let mut bytes = inputs.memory[allocation].read_all()?.into_owned();
            self.fill(allocation, &mut bytes);
            filled.memory[allocation] = Memory::owned(bytes);
        }
        Ok(filled)
    }

    /// The outputs of the run on the fill, with the recorded input wherever the kernel left memory untouched. Beside
    /// them come the allocations in which it did.
    pub(crate) fn restore_untouched<'a>(&self, observed: Observed<'a>) -> Result<(Outputs<'a>, Vec<usize>)> {
        self.rewrite(observed, observed.on_fill, observed.on_fill, |runs, _, target| runs.restore_untouched(target))
    }

    /// The outputs of the plain run, with the fill wherever the kernel lacks a store that `other` made on the fill.
    /// None if it lacks none.
    pub(crate) fn expose_lost_stores<'a>(
        &self,
        observed: Observed<'a>,
        other: &Outputs,
    ) -> Result<Option<Outputs<'a>>> {
        let expose = |runs: &TwoRuns, other: &[u8], target: &mut [u8]| runs.expose_lost_stores(other, target);
        let (exposed, allocations) = self.rewrite(observed, observed.outputs, other, expose)?;
        Ok(if allocations.is_empty() { None } else { Some(exposed) })
    }

    /// A copy of `base` in which `edit` has seen each unwritten stretch, and the allocations that it changed.
    fn rewrite<'a>(
        &self,
        observed: Observed,
        base: &'a Outputs,
        other: &Outputs,
        edit: impl Fn(&TwoRuns, &[u8], &mut [u8]) -> bool,
    ) -> Result<(Outputs<'a>, Vec<usize>)> {
        let mut rewritten = base.share();
        let mut changed = Vec::new();
        for (&allocation, parts) in &self.0 {
            let memories =
                [observed.inputs, observed.outputs, observed.on_fill, other].map(|all| &all.memory[allocation]);
            let [_, output, output_on_fill, _] = memories;
            if output.hashes() == output_on_fill.hashes() {
                continue;
            }

            let mut target = base.memory[allocation].read_all()?.into_owned();
            if parts.edit(Fill::new(allocation as u64), memories, &mut target, &edit)? {
                rewritten.memory[allocation] = Memory::owned(target);
                changed.push(allocation);
            }
        }
        Ok((rewritten, changed))
    }
}

impl Parts {
    /// Goes window by window, since reading stored memory for each small range would decompress it again and again.
    fn edit(
        &self,
        fill: Fill,
        memories: [&Memory; 4],
        target: &mut [u8],
        edit: impl Fn(&TwoRuns, &[u8], &mut [u8]) -> bool,
    ) -> Result<bool> {
        let mut buffers: [Vec<u8>; 4] = Default::default();
        let mut filled = Vec::new();
        let mut has_changed = false;

        for window in windows(0..target.len(), self.unit) {
            let stretches = self.within(&window);
            if stretches.is_empty() {
                continue;
            }
            let mut read = Vec::new();
            for (memory, buffer) in memories.iter().zip(&mut buffers) {
                read.push(memory.window(window.clone(), buffer)?);
            }
            filled.resize(window.len(), 0);
            fill.write(window.start, &mut filled);

            for stretch in stretches {
                let [input, output, output_on_fill, other] = [0, 1, 2, 3].map(|index| &read[index][stretch.clone()]);
                let runs = TwoRuns { input, output, fill: &filled[stretch.clone()], output_on_fill, unit: self.unit };
                has_changed |= edit(&runs, other, &mut target[window.clone()][stretch]);
            }
        }
        Ok(has_changed)
    }

    /// The ranges as far as they lie in a window, relative to that.
    fn within(&self, window: &Range<usize>) -> Vec<Range<usize>> {
        let overlapping = self.ranges.iter().filter(|range| range.start < window.end && range.end > window.start);
        overlapping
            .map(|range| range.start.max(window.start) - window.start..range.end.min(window.end) - window.start)
            .collect()
    }
}

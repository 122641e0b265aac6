//! Compares a dispatch's memory after its kernel with the inputs that are on disk.

use super::nans::NanFinder;
use super::quota::fingerprint;
use crate::boundary::side_queue::SideQueue;
use crate::error::Result;
use crate::recording::describe::Description;
use clreplay_format::{Binding, CHUNK_SIZE, Content, Launch, Reader, Region};
use clreplay_protocol::NewNans;
use clreplay_reflect::Reflection;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

/// Bytes are compared in blocks of this size first, which is faster.
const BLOCK: usize = 256;
/// More bit patterns than this tell nothing about where NaNs come from.
const MOST_PATTERNS: usize = 4;

/// What a kernel has changed.
pub struct Changes<'a> {
    launch: &'a Launch,
    folder: &'a Path,
    reflection: &'a Reflection,
    regions: Vec<RegionChange>,
    pub nans: Option<FoundNans>,
}

struct RegionChange {
    region: Region,
    finder: Option<NanFinder>,
    changed: Option<Range<usize>>,
}

/// The NaNs that were not there before.
pub struct FoundNans {
    pub summary: NewNans,
    /// A NaN that is written on purpose mostly has other bits than one that arithmetic makes.
    pub patterns: BTreeSet<u64>,
    /// Equal for NaNs in the same places.
    pub places: u64,
}

impl<'a> Changes<'a> {
    /// `folder` has the description's inputs.
    pub fn find(
        description: &'a Description,
        folder: &'a Path,
        reflection: &'a Reflection,
        side_queue: &SideQueue,
    ) -> Result<Self> {
        let launch = &description.dispatch.launch;
        let mut changes = Self { launch, folder, reflection, regions: Vec::new(), nans: None };
        for region in launch.regions() {
            let finder = NanFinder::new(region.arg.map(|index| &launch.args[index]), &launch.kernel, reflection);
            changes.regions.push(RegionChange { region, finder, changed: None });
        }

        for (allocation, memory) in description.memory.iter().enumerate() {
            let mut index = 0;
            // Memory that has been freed meanwhile counts as unchanged.
            let _ = side_queue.read(memory, |window: &[u8]| {
                for chunk in window.chunks(CHUNK_SIZE) {
                    changes.compare_chunk(allocation, index, chunk)?;
                    index += 1;
                }
                Ok(())
            })?;
        }
        Ok(changes)
    }

    /// The bytes of an argument from the first that changed to the last.
    pub fn of_arg(&self, index: usize) -> Option<Range<usize>> {
        self.regions.iter().find(|change| change.region.arg == Some(index))?.changed.clone()
    }

    fn input(&self, allocation: usize, range: Range<usize>) -> Result<Vec<u8>> {
        let memory = &self.launch.allocations[allocation];
        Ok(Reader::default().read(Content { folder: self.folder, data: &memory.before, size: memory.size }, range)?)
    }

    fn compare_chunk(&mut self, allocation: usize, index: usize, after: &[u8]) -> Result<()> {
        if self.launch.allocations[allocation].before.chunks()[index].hash == blake3::hash(after) {
            return Ok(());
        }
        let chunk = index * CHUNK_SIZE..index * CHUNK_SIZE + after.len();
        let before = self.input(allocation, chunk.clone())?;

        for position in 0..self.regions.len() {
            let view = self.regions[position].region.view;
            let start = view.range().start.max(chunk.start);
            let end = view.range().end.min(chunk.end);
            if view.allocation == allocation && start < end {
                let inside = start - chunk.start..end - chunk.start;
                self.compare_part(position, start - view.range().start, &before[inside.clone()], &after[inside]);
            }
        }
        Ok(())
    }

    /// Compares some bytes that lie `start` bytes into a region.
    fn compare_part(&mut self, position: usize, start: usize, before: &[u8], after: &[u8]) {
        let Some(differing) = first_to_last_difference(before, after) else { return };
        let RegionChange { region, finder, changed } = &mut self.regions[position];
        let first = changed.as_ref().map_or(start + differing.start, |earlier| earlier.start);
        *changed = Some(first..start + differing.end);

        let Some(finder) = finder else { return };
        finder.find(after, start, |nan| {
            if nan.scalar.bits(&before[nan.offset - start..]) == nan.bits {
                return;
            }
            let found = self.nans.get_or_insert_with(|| {
                let argument = self.launch.region_name(region);
                let are_typed = finder.is_typed();
                let summary = NewNans { argument, offset: nan.offset, count: 0, are_typed, may_be_inherited: false };
                FoundNans { summary, patterns: BTreeSet::new(), places: 0 }
            });
            found.summary.count += 1;
            found.places = fingerprint((found.places, position, nan.offset));
            if found.patterns.len() < MOST_PATTERNS {
                found.patterns.insert(nan.bits);
            }
        });
    }

    /// Whether there are NaNs among the inputs, apart from the arguments that are `unread`.
    pub fn inputs_have_nans(&self, unread: &[usize]) -> Result<bool> {
        for arg in &self.launch.args {
            if let Binding::Value(bytes) = &arg.binding
                && let Some(finder) = NanFinder::new(Some(arg), &self.launch.kernel, self.reflection)
                && finder.finds_any(bytes, 0)
            {
                return Ok(true);
            }
        }

        for RegionChange { region, finder, .. } in &self.regions {
            let is_read = region.arg.is_none_or(|index| !unread.contains(&index));
            let Some(finder) = finder.as_ref().filter(|_| is_read) else { continue };
            let range = region.view.range();
            for start in range.clone().step_by(CHUNK_SIZE) {
                let bytes = self.input(region.view.allocation, start..range.end.min(start + CHUNK_SIZE))?;
                if finder.finds_any(&bytes, start - range.start) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

fn first_to_last_difference(before: &[u8], after: &[u8]) -> Option<Range<usize>> {
    let blocks = || before.chunks(BLOCK).zip(after.chunks(BLOCK));
    let start = blocks().position(|(old, new)| old != new)? * BLOCK;
    let end = (blocks().rposition(|(old, new)| old != new)? + 1) * BLOCK;

    let mut differing = (start..end.min(after.len())).filter(|&at| before[at] != after[at]);
    let first = differing.next()?;
    Some(first..differing.next_back().unwrap_or(first) + 1)
}

//! Which bytes of which memory a command can reach. All the views of one buffer lead to the same memory.

use super::effects::EffectsSlot;
use crate::boundary::image_info::image_of;
use crate::boundary::memory_info::MemoryInfo;
use crate::boundary::types::Handle;
use crate::objects::fresh::Layout;
use crate::objects::kernels::{KernelRecord, RawArg};
use crate::objects::memory::{self, MEMORY_OBJECTS};
use crate::objects::writes::Write;
use clreplay_format::AllocationKind;
use std::ops::Range;

/// The rows of a rectangle that are followed.
const MOST_RANGES: usize = 8192;

/// One command's use of one block of memory.
pub struct Access {
    /// The kernel, or else the function that was called.
    pub command: &'static str,
    /// Tells the block from all others, also from those that had its handle before.
    pub memory: usize,
    /// In rising order, and never none.
    pub ranges: Vec<Range<usize>>,
    pub mode: Mode,
}

#[derive(Clone)]
pub enum Mode {
    Read,
    Write,
    /// A kernel has it as the argument with this index.
    Argument(usize, EffectsSlot),
}

/// Where an object or a pointer lies in its block.
struct Extent {
    memory: usize,
    range: Range<usize>,
    layout: Layout,
}

impl Access {
    /// A transfer's use of the part of memory that `place` names.
    pub fn of_transfer(command: &'static str, place: Write, mode: Mode) -> Option<Self> {
        let extent = match place {
            Write::Bytes(object, _) | Write::Pixels { image: object, .. } => Extent::of_object(object)?,
            Write::Addressed { address, size } => {
                let mut extent = Extent::at(address)?;
                extent.range.end = extent.range.end.min(extent.range.start.saturating_add(size));
                extent
            }
            _ => return None,
        };

        let Extent { memory, range, layout } = extent;
        let locate = |offset: usize| range.start.saturating_add(offset).min(range.end);
        let parts = place.block_in(layout).ranges().take(MOST_RANGES);
        let ranges: Vec<_> = parts.map(|part| locate(part.start)..locate(part.end)).collect();
        if ranges.is_empty() { None } else { Some(Self { command, memory, ranges, mode }) }
    }

    pub fn of_kernel(kernel: &KernelRecord, effects: &EffectsSlot) -> Vec<Self> {
        let mut accesses = Vec::new();
        for (index, arg) in kernel.args.iter().enumerate() {
            let extent = match arg {
                RawArg::Pointer(pointer) => Extent::at(*pointer),
                _ => arg.as_handle().and_then(Extent::of_object),
            };
            if let Some(Extent { memory, range, .. }) = extent {
                let mode = Mode::Argument(index, effects.clone());
                accesses.push(Self { command: &kernel.name.text, memory, ranges: vec![range], mode });
            }
        }
        accesses
    }

    /// The bytes that both can reach, unless both only read.
    pub fn shared_with(&self, other: &Self) -> Vec<Range<usize>> {
        if self.memory != other.memory || matches!((&self.mode, &other.mode), (Mode::Read, Mode::Read)) {
            return Vec::new();
        }
        intersection(&self.ranges, &other.ranges)
    }
}

impl Extent {
    fn of_object(object: Handle) -> Option<Self> {
        if !MEMORY_OBJECTS.contains(object) {
            return None;
        }
        let info = MemoryInfo::query(object).ok()?;
        let (outermost, start) = info.outermost();
        let memory = MEMORY_OBJECTS.with(outermost.handle, |known| known.generation)?;
        if info.is_buffer() {
            return Some(Self { memory, range: start..start + info.size, layout: Layout::Bytes });
        }

        let image = image_of(&info).ok()?;
        let pitches = [image.pixel_size(), image.row_size(), image.row_size() * image.region[1]];
        let layout = Layout::Pixels(pitches.map(|pitch| pitch as usize));
        Some(Self { memory, range: start..start + image.size() as usize, layout })
    }

    /// From a pointer to the end of its allocation. Memory with SVM atomics is meant to be shared.
    fn at(pointer: usize) -> Option<Self> {
        let allocation = memory::containing(pointer).filter(|found| found.kind != AllocationKind::SvmAtomics)?;
        let range = pointer - allocation.address..allocation.size;
        Some(Self { memory: allocation.sequence, range, layout: Layout::Bytes })
    }
}

/// What two rising lists of ranges have in common.
pub fn intersection(mut left: &[Range<usize>], mut right: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut common = Vec::new();
    while let (Some(one), Some(other)) = (left.first(), right.first()) {
        let both = one.start.max(other.start)..one.end.min(other.end);
        if !both.is_empty() {
            common.push(both);
        }
        if one.end < other.end {
            left = &left[1..];
        } else {
            right = &right[1..];
        }
    }
    common
}

#[cfg(test)]
mod tests {
    use super::intersection;

    #[test]
    fn rows_side_by_side_have_nothing_in_common() {
        assert!(intersection(&[0..4, 8..12], &[4..8, 12..16]).is_empty());
        assert_eq!(intersection(&[0..4, 8..12], &[2..9, 11..16]), [2..4, 8..9, 11..12]);
    }
}

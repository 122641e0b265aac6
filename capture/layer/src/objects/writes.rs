//! What a command writes, and how that is noted.

use super::contents::{self, Watch};
use super::fresh::{self, Fresh, Layout};
use super::memory;
use crate::boundary::types::Handle;
use clreplay_format::limits::UNWRITTEN_RANGES;
use std::ops::Range;

/// The memory that one command writes.
#[derive(Clone, Copy)]
pub enum Write {
    Nothing,
    /// A part of a buffer.
    Bytes(Handle, Block),
    /// A part of an image.
    Pixels {
        image: Handle,
        origin: [usize; 3],
        region: [usize; 3],
    },
    Object(Handle),
    /// Bytes at an address, which may lie in an SVM or USM allocation.
    Addressed {
        address: usize,
        size: usize,
    },
    /// The whole of the allocation that this pointer leads into, if there is one.
    Allocation(usize),
    /// Any memory at all.
    Anything,
}

/// Rows of bytes in up to three dimensions.
#[derive(Clone, Copy)]
pub struct Block {
    start: usize,
    /// The bytes of a row, the rows of a slice, and the slices.
    region: [usize; 3],
    row_pitch: usize,
    slice_pitch: usize,
}

impl Block {
    pub fn line(start: usize, size: usize) -> Self {
        Self::new([start, 0, 0], [size, 1, 1], 0, 0)
    }

    /// A block as the `Rect` commands give it. A pitch of zero leaves no gaps.
    pub fn new(origin: [usize; 3], region: [usize; 3], row_pitch: usize, slice_pitch: usize) -> Self {
        let row_pitch = if row_pitch == 0 { region[0] } else { row_pitch };
        let slice_pitch = if slice_pitch == 0 { row_pitch.saturating_mul(region[1]) } else { slice_pitch };

        let at_zero = Self { start: 0, region, row_pitch, slice_pitch };
        Self { start: at_zero.offset_of(origin), ..at_zero }
    }

    fn offset_of(&self, [byte, row, slice]: [usize; 3]) -> usize {
        let rows = row.saturating_mul(self.row_pitch);
        let slices = slice.saturating_mul(self.slice_pitch);
        self.start.saturating_add(byte).saturating_add(rows).saturating_add(slices)
    }

    /// Its bytes. With more rows than can be recorded, the gaps between them count too.
    pub fn ranges(self) -> impl Iterator<Item = Range<usize>> {
        let [mut width, mut height, mut depth] = self.region;
        let rows = height.saturating_mul(depth);
        let has_gaps = width != self.row_pitch || (depth > 1 && width.saturating_mul(height) != self.slice_pitch);
        if rows > 0 && (!has_gaps || rows > UNWRITTEN_RANGES) {
            width = self.offset_of([width, height - 1, depth - 1]) - self.start;
            (height, depth) = (1, 1);
        }

        (0..height * depth).map(move |index| {
            let start = self.offset_of([0, index % height, index / height]);
            start..start.saturating_add(width)
        })
    }
}

impl Write {
    pub fn bytes(buffer: Handle, offset: usize, size: usize) -> Self {
        Self::Bytes(buffer, Block::line(offset, size))
    }

    /// Notes the write, before it is put into `queue`.
    pub fn note(self, queue: Option<Handle>) {
        self.note_for_others(queue, &[]);
    }

    /// Notes the write for all but the dispatch that holds `own`.
    pub fn note_for_others(self, queue: Option<Handle>, own: &[Watch]) {
        let write = |memory: &Fresh, block: Block| {
            memory.contents.write(block.ranges().map(|range| memory.locate(range)), queue, own);
        };

        match self {
            Self::Nothing => {}
            Self::Anything => contents::all_written(),
            Self::Bytes(object, _) | Self::Pixels { image: object, .. } | Self::Object(object) => {
                let Some(memory) = memory::fresh(object) else { return };
                write(&memory, self.block_in(memory.layout));
                memory::forget_if_settled(object);
            }
            Self::Addressed { address: pointer, .. } | Self::Allocation(pointer) => {
                let Some((address, memory)) = fresh::allocation_at(pointer) else { return };
                match self {
                    Self::Addressed { size, .. } => write(&memory, Block::line(pointer - address, size)),
                    _ => write(&memory, whole()),
                }
                if memory.is_settled() {
                    fresh::remove_allocation(address);
                }
            }
        }
    }

    /// Whether it names a part of a buffer or an image of which nobody has written a byte.
    pub fn is_all_unwritten(self) -> bool {
        let (Self::Bytes(object, _) | Self::Pixels { image: object, .. }) = self else { return false };
        let Some(memory) = memory::fresh(object) else { return false };
        self.block_in(memory.layout).ranges().all(|range| memory.contents.is_unwritten(&memory.locate(range)))
    }

    /// Its bytes in an object with this layout.
    pub fn block_in(self, layout: Layout) -> Block {
        match (self, layout) {
            (Self::Bytes(_, block), Layout::Bytes) => block,
            (Self::Pixels { mut origin, mut region, .. }, Layout::Pixels([pixel, row, slice])) => {
                origin[0] = origin[0].saturating_mul(pixel);
                region[0] = region[0].saturating_mul(pixel);
                Block::new(origin, region, row, slice)
            }
            _ => whole(),
        }
    }
}

fn whole() -> Block {
    Block::line(0, usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranges_of(block: Block) -> Vec<(usize, usize)> {
        block.ranges().map(|range| (range.start, range.end)).collect()
    }

    #[test]
    fn a_block_has_a_range_for_each_row() {
        let block = Block::new([1, 1, 1], [2, 2, 2], 10, 100);
        assert_eq!(ranges_of(block), [(111, 113), (121, 123), (211, 213), (221, 223)]);
    }

    #[test]
    fn a_block_without_pitches_is_one_range() {
        assert_eq!(ranges_of(Block::new([0, 1, 0], [4, 3, 2], 0, 0)), [(4, 28)]);
    }

    #[test]
    fn sizes_that_the_driver_will_reject_neither_overflow_nor_take_long() {
        let huge = [usize::MAX; 3];
        assert_eq!(ranges_of(Block::new([0; 3], huge, 1, 1)), [(0, usize::MAX)]);
        assert_eq!(ranges_of(Block::new(huge, [1, 0, usize::MAX], 0, 0)), []);
    }
}

//! Finds the parts of a dispatch's allocations that nobody has written before it.

use crate::boundary::device_memory::DeviceMemory;
use crate::boundary::queue::Queue;
use crate::objects::contents::Watch;
use crate::objects::fresh::{self, Fresh, Layout};
use crate::objects::kernels::KernelRecord;
use crate::objects::memory;
use clreplay_format::limits::UNWRITTEN_RANGES;
use clreplay_format::{Launch, View};
use rangemap::RangeSet;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

/// Follows the fresh memory of one dispatch, from its enqueue until its inputs are stored.
#[derive(Default)]
pub struct Unwritten {
    /// A watch for each of `parts`.
    watches: Vec<Watch>,
    parts: Vec<Part>,
    /// Whether the layer fills new memory with zeros.
    zero_filled: bool,
}

/// A fresh object or allocation, and where it lies in the launch.
struct Part {
    memory: Fresh,
    view: View,
    /// How many bytes of the allocation have been inspected.
    inspected: usize,
    /// Whether something has written to it that the layer did not see.
    refuted: bool,
}

impl Unwritten {
    /// Starts to follow a dispatch that has its place in `queue`. `memory` is behind the launch's allocations.
    pub fn watch(
        kernel: &KernelRecord,
        launch: &Launch,
        memory: &[DeviceMemory],
        queue: &Queue,
        zero_filled: bool,
    ) -> Self {
        let mut unwritten = Self { zero_filled, ..Self::default() };
        for (raw, arg) in kernel.args.iter().zip(&launch.args) {
            if let Some(view) = arg.binding.view()
                && let Some(fresh) = raw.as_handle().and_then(memory::fresh)
            {
                unwritten.add(fresh, view, queue);
            }
        }

        for (allocation, memory) in memory.iter().enumerate() {
            if let Some(address) = memory.address()
                && let Some((start, fresh)) = fresh::allocation_at(address as usize)
                && start as u64 == address
            {
                unwritten.add(fresh, View { allocation, offset: 0, size: memory.size() as u64 }, queue);
            }
        }
        unwritten
    }

    fn add(&mut self, memory: Fresh, view: View, queue: &Queue) {
        let ordered_queue = if queue.in_order { Some(queue.handle) } else { None };
        self.watches.push(memory.contents.watch(ordered_queue));
        self.parts.push(Part { memory, view, inspected: 0, refuted: false });
    }

    pub fn watches(&self) -> &[Watch] {
        &self.watches
    }

    /// Whether some of an allocation may be unwritten, and so must be inspected.
    pub fn is_in(&self, allocation: usize) -> bool {
        let mut parts = self.parts.iter().zip(&self.watches);
        parts.any(|(part, watch)| part.view.allocation == allocation && !part.unwritten(watch).is_empty())
    }

    /// Takes the next bytes of an allocation's input. What has lost its zeros was written, in a way that the layer
    /// cannot follow.
    pub fn inspect(&mut self, allocation: usize, window: &[u8]) {
        for (part, watch) in self.parts.iter_mut().zip(&self.watches) {
            if !self.zero_filled || part.view.allocation != allocation {
                continue;
            }

            let start = part.inspected;
            part.inspected += window.len();
            for range in part.unwritten(watch) {
                let inside = |offset: usize| offset.clamp(start, part.inspected) - start;
                part.refuted |= !is_zero(&window[inside(range.start)..inside(range.end)]);
            }
        }
    }

    /// The unwritten memory, sorted and merged. It is final once the inputs have been read.
    pub fn views(&self) -> Vec<View> {
        let mut by_allocation: BTreeMap<usize, RangeSet<usize>> = BTreeMap::new();
        for (part, watch) in self.parts.iter().zip(&self.watches) {
            by_allocation.entry(part.view.allocation).or_default().extend(part.unwritten(watch));
        }
        for part in self.parts.iter().filter(|part| part.refuted) {
            by_allocation.remove(&part.view.allocation);
        }

        let mut views = Vec::new();
        for (allocation, ranges) in by_allocation {
            for range in ranges {
                views.push(View { allocation, offset: range.start as u64, size: range.len() as u64 });
            }
        }

        views.sort_by_key(|view| Reverse(view.size));
        views.truncate(UNWRITTEN_RANGES);
        views.sort_by_key(|view| (view.allocation, view.offset));
        views
    }
}

impl Part {
    /// Its unwritten ranges, as offsets in the allocation.
    fn unwritten(&self, watch: &Watch) -> Vec<Range<usize>> {
        let whole = &self.memory.range;
        let view = self.view.range();
        let ranges = watch.unwritten_in(whole);

        if self.memory.layout != Layout::Unknown && whole.len() == view.len() {
            let place = |offset: usize| offset - whole.start + view.start;
            ranges.into_iter().map(|range| place(range.start)..place(range.end)).collect()
        } else if ranges.first() == Some(whole) && !view.is_empty() {
            vec![view]
        } else {
            Vec::new()
        }
    }
}

/// Whether all bytes are zero. Without an early exit, the compiler looks at many at once.
fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().fold(0, |seen, byte| seen | byte) == 0
}

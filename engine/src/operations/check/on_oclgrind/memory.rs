//! Fits a dispatch's memory to Oclgrind. That has no SVM, and to find races it keeps many bytes for each byte.

use crate::basics::error::Result;
use clreplay_format::{Allocation, AllocationKind, Binding, Capture, Data, Dispatch, Reader, Side};
use std::sync::Arc;

/// The bytes of memory that are kept, if buffers allow that.
pub(super) const MOST_SHADOWED: u64 = 16 << 20;
/// The bytes that are too many, for what cannot be cut.
const TOO_MANY: u64 = 4 * MOST_SHADOWED;
const BYTES_PER_SHADOWED: u64 = 50;
const MEMORY_OF_ITS_PROCESS: u64 = 256 << 20;

/// About what Oclgrind takes for a dispatch with so many bytes.
pub(in crate::operations::check) fn memory_to_simulate(bytes: u64) -> u64 {
    MEMORY_OF_ITS_PROCESS + BYTES_PER_SHADOWED * bytes.min(MOST_SHADOWED)
}

/// Makes buffers of SVM and USM, and returns whether there was any. Stored pointers then lead nowhere.
pub(in crate::operations::check) fn make_buffers(dispatch: &mut Dispatch) -> bool {
    let mut had_any = false;
    for launch in dispatch.launches_mut() {
        for allocation in launch.allocations.iter_mut().filter(|allocation| allocation.kind.is_addressed()) {
            *allocation = Allocation::new(AllocationKind::Buffer, allocation.size, allocation.before.clone());
            had_any = true;
        }
        for arg in &mut launch.args {
            if let Binding::Pointer(view) = arg.binding {
                arg.binding = Binding::Buffer(view);
            }
        }
    }
    had_any
}

/// Keeps the start of each large buffer. None if too much is left.
pub(super) fn cut_short(capture: &Capture, reader: &Reader) -> Result<Option<Capture>> {
    let mut cut = capture.clone();
    let launch = &mut cut.dispatch.launch;
    let share = fair_share(launch.allocations.iter().map(|allocation| allocation.size).collect());

    for index in 0..launch.allocations.len() {
        let is_whole_buffer = |binding: &Binding| matches!(binding, Binding::Buffer(view) if view.offset == 0);
        let is_plain = launch.args_on(index).all(|arg| is_whole_buffer(&arg.binding));
        let allocation = &mut launch.allocations[index];
        if allocation.size <= share || allocation.kind != AllocationKind::Buffer || !is_plain {
            continue;
        }
        allocation.before =
            Data::Bytes(Arc::new(reader.read(capture.memory(index, Side::Before)?, 0..share as usize)?));
        allocation.after = None;
        allocation.size = share;
        for view in
            launch.args.iter_mut().filter_map(|arg| arg.binding.view_mut()).filter(|view| view.allocation == index)
        {
            view.size = view.size.min(share);
        }
    }
    let left: u64 = launch.allocations.iter().map(|allocation| allocation.size).sum();
    Ok(if left > TOO_MANY { None } else { Some(cut) })
}

/// The most that each may keep, if the small ones keep all.
fn fair_share(mut sizes: Vec<u64>) -> u64 {
    sizes.sort_unstable();
    let mut left = MOST_SHADOWED;
    for (place, &size) in sizes.iter().enumerate() {
        let share = left / (sizes.len() - place) as u64;
        if size > share {
            return share;
        }
        left -= size;
    }
    MOST_SHADOWED
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_large_ones_share_what_the_small_ones_leave() {
        assert_eq!(fair_share(vec![1 << 30, 2 << 20, 1 << 29]), 7 << 20);
        assert_eq!(fair_share(vec![10, 20]), MOST_SHADOWED);
    }
}

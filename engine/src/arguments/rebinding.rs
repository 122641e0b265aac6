//! Changes what the arguments of a capture are set to, and keeps the rest of it in step.

use crate::basics::error::Result;
use clreplay_format::{Capture, Data, Dispatch, Launch, Reader, Side, View};
use std::sync::Arc;

pub(super) fn overlap(one: View, other: View) -> bool {
    one.allocation == other.allocation && one.offset < other.range().end as u64 && other.offset < one.range().end as u64
}

/// The arguments that have some of a view's memory, each with its index and its name.
pub(super) fn args_in(launch: &Launch, view: View) -> Vec<(usize, String)> {
    let mut regions = launch.compared_regions(false);
    regions.retain(|region| overlap(region.view, view));
    regions.iter().filter_map(|region| Some((region.arg?, launch.region_name(region)))).collect()
}

/// Whether two views, each with its bytes, agree wherever they overlap.
pub(super) fn agree(one: (View, &[u8]), other: (View, &[u8])) -> bool {
    if !overlap(one.0, other.0) {
        return true;
    }
    let start = one.0.offset.max(other.0.offset);
    let [ours, theirs] = [one, other].map(|(view, bytes)| &bytes[(start - view.offset) as usize..]);
    ours.iter().zip(theirs).all(|(our, their)| our == their)
}

/// Puts bytes into a view, on one side of the kernel.
pub(super) fn overwrite(capture: &mut Capture, reader: &Reader, side: Side, view: View, bytes: Vec<u8>) -> Result<()> {
    let old = capture.memory(view.allocation, side)?;
    let mut whole = bytes;
    if view.size != old.size {
        let part = std::mem::replace(&mut whole, reader.read(old, 0..old.size as usize)?);
        whole[view.range()].copy_from_slice(&part);
    }

    let data = Data::Bytes(Arc::new(whole));
    let allocation = &mut capture.dispatch.launch.allocations[view.allocation];
    match side {
        Side::Before => allocation.before = data,
        Side::After => allocation.after = Some(data),
    }
    Ok(())
}

/// Takes a view out of the memory that nobody has written.
pub(super) fn mark_written(dispatch: &mut Dispatch, written: View) {
    let Some(unwritten) = &mut dispatch.unwritten else { return };
    let mut left = Vec::new();
    for view in unwritten.drain(..) {
        if !overlap(view, written) {
            left.push(view);
            continue;
        }
        let end = written.offset + written.size;
        left.push(View { size: written.offset.saturating_sub(view.offset), ..view });
        left.push(View { offset: end, size: (view.offset + view.size).saturating_sub(end), ..view });
    }
    left.retain(|view| view.size > 0);
    *unwritten = left;
}

/// Removes the buffers and images that no argument has any more. A stored pointer may still lead into other memory.
pub(super) fn drop_unused_allocations(dispatch: &mut Dispatch) {
    for index in (0..dispatch.launch.allocations.len()).rev() {
        if is_reachable(&dispatch.launch, index) {
            continue;
        }
        dispatch.launch.allocations.remove(index);
        if let Some(unwritten) = &mut dispatch.unwritten {
            unwritten.retain(|view| view.allocation != index);
        }

        let of_args = dispatch.launch.args.iter_mut().filter_map(|arg| arg.binding.view_mut());
        for view in of_args.chain(dispatch.unwritten.iter_mut().flatten()) {
            if view.allocation > index {
                view.allocation -= 1;
            }
        }
    }
}

fn is_reachable(launch: &Launch, allocation: usize) -> bool {
    launch.allocations[allocation].kind.is_addressed() || launch.args_on(allocation).next().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use clreplay_format::{Allocation, AllocationKind, Arg, Binding, Program, WorkSizes};

    fn view(allocation: usize, offset: u64, size: u64) -> View {
        View { allocation, offset, size }
    }

    /// Three buffers of 8 bytes, which nobody has written, and an argument for each of `views`.
    fn dispatch_with(views: &[View]) -> Dispatch {
        let buffer = Allocation::new(AllocationKind::Buffer, 8, Data::Bytes(Arc::new(vec![0; 8])));
        let args = views.iter().map(|&view| Arg::new(Binding::Buffer(view))).collect();
        let launch = Launch { kernel: "k".into(), work: WorkSizes::default(), args, allocations: vec![buffer; 3] };
        let mut dispatch = Dispatch::new(Default::default(), Default::default(), Program::spirv(Vec::new()), launch);
        dispatch.unwritten = Some(vec![view(0, 0, 8), view(1, 0, 8), view(2, 0, 8)]);
        dispatch
    }

    #[test]
    fn views_agree_by_the_bytes_that_they_share() {
        let first = (view(0, 0, 3), &[1, 2, 3][..]);
        assert!(agree(first, (view(0, 2, 2), &[3, 9])));
        assert!(!agree(first, (view(0, 2, 2), &[4, 9])));
        assert!(!agree((view(0, 1, 1), &[7]), first));
        assert!(agree(first, (view(0, 3, 1), &[9])));
        assert!(agree(first, (view(1, 0, 1), &[9])));
    }

    #[test]
    fn what_lies_around_a_written_view_stays_unwritten() {
        let mut dispatch = dispatch_with(&[]);
        mark_written(&mut dispatch, view(0, 2, 4));
        mark_written(&mut dispatch, view(1, 0, 8));
        assert_eq!(dispatch.unwritten.unwrap(), [view(0, 0, 2), view(0, 6, 2), view(2, 0, 8)]);
    }

    #[test]
    fn later_allocations_move_up_when_one_is_dropped() {
        let mut dispatch = dispatch_with(&[view(2, 4, 4), view(0, 0, 8)]);
        drop_unused_allocations(&mut dispatch);

        assert_eq!(dispatch.launch.allocations.len(), 2);
        assert_eq!(dispatch.launch.args[0].binding.view(), Some(view(1, 4, 4)));
        assert_eq!(dispatch.unwritten.unwrap(), [view(0, 0, 8), view(1, 0, 8)]);
    }
}

//! New memory that kernels were given and have left as it was. They may have stored zeros there, or nothing.
//!
//! A capture counts it as written. Only replays of those kernels can tell, so it is followed through kept ones alone.

use super::accesses::{Access, Mode};
use super::effects::Effects;
use crate::panics::lock;
use clreplay_format::{Dispatch, View};
use clreplay_protocol::{PartyDispatch, Untouched};
use rangemap::RangeSet;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

const MOST_BLOCKS: usize = 1024;
const MOST_RANGES: usize = 64;
const MOST_KERNELS: usize = 4;
const MOST_ARGUMENTS: usize = 8;
/// The upper bytes of a stored number are often zeros.
const WORD: usize = 4;

/// By [`Access::memory`].
static BLOCKS: Mutex<BTreeMap<usize, Block>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Block {
    ranges: RangeSet<usize>,
    given_to: Vec<PartyDispatch>,
}

fn argument_of(access: &Access) -> (usize, Range<usize>) {
    let Mode::Argument(index, _) = access.mode else { unreachable!("a kernel's access is an argument") };
    (index, access.ranges[0].clone())
}

/// Starts to follow the unwritten memory of a dispatch that is being enqueued, so that later writes count.
pub fn follow(dispatch: &Dispatch, accesses: &[Access]) {
    let mut blocks = lock(&BLOCKS);
    for access in accesses {
        let (index, range) = argument_of(access);
        let Some(view) = dispatch.launch.args[index].binding.view().map(|view| view.range()) else { continue };
        let locate = |offset: usize| offset.clamp(view.start, view.end) - view.start + range.start;
        let parts = unwritten_in(dispatch, index).take(MOST_RANGES).map(|part| part.range());
        let ranges: RangeSet<_> =
            parts.map(|part| locate(part.start)..locate(part.end)).filter(|part| !part.is_empty()).collect();
        if !ranges.is_empty() && view.len() == range.len() {
            blocks.entry(access.memory).or_insert(Block { ranges, given_to: Vec::new() });
        }
    }
    while blocks.len() > MOST_BLOCKS {
        blocks.pop_first();
    }
}

/// Takes note of a transfer's write.
pub fn note(access: &Access) {
    if let Some(block) = lock(&BLOCKS).get_mut(&access.memory) {
        for range in access.ranges.iter().filter(|range| !range.is_empty()) {
            block.ranges.remove(range.clone());
        }
        if block.ranges.len() > MOST_RANGES {
            block.ranges.clear();
        }
    }
}

/// Takes note of a command that may have written anywhere.
pub fn forget_all() {
    lock(&BLOCKS).clear();
}

/// What a kernel may have read of such memory. `unread` are the arguments that it only stores through.
pub fn inputs(accesses: &[Access], unread: &[usize]) -> Vec<Untouched> {
    let blocks = lock(&BLOCKS);
    let mut inputs = Vec::new();
    for access in accesses {
        let (argument, range) = argument_of(access);
        let Some(block) = blocks.get(&access.memory).filter(|block| !block.given_to.is_empty()) else { continue };
        let ranges: Vec<_> = inside(&block.ranges, &range).collect();
        if !ranges.is_empty() && !unread.contains(&argument) {
            inputs.push(Untouched { argument, start: range.start, ranges, given_to: block.given_to.clone() });
        }
    }
    inputs.truncate(MOST_ARGUMENTS);
    inputs
}

/// Takes note of a kernel that has ended. `kept` names its capture, if that stays.
pub fn after_kernel(accesses: &[Access], effects: &Effects, kept: Option<&str>) {
    let mut blocks = lock(&BLOCKS);
    for access in accesses {
        let (argument, range) = argument_of(access);
        let Some(block) = blocks.get_mut(&access.memory) else { continue };
        // A replay tells only of the bytes that the kernel was given.
        block.ranges = inside(&block.ranges, &range).collect();
        if let Some(changed) = &effects.args[argument].changed {
            let start = changed.start - changed.start % WORD;
            block.ranges.remove(range.start + start..range.start + changed.end.next_multiple_of(WORD));
        }

        if kept.is_none() || block.ranges.is_empty() || block.given_to.len() >= MOST_KERNELS {
            blocks.remove(&access.memory);
        } else {
            block.given_to.push(effects.as_party(argument, range.start, kept.map(String::from)));
        }
    }
}

/// The parts of an argument that nobody has written.
pub fn unwritten_in(dispatch: &Dispatch, index: usize) -> impl Iterator<Item = View> {
    let own = dispatch.launch.args[index].binding.view();
    let overlaps = move |part: &View| {
        own.is_some_and(|own| {
            let (own_bytes, bytes) = (own.range(), part.range());
            own.allocation == part.allocation && own_bytes.start < bytes.end && bytes.start < own_bytes.end
        })
    };
    dispatch.unwritten.iter().flatten().copied().filter(overlaps)
}

fn inside(ranges: &RangeSet<usize>, whole: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let parts = ranges.overlapping(whole).map(|part| part.start.max(whole.start)..part.end.min(whole.end));
    parts.filter(|part| !part.is_empty())
}

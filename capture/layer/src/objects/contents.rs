//! Which bytes of one block of memory nobody has written.
//!
//! A write counts from before it is enqueued, so a byte that is listed has certainly not been written.

use crate::boundary::types::Handle;
use crate::panics::lock;
use clreplay_format::limits::UNWRITTEN_RANGES;
use rangemap::RangeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

/// Counts the calls to [`all_written`]. Memory from an earlier epoch is written.
static EPOCH: AtomicU64 = AtomicU64::new(0);

/// Counts all the memory that exists as written.
pub fn all_written() {
    EPOCH.fetch_add(1, SeqCst);
}

/// The memory of a buffer, an image or an allocation, which all its views share.
pub struct Contents {
    epoch: u64,
    state: Mutex<State>,
}

struct State {
    unwritten: RangeSet<usize>,
    watchers: Vec<Watcher>,
    next_watcher: u64,
}

/// The unwritten bytes as one captured dispatch will find them.
struct Watcher {
    id: u64,
    /// The dispatch's queue, if that is in order. What is put there later cannot run before the dispatch.
    ordered_queue: Option<Handle>,
    unwritten: RangeSet<usize>,
}

impl Contents {
    pub fn new(size: usize) -> Arc<Self> {
        let mut unwritten = RangeSet::new();
        if size > 0 {
            unwritten.insert(0..size);
        }

        let state = State { unwritten, watchers: Vec::new(), next_watcher: 0 };
        Arc::new(Self { epoch: EPOCH.load(SeqCst), state: Mutex::new(state) })
    }

    fn is_tracked(&self) -> bool {
        self.epoch == EPOCH.load(SeqCst)
    }

    /// Notes a write that is about to be enqueued. The dispatch that holds `own` does not see it.
    pub fn write(&self, ranges: impl Iterator<Item = Range<usize>>, queue: Option<Handle>, own: &[Watch]) {
        let is_own = |id| own.iter().any(|watch| std::ptr::eq(&*watch.contents, self) && watch.id == id);
        let mut state = lock(&self.state);

        for range in ranges.filter(|range| !range.is_empty()) {
            remove(&mut state.unwritten, range.clone());
            for watcher in &mut state.watchers {
                let runs_later = queue.is_some() && queue == watcher.ordered_queue;
                if !runs_later && !is_own(watcher.id) {
                    remove(&mut watcher.unwritten, range.clone());
                }
            }
        }
    }

    /// Whether no further write to this range can change any capture.
    pub fn is_settled(&self, range: &Range<usize>) -> bool {
        if !self.is_tracked() {
            return true;
        }
        let state = lock(&self.state);
        !state.unwritten.overlaps(range) && !state.watchers.iter().any(|watcher| watcher.unwritten.overlaps(range))
    }

    /// Whether a range has bytes, and nobody has written any of them.
    pub fn is_unwritten(&self, range: &Range<usize>) -> bool {
        self.is_tracked() && !range.is_empty() && lock(&self.state).unwritten.gaps(range).next().is_none()
    }

    /// Starts to follow the memory for a dispatch that has its place in its queue.
    pub fn watch(self: &Arc<Self>, ordered_queue: Option<Handle>) -> Watch {
        let mut state = lock(&self.state);
        let id = state.next_watcher;
        state.next_watcher += 1;

        let unwritten = state.unwritten.clone();
        state.watchers.push(Watcher { id, ordered_queue, unwritten });
        Watch { contents: Arc::clone(self), id }
    }
}

fn remove(unwritten: &mut RangeSet<usize>, written: Range<usize>) {
    unwritten.remove(written);
    // Scattered writes must not take the application's memory without bound.
    if unwritten.len() > UNWRITTEN_RANGES {
        unwritten.clear();
    }
}

/// One captured dispatch's hold on one block of memory.
pub struct Watch {
    contents: Arc<Contents>,
    id: u64,
}

impl Watch {
    /// The parts of a range that nothing can have written before the dispatch, as far as is known yet.
    pub fn unwritten_in(&self, range: &Range<usize>) -> Vec<Range<usize>> {
        if !self.contents.is_tracked() {
            return Vec::new();
        }

        let state = lock(&self.contents.state);
        let watcher = state.watchers.iter().find(|watcher| watcher.id == self.id).expect("a watch has its watcher");
        watcher.unwritten.overlapping(range).map(|part| part.start.max(range.start)..part.end.min(range.end)).collect()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        lock(&self.contents.state).watchers.retain(|watcher| watcher.id != self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::iter::once;

    const QUEUE: Option<Handle> = Some(1);
    const OTHER_QUEUE: Option<Handle> = Some(2);

    #[test]
    fn a_later_write_counts_unless_the_queue_orders_it_after_the_dispatch() {
        let contents = Contents::new(40);
        contents.write(once(0..5), QUEUE, &[]);
        let in_order = contents.watch(QUEUE);
        let out_of_order = contents.watch(None);
        contents.write(once(10..20), QUEUE, &[]);
        contents.write(once(30..35), OTHER_QUEUE, &[]);

        assert_eq!(in_order.unwritten_in(&(0..38)), [5..30, 35..38]);
        assert_eq!(out_of_order.unwritten_in(&(0..38)), [5..10, 20..30, 35..38]);
    }

    #[test]
    fn memory_is_not_settled_while_a_dispatch_has_yet_to_read_it() {
        let contents = Contents::new(40);
        let own = [contents.watch(None)];
        contents.write(once(0..40), QUEUE, &own);
        assert!(!contents.is_settled(&(0..40)));

        drop(own);
        assert!(contents.is_settled(&(0..40)));
    }

    #[test]
    fn memory_in_too_many_pieces_counts_as_written() {
        let size = 2 * UNWRITTEN_RANGES + 2;
        let contents = Contents::new(size);
        contents.write((0..size).step_by(2).map(|start| start..start + 1), QUEUE, &[]);

        assert!(contents.is_settled(&(0..size)));
    }
}

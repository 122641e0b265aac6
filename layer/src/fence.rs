//! Keeps other threads from enqueuing between a captured kernel and the two markers around it.

use crate::boundary::Handle;
use crate::registry::{SHARDS, shard_of};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// Queues share these by hash. An ordinary enqueue only counts itself in and out.
#[repr(align(128))]
struct Fence(AtomicUsize);

static FENCES: [Fence; SHARDS] = [const { Fence(AtomicUsize::new(0)) }; SHARDS];
const CLOSED: usize = 1 << (usize::BITS - 1);

/// Every wait ends: a call that takes this long is blocking, and has long been in the queue.
const BLOCKING_CALL: Duration = Duration::from_millis(50);
/// A fence is closed for three calls that do not block, unless a callback inside them waits for us.
const LONGEST_CLOSURE: Duration = Duration::from_secs(1);

pub struct Held(&'static AtomicUsize, usize);

impl Held {
    /// False if waiting for another thread's closure was given up.
    pub fn is_closed(&self) -> bool {
        self.1 == CLOSED
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, SeqCst);
    }
}

fn wait_until(limit: Duration, mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed() > limit {
            return false;
        }
        std::thread::sleep(Duration::from_micros(20));
    }
    true
}

/// For the length of any enqueue.
#[inline]
pub fn pass(queue: Handle) -> Held {
    let state = &FENCES[shard_of(queue)].0;
    if state.fetch_add(1, SeqCst) & CLOSED != 0 {
        state.fetch_sub(1, SeqCst);
        if !wait_until(LONGEST_CLOSURE, || {
            state.fetch_update(SeqCst, SeqCst, |s| (s & CLOSED == 0).then_some(s + 1)).is_ok()
        }) {
            state.fetch_add(1, SeqCst);
        }
    }
    Held(state, 1)
}

pub fn close(queue: Handle) -> Held {
    let state = &FENCES[shard_of(queue)].0;
    let closed = wait_until(LONGEST_CLOSURE, || state.fetch_or(CLOSED, SeqCst) & CLOSED == 0);
    wait_until(BLOCKING_CALL, || state.load(SeqCst) & !CLOSED == 0);
    Held(state, if closed { CLOSED } else { 0 })
}

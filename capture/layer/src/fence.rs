//! Keeps other threads from enqueuing between a captured kernel and the two markers around it.

use crate::boundary::Handle;
use crate::registry::{SHARDS, shard_of};
use std::sync::atomic::Ordering::{Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

/// Queues share these by hash. An ordinary enqueue only counts itself in and out.
#[repr(align(128))]
struct Fence {
    closed: AtomicBool,
    /// Taken by the first call inside, which can then leave without the cost of a locked instruction.
    seat: AtomicBool,
    others_inside: AtomicUsize,
}

static FENCES: [Fence; SHARDS] = [const {
    Fence { closed: AtomicBool::new(false), seat: AtomicBool::new(false), others_inside: AtomicUsize::new(0) }
}; SHARDS];

/// Every wait ends: a call that takes this long is blocking, and has long been in the queue.
const BLOCKING_CALL: Duration = Duration::from_millis(50);
/// A fence is closed for three calls that do not block, unless a callback inside them waits for us.
const LONGEST_CLOSURE: Duration = Duration::from_secs(1);

pub struct Inside {
    fence: &'static Fence,
    seated: bool,
}

impl Inside {
    #[inline]
    fn new(fence: &'static Fence) -> Self {
        let seated = !fence.seat.swap(true, SeqCst);
        if !seated {
            fence.others_inside.fetch_add(1, SeqCst);
        }
        Self { fence, seated }
    }
}

impl Drop for Inside {
    #[inline]
    fn drop(&mut self) {
        match self.seated {
            true => self.fence.seat.store(false, Release),
            false => _ = self.fence.others_inside.fetch_sub(1, SeqCst),
        }
    }
}

pub struct Closure(Option<&'static Fence>);

impl Closure {
    /// False if waiting for another thread's closure was given up.
    pub fn is_closed(&self) -> bool {
        self.0.is_some()
    }
}

impl Drop for Closure {
    fn drop(&mut self) {
        self.0.inspect(|fence| fence.closed.store(false, SeqCst));
    }
}

#[cold]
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
pub fn pass(queue: Handle) -> Inside {
    let fence = &FENCES[shard_of(queue)];
    let enter = || Some(Inside::new(fence)).filter(|_| !fence.closed.load(SeqCst));
    enter().unwrap_or_else(|| {
        let mut inside = None;
        wait_until(LONGEST_CLOSURE, || {
            inside = enter();
            inside.is_some()
        });
        inside.unwrap_or_else(|| Inside::new(fence))
    })
}

pub fn close(queue: Handle) -> Closure {
    let fence = &FENCES[shard_of(queue)];
    let closed = wait_until(LONGEST_CLOSURE, || !fence.closed.swap(true, SeqCst));
    wait_until(BLOCKING_CALL, || !fence.seat.load(SeqCst) && fence.others_inside.load(SeqCst) == 0);
    Closure(closed.then_some(fence))
}

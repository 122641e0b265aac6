//! Lets `fork` happen only while no other thread holds one of the layer's locks, which the child would never get.

use crate::os::fork::at_fork;
use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// How long a fork waits in all. A holder may be inside a driver that waits for the forking thread.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long a fork keeps new holders out at a time. An old one may be waiting for them.
const ATTEMPT: Duration = Duration::from_millis(20);
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(1);
const POLL: Duration = Duration::from_micros(50);

/// Threads are spread over these, so that they seldom share a cache line.
static HOLDERS: [Count; 64] = [const { Count(AtomicUsize::new(0)) }; 64];
static THREADS_SEEN: AtomicUsize = AtomicUsize::new(0);
static FORKING: AtomicBool = AtomicBool::new(false);
/// Whether the fork that is under way has given up waiting.
static OUT_OF_PATIENCE: AtomicBool = AtomicBool::new(false);
static TORN: AtomicBool = AtomicBool::new(false);

thread_local!(static THREAD: Thread = Thread::new());

#[repr(align(128))]
struct Count(AtomicUsize);

struct Thread {
    count: &'static AtomicUsize,
    /// How many holds it has, one inside another.
    depth: Cell<usize>,
}

impl Thread {
    fn new() -> Self {
        let position = THREADS_SEEN.fetch_add(1, SeqCst);
        if position == 0 {
            at_fork(before_fork, in_parent, in_child);
        }
        Self { count: &HOLDERS[position % HOLDERS.len()].0, depth: Cell::new(0) }
    }

    #[inline]
    fn enter(&self) {
        let is_nested = self.depth.replace(self.depth.get() + 1) > 0;
        if is_nested {
            return;
        }

        // Counting in comes first, so that either we see the fork or it sees us.
        self.count.fetch_add(1, SeqCst);
        while FORKING.load(SeqCst) {
            self.count.fetch_sub(1, SeqCst);
            sleep(POLL);
            self.count.fetch_add(1, SeqCst);
        }
    }

    #[inline]
    fn leave(&self) {
        let was_outermost = self.depth.replace(self.depth.get() - 1) == 1;
        if was_outermost {
            self.count.fetch_sub(1, SeqCst);
        }
    }
}

/// Makes other threads' forks wait for as long as it lives.
pub struct ForkHold(PhantomData<*const Thread>);

#[inline]
pub fn hold() -> ForkHold {
    THREAD.with(Thread::enter);
    ForkHold(PhantomData)
}

impl Drop for ForkHold {
    #[inline]
    fn drop(&mut self) {
        THREAD.with(Thread::leave);
    }
}

/// Whether this process was forked in spite of a hold, so that some of the layer's work in it will never end.
pub fn is_torn() -> bool {
    TORN.load(SeqCst)
}

extern "C" fn before_fork() {
    let start = Instant::now();
    loop {
        // This thread becomes a holder itself, since the application's own handlers may call OpenCL.
        THREAD.with(Thread::enter);
        if !FORKING.swap(true, SeqCst) {
            let is_alone = others_leave();
            if is_alone || start.elapsed() > PATIENCE {
                OUT_OF_PATIENCE.store(!is_alone, SeqCst);
                return;
            }
            FORKING.store(false, SeqCst);
        }

        THREAD.with(Thread::leave);
        sleep(BETWEEN_ATTEMPTS);
    }
}

/// Waits a little, and says whether this thread has become the only holder.
fn others_leave() -> bool {
    let start = Instant::now();
    let mut empty = 0;
    let own = THREAD.with(|thread| thread.count);

    // A count that has been empty once stays so, apart from threads that only look in.
    while let Some(Count(count)) = HOLDERS.get(empty) {
        if count.load(SeqCst) == usize::from(std::ptr::eq(count, own)) {
            empty += 1;
        } else if start.elapsed() > ATTEMPT {
            return false;
        } else {
            sleep(POLL);
        }
    }
    true
}

extern "C" fn in_parent() {
    FORKING.store(false, SeqCst);
    THREAD.with(Thread::leave);
}

extern "C" fn in_child() {
    TORN.fetch_or(OUT_OF_PATIENCE.load(SeqCst), SeqCst);
    for Count(count) in &HOLDERS {
        count.store(0, SeqCst);
    }
    THREAD.with(|thread| thread.count.store(1, SeqCst));
    in_parent();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::own_process::in_own_process;
    use std::thread;

    #[test]
    fn a_fork_waits_for_another_threads_hold() {
        in_own_process(|| {
            let released = AtomicBool::new(false);
            let held = hold();
            thread::scope(|scope| {
                scope.spawn(|| {
                    before_fork();
                    assert!(released.load(SeqCst));
                    in_parent();
                });
                while !FORKING.load(SeqCst) {
                    thread::yield_now();
                }
                released.store(true, SeqCst);
                drop(held);
            });
        });
    }

    #[test]
    fn the_forking_thread_is_not_in_its_own_way() {
        in_own_process(|| {
            let _held = hold();
            before_fork();
            drop(hold());
            in_child();
            assert!(!is_torn());
        });
    }
}

//! Keeps other threads from enqueuing between a captured kernel and its snapshots, or the markers for them.
//!
//! Unlike an ordinary lock, every wait for this one ends, so that it cannot deadlock the application.

use super::line::Line;
use super::{carry_over, scheduler};
use crate::boundary::types::Handle;
use crate::log::debug;
use crate::objects::registry::{STRIPES, stripe_of};
use clreplay_format::parallel::PerProcess;
use std::sync::atomic::Ordering::{Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

/// How long to wait for an enqueue. One that takes this long is blocking, and has long been in the queue.
const BLOCKING_CALL: Duration = Duration::from_millis(50);
/// How long to leave the lock to a holder that waits for its snapshots, before asking it to use gates instead.
const COURTESY: Duration = Duration::from_millis(200);
/// How long to wait for the lock after that. It is then held for calls that do not block, unless a callback inside
/// them waits for us.
const LONGEST_HOLD: Duration = Duration::from_secs(1);

/// Queues share these by hash.
static LOCKS: [QueueLock; STRIPES] = [const { QueueLock::new() }; STRIPES];

/// Lets an ordinary enqueue in. Keep the result for the length of the call.
#[inline]
pub fn enter(queue: Handle) -> Inside<'static> {
    let inside = LOCKS[stripe_of(queue)].enter(queue, LONGEST_HOLD);
    carry_over::note_command(queue);
    inside
}

/// Keeps the other enqueues out, and waits for those that are under way.
pub fn lock(queue: Handle) -> Exclusive<'static> {
    LOCKS[stripe_of(queue)].lock(queue, LONGEST_HOLD, BLOCKING_CALL)
}

/// Frees every lock in a forked child, which has none of the threads that held them.
pub extern "C" fn forget_other_threads() {
    for lock in &LOCKS {
        lock.locked.store(false, SeqCst);
        lock.seat.store(false, SeqCst);
        lock.others_inside.store(0, SeqCst);
        lock.askers.store(0, SeqCst);
        lock.waiting.store(0, SeqCst);
    }
}

/// The lock of some queues. An ordinary enqueue only counts itself in and out.
#[repr(align(128))]
struct QueueLock {
    locked: AtomicBool,
    /// Taken by the first call inside, which can then leave without the cost of a locked instruction.
    seat: AtomicBool,
    others_inside: AtomicUsize,
    /// How many threads have asked the holder to hurry.
    askers: AtomicUsize,
    line: PerProcess<Line>,
    /// How many threads are in that.
    waiting: AtomicUsize,
}

impl QueueLock {
    const fn new() -> Self {
        Self {
            locked: AtomicBool::new(false),
            seat: AtomicBool::new(false),
            others_inside: AtomicUsize::new(0),
            askers: AtomicUsize::new(0),
            line: PerProcess::new(),
            waiting: AtomicUsize::new(0),
        }
    }

    #[inline]
    fn enter(&self, queue: Handle, patience: Duration) -> Inside<'_> {
        match self.try_enter() {
            Some(inside) => inside,
            None => self.enter_when_unlocked(queue, patience),
        }
    }

    #[inline]
    fn try_enter(&self) -> Option<Inside<'_>> {
        // Counting in comes first, so that either we see the lock or its holder sees us.
        let inside = self.count_in();
        if self.locked.load(SeqCst) { None } else { Some(inside) }
    }

    #[cold]
    fn enter_when_unlocked(&self, queue: Handle, patience: Duration) -> Inside<'_> {
        let mut inside = None;
        self.wait_for_holder(queue, patience, || {
            inside = self.try_enter();
            inside.is_some()
        });
        if let Some(inside) = inside {
            return inside;
        }

        debug!("an enqueue gave up waiting for a captured dispatch to enter its queue");
        carry_over::give_up();
        self.count_in()
    }

    #[inline]
    fn count_in(&self) -> Inside<'_> {
        let seated = !self.seat.swap(true, SeqCst);
        if !seated {
            self.others_inside.fetch_add(1, SeqCst);
        }
        Inside { lock: self, seated }
    }

    fn lock(&self, queue: Handle, holder_patience: Duration, enqueue_patience: Duration) -> Exclusive<'_> {
        let take = || !self.locked.swap(true, SeqCst);
        let is_first = self.waiting.load(SeqCst) == 0;
        let held = (is_first && take()) || self.wait_for_holder(queue, holder_patience, take);
        if !held {
            debug!("a captured dispatch gave up waiting for another one to enter its queue");
            carry_over::give_up();
        }
        if !wait_until(enqueue_patience, || self.is_empty()) {
            debug!("a captured dispatch gave up waiting for another thread's enqueue, which seems to block");
            carry_over::give_up();
        }
        Exclusive { lock: self, held }
    }

    /// Waits in line until `take` succeeds, and asks a holder to hurry who takes long. Says whether it was in time.
    fn wait_for_holder(&self, queue: Handle, patience: Duration, mut take: impl FnMut() -> bool) -> bool {
        self.waiting.fetch_add(1, SeqCst);
        let place = self.line.get().join();
        let mut in_time = place.wait(COURTESY.min(patience), &mut take);
        if !in_time {
            self.askers.fetch_add(1, SeqCst);
            scheduler::wake_holders_of(queue);
            in_time = place.wait(COURTESY.min(patience).saturating_add(patience), take);
            self.askers.fetch_sub(1, SeqCst);
        }
        self.waiting.fetch_sub(1, SeqCst);
        in_time
    }

    fn is_empty(&self) -> bool {
        !self.seat.load(SeqCst) && self.others_inside.load(SeqCst) == 0
    }
}

/// An ordinary enqueue that is under way.
pub struct Inside<'a> {
    lock: &'a QueueLock,
    seated: bool,
}

impl Drop for Inside<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.seated {
            self.lock.seat.store(false, Release);
        } else {
            self.lock.others_inside.fetch_sub(1, SeqCst);
        }
    }
}

/// A captured dispatch's hold on its queue, which ends on drop.
pub struct Exclusive<'a> {
    lock: &'a QueueLock,
    held: bool,
}

impl Exclusive<'_> {
    /// Whether this thread got the lock. It did not if it gave up waiting for another holder.
    pub fn is_held(&self) -> bool {
        self.held
    }

    /// Whether the holder should stop waiting with the lock in its hand: another thread needs it, or has it.
    pub fn is_wanted(&self) -> bool {
        !self.held || self.lock.askers.load(SeqCst) > 0
    }
}

impl Drop for Exclusive<'_> {
    fn drop(&mut self) {
        if !self.held {
            return;
        }
        self.lock.locked.store(false, SeqCst);
        if self.lock.waiting.load(SeqCst) > 0 {
            self.lock.line.get().advance();
        }
    }
}

/// Polls `done`, and says whether it became true in time.
#[cold]
pub fn wait_until(patience: Duration, mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed() > patience {
            return false;
        }
        std::thread::sleep(Duration::from_micros(20));
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::thread;

    const QUEUE: Handle = 1;
    const FOR_EVER: Duration = Duration::MAX;

    #[test]
    fn an_enqueue_stays_out_while_the_lock_is_held() {
        let lock = QueueLock::new();
        let exclusive = lock.lock(QUEUE, FOR_EVER, FOR_EVER);
        assert!(lock.try_enter().is_none());
        assert!(lock.is_empty());

        drop(exclusive);
        assert!(lock.try_enter().is_some());
    }

    #[test]
    fn the_queue_is_empty_only_when_the_last_enqueue_has_left() {
        let lock = QueueLock::new();
        let first = lock.enter(QUEUE, FOR_EVER);
        let second = lock.enter(QUEUE, FOR_EVER);

        drop(first);
        assert!(!lock.is_empty());
        drop(second);
        assert!(lock.is_empty());
    }

    #[test]
    fn locking_waits_for_an_enqueue_that_is_under_way() {
        let lock = QueueLock::new();
        let inside = lock.enter(QUEUE, FOR_EVER);

        thread::scope(|scope| {
            let locker = scope.spawn(|| {
                let _exclusive = lock.lock(QUEUE, FOR_EVER, FOR_EVER);
                assert!(lock.is_empty());
            });
            wait_until(FOR_EVER, || lock.locked.load(SeqCst) || locker.is_finished());
            drop(inside);
        });
    }

    #[test]
    fn a_holder_learns_that_an_enqueue_waits() {
        let lock = QueueLock::new();
        let exclusive = lock.lock(QUEUE, FOR_EVER, FOR_EVER);
        assert!(!exclusive.is_wanted());

        thread::scope(|scope| {
            scope.spawn(|| drop(lock.enter(QUEUE, FOR_EVER)));
            wait_until(FOR_EVER, || exclusive.is_wanted());
            drop(exclusive);
        });
        assert!(!lock.lock(QUEUE, FOR_EVER, FOR_EVER).is_wanted());
    }

    #[test]
    fn a_blocking_enqueue_does_not_keep_the_lock_from_being_taken() {
        let lock = QueueLock::new();
        let _inside = lock.enter(QUEUE, FOR_EVER);
        assert!(lock.lock(QUEUE, FOR_EVER, Duration::ZERO).is_held());
    }

    #[test]
    fn a_thread_that_gives_up_leaves_the_lock_to_its_holder() {
        let lock = QueueLock::new();
        let _exclusive = lock.lock(QUEUE, FOR_EVER, FOR_EVER);

        assert!(!lock.lock(QUEUE, Duration::ZERO, FOR_EVER).is_held());
        assert!(lock.try_enter().is_none());
    }

    #[test]
    fn no_command_comes_between_those_of_a_captured_dispatch() {
        let lock = QueueLock::new();
        let commands = std::sync::Mutex::new(String::new());
        let push = |command| commands.lock().unwrap().push(command);

        thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| {
                    for _ in 0..10 {
                        let _exclusive = lock.lock(QUEUE, FOR_EVER, FOR_EVER);
                        for command in ['(', 'k', ')'] {
                            push(command);
                            thread::yield_now();
                        }
                    }
                });
                scope.spawn(|| {
                    for _ in 0..1000 {
                        let _inside = lock.enter(QUEUE, FOR_EVER);
                        push('.');
                    }
                });
            }
        });

        assert_eq!(commands.into_inner().unwrap().matches("(k)").count(), 20);
    }
}

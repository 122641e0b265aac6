//! Runs recordings on threads of their own, so that waiting for one can always be given up.

use crate::boundary::{Handle, os};
use crate::recorder::guard;
use crate::registry::lock;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, Once, PoisonError};
use std::time::Duration;

/// How long the application waits for a device that makes no progress, since the device may be waiting for it.
pub const PATIENCE: Duration = Duration::from_secs(2);
/// How long a recording waits for another one's kernel, since that kernel may be waiting for it.
const TURN_PATIENCE: Duration = Duration::from_secs(30);

pub type Job = Box<dyn FnOnce() + Send>;

struct Board {
    /// The jobs that wait behind a running one, for each in-order queue.
    lanes: BTreeMap<Handle, VecDeque<Job>>,
    unfinished: usize,
    /// Jobs that the application has stopped waiting for.
    detached: usize,
    /// Jobs that are reading or writing, and so will end.
    working: usize,
    turn_taken: bool,
    changes: u64,
    /// A forked child has none of the threads.
    process: u32,
}

impl Board {
    const fn new(process: u32) -> Self {
        Self { lanes: BTreeMap::new(), unfinished: 0, detached: 0, working: 0, turn_taken: false, changes: 0, process }
    }
}

static BOARD: Mutex<Board> = Mutex::new(Board::new(0));
static CHANGED: Condvar = Condvar::new();

fn change<R>(edit: impl FnOnce(&mut Board) -> R) -> R {
    let mut board = lock(&BOARD);
    if board.process != std::process::id() {
        std::mem::forget(std::mem::replace(&mut *board, Board::new(std::process::id())));
    }
    board.changes += 1;
    CHANGED.notify_all();
    edit(&mut board)
}

/// Waits until `done`, or until nothing has happened for `patience`.
fn wait(patience: Duration, mut done: impl FnMut(&mut Board) -> bool) -> bool {
    let mut board = lock(&BOARD);
    while !done(&mut board) {
        let (changes, waited) = (board.changes, CHANGED.wait_timeout(board, patience));
        let timeout;
        (board, timeout) = waited.unwrap_or_else(PoisonError::into_inner);
        if timeout.timed_out() && board.changes == changes && board.working == 0 {
            return false;
        }
    }
    true
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Awaited,
    Detached,
    Finished,
}

pub struct Ticket(Arc<Mutex<State>>);

impl Ticket {
    /// True if the job has finished. Without `patience`, or behind a job that was given up, it does not wait.
    pub fn wait(self, patience: Option<Duration>) -> bool {
        let finished = || *lock(&self.0) == State::Finished;
        if let Some(patience) = patience {
            wait(patience, |board| finished() || board.detached > 0);
        }
        change(|board| {
            if !finished() {
                *lock(&self.0) = State::Detached;
                board.detached += 1;
            }
            finished()
        })
    }
}

pub fn any_detached() -> bool {
    change(|board| board.detached > 0)
}

/// Jobs with the same `lane` run one after another on one thread.
pub fn start(lane: Option<Handle>, work: Job) -> std::io::Result<Ticket> {
    static EXIT_HOOK: Once = Once::new();
    // Registered after the driver's own handlers, so that it runs before them.
    EXIT_HOOK.call_once(|| os::at_exit(finish_all));
    let state = Arc::new(Mutex::new(State::Awaited));
    let ticket = Ticket(Arc::clone(&state));
    let job: Job = Box::new(move || {
        guard(|_| work());
        change(|board| {
            board.detached -= usize::from(std::mem::replace(&mut *lock(&state), State::Finished) == State::Detached);
            board.unfinished -= 1;
        });
    });
    change(|board| {
        if let Some(waiting) = lane.and_then(|lane| board.lanes.get_mut(&lane)) {
            waiting.push_back(job);
        } else {
            os::spawn_quietly(move || run_lane(lane, job))?;
            board.lanes.extend(lane.map(|lane| (lane, VecDeque::new())));
        }
        board.unfinished += 1;
        Ok(ticket)
    })
}

fn run_lane(lane: Option<Handle>, first: Job) {
    first();
    let Some(lane) = lane else { return };
    let next =
        |board: &mut Board| board.lanes.get_mut(&lane)?.pop_front().or_else(|| board.lanes.remove(&lane).and(None));
    std::iter::from_fn(|| change(next)).for_each(|job| job());
}

/// Waits for every job, as long as they make progress.
pub extern "C" fn finish_all() {
    guard(|_| change(|_| ()));
    guard(|_| wait(PATIENCE, |board| board.unfinished == 0));
}

/// Runs work that will end by itself, and is worth waiting for however long it takes.
pub fn working<R>(work: impl FnOnce() -> R) -> R {
    struct Working;
    impl Drop for Working {
        fn drop(&mut self) {
            change(|board| board.working -= 1);
        }
    }
    change(|board| board.working += 1);
    let _working = Working;
    work()
}

/// While it lives, no other captured kernel runs, so none writes into this one's snapshots.
pub struct Turn(bool);

impl Turn {
    pub fn take() -> Self {
        Self(wait(TURN_PATIENCE, |board| !std::mem::replace(&mut board.turn_taken, true)))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        change(|board| board.turn_taken &= !self.0);
    }
}

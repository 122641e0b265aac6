//! Runs recordings on threads of their own, so that waiting for one can always be given up.

use crate::boundary::types::Handle;
use crate::log::debug;
use crate::os::exit::ExitHook;
use crate::os::sanitizers::show_hand_over;
use crate::os::threads::spawn_without_signals;
use crate::panics::catch_panic;
use clreplay_format::parallel::PerProcess;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;
use std::{io, mem};

/// How long the application waits for a device that makes no progress, since the device may be waiting for it.
pub const PATIENCE: Duration = Duration::from_secs(2);
/// How long a recording waits for another one's kernel, since that kernel may be waiting for it.
const TURN_PATIENCE: Duration = Duration::from_secs(30);

/// A forked child has none of its parent's threads, and so none of its recordings.
static SCHEDULER: PerProcess<Scheduler> = PerProcess::new();

/// Runs one recording.
pub type RunRecording = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Scheduler {
    schedule: Mutex<Schedule>,
    changed: Condvar,
    /// How many recordings the application has stopped waiting for. It changes only with the schedule.
    detached: AtomicUsize,
}

/// The state of all this process's recordings.
#[derive(Default)]
struct Schedule {
    /// For each in-order queue, the recordings that wait behind a running one.
    lanes: BTreeMap<Handle, VecDeque<RunRecording>>,
    unfinished: usize,
    /// How many recordings are reading or writing, and so will end.
    progressing: usize,
    turn_taken: bool,
    changes: u64,
}

impl Schedule {
    /// Takes a lane's next recording. If there is none, the lane ends.
    fn next_in(&mut self, lane: Handle) -> Option<RunRecording> {
        let next = self.lanes.get_mut(&lane)?.pop_front();
        if next.is_none() {
            self.lanes.remove(&lane);
        }
        next
    }

    /// Takes the turn, and says whether it was free.
    fn take_turn(&mut self) -> bool {
        !mem::replace(&mut self.turn_taken, true)
    }
}

/// Edits the schedule, and wakes all who wait for it.
fn change<R>(edit: impl FnOnce(&mut Schedule) -> R) -> R {
    let scheduler = SCHEDULER.get();
    let mut schedule = scheduler.schedule.lock().unwrap_or_else(PoisonError::into_inner);
    show_hand_over();
    schedule.changes += 1;
    scheduler.changed.notify_all();
    edit(&mut schedule)
}

/// Makes all who wait look at their conditions again.
pub fn wake_all() {
    change(|_| ());
}

/// Waits until `done`, or until nothing has happened for `patience`. Says whether it was the former.
fn wait_until(patience: Duration, mut done: impl FnMut(&mut Schedule) -> bool) -> bool {
    let Scheduler { schedule, changed, .. } = SCHEDULER.get();
    let mut schedule = schedule.lock().unwrap_or_else(PoisonError::into_inner);
    show_hand_over();
    while !done(&mut schedule) {
        let changes_before = schedule.changes;
        let (relocked, wait) = changed.wait_timeout(schedule, patience).unwrap_or_else(PoisonError::into_inner);
        schedule = relocked;
        show_hand_over();
        if wait.timed_out() && schedule.changes == changes_before && schedule.progressing == 0 {
            return false;
        }
    }
    true
}

/// Tells those who wait for a recording that it has come to some point.
#[derive(Clone, Default)]
pub struct Signal(Arc<AtomicBool>);

impl Signal {
    pub fn give(&self) {
        change(|_| self.0.store(true, SeqCst));
    }

    pub fn is_given(&self) -> bool {
        self.0.load(SeqCst)
    }
}

/// What has become of one recording. It changes only with the schedule.
#[derive(Default)]
struct TicketState {
    detached: AtomicBool,
    finished: AtomicBool,
}

/// The application's hold on one recording.
pub struct Ticket(Arc<TicketState>);

impl Ticket {
    /// Waits until the recording has ended, or until `enough`, as long as there is progress. Says whether there was.
    pub fn wait(&self, patience: Duration, enough: impl Fn() -> bool) -> bool {
        wait_until(patience, |_| self.is_finished() || enough())
    }

    pub fn is_finished(&self) -> bool {
        let is_finished = self.0.finished.load(SeqCst);
        show_hand_over();
        is_finished
    }

    /// Lets an unfinished recording go on without the application. Returns whether there was one to detach.
    pub fn detach(self) -> bool {
        change(|_| {
            if self.is_finished() {
                return false;
            }
            self.0.detached.store(true, SeqCst);
            SCHEDULER.get().detached.fetch_add(1, SeqCst);
            true
        })
    }
}

pub fn any_detached() -> bool {
    SCHEDULER.get().detached.load(SeqCst) > 0
}

/// Starts a recording. Those with the same `lane` run one after another on one thread.
pub fn start(lane: Option<Handle>, recording: RunRecording) -> io::Result<Ticket> {
    static EXIT_HOOK: ExitHook = ExitHook::new(wait_for_all);
    // Registered after the driver's own handlers, so that it runs before them.
    EXIT_HOOK.register();

    let state = Arc::new(TicketState::default());
    let ticket = Ticket(Arc::clone(&state));
    let run: RunRecording = Box::new(move || {
        catch_panic(recording);
        mark_finished(&state);
    });

    change(|schedule| {
        if let Some(waiting) = lane.and_then(|lane| schedule.lanes.get_mut(&lane)) {
            waiting.push_back(run);
        } else {
            spawn_without_signals(move || run_lane(lane, run))?;
            if let Some(lane) = lane {
                schedule.lanes.insert(lane, VecDeque::new());
            }
        }
        schedule.unfinished += 1;
        Ok(ticket)
    })
}

fn mark_finished(state: &TicketState) {
    change(|schedule| {
        if state.detached.load(SeqCst) {
            SCHEDULER.get().detached.fetch_sub(1, SeqCst);
        }
        state.finished.store(true, SeqCst);
        schedule.unfinished -= 1;
    });
}

fn run_lane(lane: Option<Handle>, first: RunRecording) {
    first();
    let Some(lane) = lane else { return };
    while let Some(next) = change(|schedule| schedule.next_in(lane)) {
        next();
    }
}

/// Waits for every recording, as long as they make progress.
pub extern "C" fn wait_for_all() {
    catch_panic(|| {
        if !wait_until(PATIENCE, |schedule| schedule.unfinished == 0) {
            debug!("gave up waiting for the unfinished recordings, which make no progress");
        }
    });
}

/// Runs work that will end by itself, and is worth waiting for however long it takes.
pub fn making_progress<R>(work: impl FnOnce() -> R) -> R {
    struct Progressing;
    impl Drop for Progressing {
        fn drop(&mut self) {
            change(|schedule| schedule.progressing -= 1);
        }
    }

    change(|schedule| schedule.progressing += 1);
    let _progressing = Progressing;
    work()
}

/// One captured kernel's turn. While it lives no other runs, so none writes into this one's snapshots.
pub struct KernelTurn {
    held: bool,
}

impl KernelTurn {
    pub fn take() -> Self {
        let held = wait_until(TURN_PATIENCE, Schedule::take_turn);
        if !held {
            debug!("a recording gave up waiting for another one's kernel");
        }
        Self { held }
    }
}

impl Drop for KernelTurn {
    fn drop(&mut self) {
        change(|schedule| {
            if self.held {
                schedule.turn_taken = false;
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::own_process::in_own_process;
    use std::sync::mpsc::{Sender, channel};

    const QUEUE: Option<Handle> = Some(1);
    const OTHER_QUEUE: Option<Handle> = Some(2);
    const DEADLOCK: Duration = Duration::from_secs(60);

    /// Starts a recording that lasts until the sender is dropped.
    fn start_stuck(lane: Option<Handle>) -> (Ticket, Sender<()>) {
        let (release, released) = channel();
        let ticket = start(lane, Box::new(move || assert!(released.recv().is_err()))).unwrap();
        (ticket, release)
    }

    fn finishes(ticket: Ticket) -> bool {
        ticket.wait(DEADLOCK, || false);
        !ticket.detach()
    }

    #[test]
    fn the_recordings_of_a_queue_run_in_its_order() {
        in_own_process(|| {
            let (_ticket, release) = start_stuck(QUEUE);
            let (sender, order) = channel();
            for index in 0..20 {
                let sender = sender.clone();
                start(QUEUE, Box::new(move || sender.send(index).unwrap())).unwrap();
            }
            assert!(order.try_recv().is_err());

            drop((release, sender));
            assert!(order.iter().eq(0..20));
        });
    }

    #[test]
    fn a_stuck_queue_does_not_hold_up_another() {
        in_own_process(|| {
            let _stuck = start_stuck(QUEUE);
            assert!(finishes(start(OTHER_QUEUE, Box::new(|| ())).unwrap()));
        });
    }

    #[test]
    fn a_recording_without_progress_is_detached_until_it_ends() {
        in_own_process(|| {
            let (ticket, release) = start_stuck(QUEUE);
            assert!(!ticket.wait(Duration::ZERO, || false));
            assert!(ticket.detach());
            assert!(any_detached());

            drop(release);
            assert!(wait_until(DEADLOCK, |schedule| schedule.unfinished == 0));
            assert!(!any_detached());
        });
    }
}

//! Runs recordings on threads of their own, so that waiting for one can always be given up.

use crate::boundary::types::Handle;
use crate::log::debug;
use crate::os::exit::at_exit;
use crate::os::threads::spawn_without_signals;
use crate::panics::{catch_panic, lock};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, Once, PoisonError};
use std::time::Duration;
use std::{io, mem, process};

/// How long the application waits for a device that makes no progress, since the device may be waiting for it.
pub const PATIENCE: Duration = Duration::from_secs(2);
/// How long a recording waits for another one's kernel, since that kernel may be waiting for it.
const TURN_PATIENCE: Duration = Duration::from_secs(30);

static SCHEDULE: Mutex<Schedule> = Mutex::new(Schedule::new(0));
static CHANGED: Condvar = Condvar::new();

/// Runs one recording.
pub type RunRecording = Box<dyn FnOnce() + Send>;

/// The state of all this process's recordings.
struct Schedule {
    /// For each in-order queue, the recordings that wait behind a running one.
    lanes: BTreeMap<Handle, VecDeque<RunRecording>>,
    unfinished: usize,
    /// How many recordings the application has stopped waiting for.
    detached: usize,
    /// How many recordings are reading or writing, and so will end.
    progressing: usize,
    turn_taken: bool,
    changes: u64,
    /// The process that has the threads. A forked child has none of them.
    process: u32,
}

impl Schedule {
    const fn new(process: u32) -> Self {
        Self {
            lanes: BTreeMap::new(),
            unfinished: 0,
            detached: 0,
            progressing: 0,
            turn_taken: false,
            changes: 0,
            process,
        }
    }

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
    let mut schedule = lock(&SCHEDULE);
    if schedule.process != process::id() {
        // Dropping the parent's recordings would call its driver.
        let parents = mem::replace(&mut *schedule, Schedule::new(process::id()));
        mem::forget(parents);
    }

    schedule.changes += 1;
    CHANGED.notify_all();
    edit(&mut schedule)
}

/// Waits until `done`, or until nothing has happened for `patience`. Says whether it was the former.
fn wait_until(patience: Duration, mut done: impl FnMut(&mut Schedule) -> bool) -> bool {
    let mut schedule = lock(&SCHEDULE);
    while !done(&mut schedule) {
        let changes_before = schedule.changes;
        let (relocked, wait) = CHANGED.wait_timeout(schedule, patience).unwrap_or_else(PoisonError::into_inner);
        schedule = relocked;
        if wait.timed_out() && schedule.changes == changes_before && schedule.progressing == 0 {
            return false;
        }
    }
    true
}

#[derive(Clone, Copy, PartialEq)]
enum TicketState {
    Awaited,
    Detached,
    Finished,
}

/// The application's hold on one recording.
pub struct Ticket(Arc<Mutex<TicketState>>);

impl Ticket {
    /// Waits for the recording as long as there is progress. Behind one that was given up, it does not wait.
    pub fn wait(&self, patience: Duration) {
        wait_until(patience, |schedule| *lock(&self.0) == TicketState::Finished || schedule.detached > 0);
    }

    /// Lets an unfinished recording go on without the application. Returns whether there was one to detach.
    pub fn detach(self) -> bool {
        change(|schedule| {
            let mut state = lock(&self.0);
            if *state == TicketState::Finished {
                return false;
            }
            *state = TicketState::Detached;
            schedule.detached += 1;
            true
        })
    }
}

pub fn any_detached() -> bool {
    change(|schedule| schedule.detached > 0)
}

/// Starts a recording. Those with the same `lane` run one after another on one thread.
pub fn start(lane: Option<Handle>, recording: RunRecording) -> io::Result<Ticket> {
    static EXIT_HOOK: Once = Once::new();
    // Registered after the driver's own handlers, so that it runs before them.
    EXIT_HOOK.call_once(|| at_exit(wait_for_all));

    let state = Arc::new(Mutex::new(TicketState::Awaited));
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

fn mark_finished(state: &Mutex<TicketState>) {
    change(|schedule| {
        let mut state = lock(state);
        if *state == TicketState::Detached {
            schedule.detached -= 1;
        }
        *state = TicketState::Finished;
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
        // In a forked child, any change drops the count of the parent's recordings.
        change(|_| ());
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
        ticket.wait(DEADLOCK);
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
            ticket.wait(Duration::ZERO);
            assert!(ticket.detach());
            assert!(any_detached());

            drop(release);
            assert!(wait_until(DEADLOCK, |schedule| schedule.unfinished == 0));
            assert!(!any_detached());
        });
    }
}

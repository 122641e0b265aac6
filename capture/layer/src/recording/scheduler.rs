//! Runs recordings on threads of their own, so that waiting for one can always be given up.

use crate::boundary::types::Handle;
use crate::log::debug;
use crate::objects::registry::stripe_of;
use crate::os::exit::ExitHook;
use crate::os::sanitizers::show_hand_over;
use crate::os::threads::{check_new_threads_run, spawn_without_signals};
use crate::panics::catch_panic;
use clreplay_format::parallel::PerProcess;
use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long the application waits for a device that makes no progress, since the device may be waiting for it.
pub const PATIENCE: Duration = Duration::from_secs(2);

/// A forked child has none of its parent's threads, and so none of its recordings.
static SCHEDULER: PerProcess<Scheduler> = PerProcess::new();

/// Runs one recording.
pub type RunRecording = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Scheduler {
    schedule: Mutex<Schedule>,
    /// Wakes those who wait for all the recordings.
    all_finished: Condvar,
    /// How many recordings the application has stopped waiting for. It changes only with the schedule.
    detached: AtomicUsize,
}

/// The state of all this process's recordings.
#[derive(Default)]
struct Schedule {
    /// For each in-order queue, the recordings that wait behind a running one.
    lanes: BTreeMap<Handle, VecDeque<RunRecording>>,
    /// The unfinished recordings, by the addresses of their tickets.
    unfinished: BTreeMap<usize, Ticket>,
    /// How many recordings are reading or writing, and so will end.
    progressing: usize,
    last_change: Option<Instant>,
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

    /// How much longer someone waits who has had `patience` since `start`. It starts anew with all that happens.
    fn patience_left(&self, start: Instant, patience: Duration) -> Duration {
        if self.progressing > 0 {
            return patience.max(PATIENCE);
        }
        patience.saturating_sub(start.max(self.last_change.unwrap_or(start)).elapsed())
    }
}

fn schedule() -> MutexGuard<'static, Schedule> {
    let schedule = SCHEDULER.get().schedule.lock().unwrap_or_else(PoisonError::into_inner);
    show_hand_over();
    schedule
}

/// Edits the schedule. That wakes nobody: with hundreds of threads, each must sleep until its own news.
fn change<R>(edit: impl FnOnce(&mut Schedule) -> R) -> R {
    let mut schedule = schedule();
    schedule.last_change = Some(Instant::now());
    edit(&mut schedule)
}

/// How much longer someone waits for the recordings who has had `patience` since `start`.
pub fn patience_left(start: Instant, patience: Duration) -> Duration {
    schedule().patience_left(start, patience)
}

/// Gives all who wait their patience anew.
pub fn note_progress() {
    change(|_| ());
}

/// Makes those who may hold a queue's lock look at their conditions again.
pub fn wake_holders_of(queue: Handle) {
    change(|schedule| {
        for ticket in schedule.unfinished.values().filter(|ticket| stripe_of(ticket.0.queue) == stripe_of(queue)) {
            ticket.0.bell.notify_all();
        }
    });
}

/// Waits until `done`, or until nothing has happened for `patience`. Says whether it was the former.
fn wait_until(bell: &Condvar, patience: Duration, done: impl Fn(&Schedule) -> bool) -> bool {
    let start = Instant::now();
    let mut schedule = schedule();
    while !done(&schedule) {
        let left = schedule.patience_left(start, patience);
        if left.is_zero() {
            return false;
        }
        (schedule, _) = bell.wait_timeout(schedule, left).unwrap_or_else(PoisonError::into_inner);
        show_hand_over();
    }
    true
}

/// What has become of one recording. It changes only with the schedule.
#[derive(Default)]
struct TicketState {
    queue: Handle,
    bell: Condvar,
    has_inputs: AtomicBool,
    detached: AtomicBool,
    finished: AtomicBool,
}

/// A hold on one recording.
#[derive(Clone)]
pub struct Ticket(Arc<TicketState>);

impl Ticket {
    pub fn new(queue: Handle) -> Self {
        Self(Arc::new(TicketState { queue, ..TicketState::default() }))
    }

    fn key(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// Waits until the recording has ended, or until `enough`, as long as there is progress. Says whether there was.
    pub fn wait(&self, patience: Duration, enough: impl Fn() -> bool) -> bool {
        wait_until(&self.0.bell, patience, |_| self.is_finished() || enough())
    }

    /// Tells the application that the kernel may start.
    pub fn announce_inputs(&self) {
        change(|_| self.0.has_inputs.store(true, SeqCst));
        self.0.bell.notify_all();
    }

    pub fn has_inputs(&self) -> bool {
        self.0.has_inputs.load(SeqCst)
    }

    pub fn is_finished(&self) -> bool {
        let is_finished = self.0.finished.load(SeqCst);
        show_hand_over();
        is_finished
    }

    /// Lets an unfinished recording go on without the application. Returns whether there was one to detach.
    pub fn detach(self) -> bool {
        change(|schedule| {
            if self.is_finished() {
                return false;
            }
            self.0.detached.store(true, SeqCst);
            // Nobody waits for a recording while any is detached.
            if SCHEDULER.get().detached.fetch_add(1, SeqCst) == 0 {
                for ticket in schedule.unfinished.values() {
                    ticket.0.bell.notify_all();
                }
            }
            true
        })
    }

    fn finish(&self) {
        change(|schedule| {
            let scheduler = SCHEDULER.get();
            if self.0.detached.load(SeqCst) {
                scheduler.detached.fetch_sub(1, SeqCst);
            }
            self.0.finished.store(true, SeqCst);
            schedule.unfinished.remove(&self.key());
            if schedule.unfinished.is_empty() {
                scheduler.all_finished.notify_all();
            }
        });
        self.0.bell.notify_all();
    }
}

pub fn any_detached() -> bool {
    SCHEDULER.get().detached.load(SeqCst) > 0
}

/// Starts a recording. Those with the same `lane` run one after another on one thread.
pub fn start(lane: Option<Handle>, ticket: &Ticket, recording: RunRecording) -> io::Result<()> {
    static EXIT_HOOK: ExitHook = ExitHook::new(wait_for_all);
    check_new_threads_run()?;
    // Registered after the driver's own handlers, so that it runs before them.
    EXIT_HOOK.register();

    let own_ticket = ticket.clone();
    let run: RunRecording = Box::new(move || {
        catch_panic(recording);
        own_ticket.finish();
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
        schedule.unfinished.insert(ticket.key(), ticket.clone());
        Ok(())
    })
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
        if !all_finish(PATIENCE) {
            debug!("gave up waiting for the unfinished recordings, which make no progress");
        }
    });
}

fn all_finish(patience: Duration) -> bool {
    wait_until(&SCHEDULER.get().all_finished, patience, |schedule| schedule.unfinished.is_empty())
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::own_process::in_own_process;
    use std::sync::mpsc::{Sender, channel};

    const QUEUE: Option<Handle> = Some(1);
    const OTHER_QUEUE: Option<Handle> = Some(2);
    const DEADLOCK: Duration = Duration::from_secs(60);

    fn started(lane: Option<Handle>, recording: RunRecording) -> Ticket {
        let ticket = Ticket::new(lane.unwrap());
        start(lane, &ticket, recording).unwrap();
        ticket
    }

    /// Starts a recording that lasts until the sender is dropped.
    fn start_stuck(lane: Option<Handle>) -> (Ticket, Sender<()>) {
        let (release, released) = channel();
        let ticket = started(lane, Box::new(move || assert!(released.recv().is_err())));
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
                started(QUEUE, Box::new(move || sender.send(index).unwrap()));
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
            assert!(finishes(started(OTHER_QUEUE, Box::new(|| ()))));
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
            assert!(all_finish(DEADLOCK));
            assert!(!any_detached());
        });
    }
}

//! Follows the order of this process's commands, and the application's waits for them.

use super::accesses::{Access, Mode};
use super::effects::EffectsSlot;
pub use super::history::Role;
use super::history::{History, Pair, Placement};
use super::quota::{Admission, Quota};
use super::{gaps, races, untouched};
use crate::boundary::queue::Queue;
use crate::boundary::types::Handle;
use crate::objects::events;
use crate::objects::kernels::KernelRecord;
use crate::objects::writes::Write;
use crate::panics::lock;
use crate::recording::recorder::{self, Recorder, with_recorder};
use clreplay_protocol::{Gap, Observation};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

/// The most pairs that wait for their kernels to end.
const MOST_WAITING: usize = 1 << 16;

static HISTORY: Mutex<History<Arc<Access>>> = Mutex::new(History::new(|one, other| !one.shared_with(other).is_empty()));
static WAITING: Mutex<Vec<Pair<Arc<Access>>>> = Mutex::new(Vec::new());
/// The parts that are mapped for writing, by their object and their address. The host's writes land at the unmap.
static MAPPED: Mutex<BTreeMap<(Handle, usize), Write>> = Mutex::new(BTreeMap::new());
static UNWRITTEN_READS: Mutex<Quota> = Mutex::new(Quota::new(16, 1));
/// The queues so far, with two for one that is out of order.
static LANES: AtomicUsize = AtomicUsize::new(0);

/// A command that is about to be enqueued.
pub struct Command {
    role: Role,
    is_blocking: bool,
    accesses: Vec<Access>,
    /// The function, if it reads only memory that nobody wrote.
    unwritten_read: Option<&'static str>,
}

impl Command {
    pub fn without_memory(role: Role) -> Self {
        Self { role, is_blocking: false, accesses: Vec::new(), unwritten_read: None }
    }

    /// `source` names the part of memory that it reads.
    pub fn transfer(name: &'static str, source: Write, target: Write, blocking: u32) -> Self {
        let read = Access::of_transfer(name, source, Mode::Read);
        let write = Access::of_transfer(name, target, Mode::Write).inspect(untouched::note);
        let accesses = read.into_iter().chain(write).collect();
        // Behind a user event, it may run after a write that is yet to be enqueued.
        let reads_unwritten = source.is_all_unwritten() && !events::any_user_event_pending();
        let unwritten_read = if reads_unwritten { Some(name) } else { None };
        Self { role: Role::Plain, is_blocking: blocking != 0, accesses, unwritten_read }
    }

    /// Applications map a new buffer for reading only to get pinned host memory, so that is no read of what it holds.
    pub fn map(name: &'static str, source: Write, target: Write, blocking: u32) -> Self {
        Self { unwritten_read: None, ..Self::transfer(name, source, target, blocking) }
    }

    pub fn unmap(name: &'static str, object: Handle, address: usize) -> Self {
        let target = lock(&MAPPED).remove(&(object, address));
        Self::transfer(name, Write::Nothing, target.unwrap_or(Write::Nothing), 0)
    }

    /// A dispatch that is not watched comes without its kernel.
    pub fn dispatch(kernel: Option<(&KernelRecord, &EffectsSlot)>) -> Self {
        if kernel.is_none() {
            untouched::forget_all();
        }
        let accesses = kernel.map(|(kernel, effects)| Access::of_kernel(kernel, effects));
        Self { accesses: accesses.unwrap_or_default(), ..Self::without_memory(Role::Plain) }
    }

    /// Takes note that the driver has accepted it.
    pub fn enqueued(self, recorder: &Recorder, queue: Handle, wait_list: &[Handle], event: Handle) {
        let in_order = Queue::query(queue).map_or(true, |queue| queue.in_order);
        let placement = Placement { queue, in_order, role: self.role, wait_list, event };

        let mut history = lock(&HISTORY);
        let (id, pairs) = history.add(&placement, self.accesses.into_iter().map(Arc::new).collect());
        if self.is_blocking {
            history.ended(vec![id]);
        }
        let has_lost_some = history.trim();
        drop(history);

        if has_lost_some {
            gaps::report(recorder, Gap::Order);
        }
        judge_when_possible(recorder, pairs);
        if let Some(command) = self.unwritten_read
            && recorder.settings.selection.globs.is_empty()
            && lock(&UNWRITTEN_READS).admit(command, ()) == Admission::Taken
        {
            recorder.observe(Observation::UnwrittenRead { moment: recorder.now(), command: command.into() });
        }
    }
}

/// Whether this process can have unordered commands.
pub fn is_concurrent() -> bool {
    LANES.load(SeqCst) > 1
}

pub fn queue_created(queue: Handle) {
    if recorder::is_checking() {
        let in_order = Queue::query(queue).is_ok_and(|queue| queue.in_order);
        LANES.fetch_add(if in_order { 1 } else { 2 }, SeqCst);
    }
}

/// `object` is zero for SVM.
pub fn mapped(object: Handle, address: usize, target: Write) {
    if recorder::is_checking() && address != 0 && !matches!(target, Write::Nothing) {
        lock(&MAPPED).insert((object, address), target);
    }
}

fn with_history(work: impl FnOnce(&mut History<Arc<Access>>)) {
    if recorder::is_checking() {
        with_recorder(|_| work(&mut lock(&HISTORY)));
    }
}

pub fn event_ended(event: Handle) {
    with_history(|history| history.event_ended(event));
}

pub fn event_started(event: Handle) {
    with_history(|history| history.event_started(event));
}

pub fn queue_ended(queue: Handle) {
    with_history(|history| history.queue_ended(queue));
}

pub fn user_event_created(event: Handle) {
    with_history(|history| history.add_user_event(event));
}

/// Call it before the driver hears of it, since the commands behind the event may end at once.
pub fn setting_user_event(event: Handle) {
    let mut pairs = Vec::new();
    with_history(|history| pairs = history.set_user_event(event));
    with_recorder(|recorder| judge_when_possible(recorder, pairs));
}

/// Takes note of a command whose waits are not known. It may order anything, so all that came before it is forgotten.
pub fn unknown_command() {
    let mut has_lost_some = false;
    with_history(|history| {
        has_lost_some = history.clear();
        untouched::forget_all();
    });
    if has_lost_some && is_concurrent() {
        with_recorder(|recorder| gaps::report(recorder, Gap::Order));
    }
}

fn judge_when_possible(recorder: &Recorder, pairs: Vec<Pair<Arc<Access>>>) {
    if pairs.is_empty() {
        return;
    }

    let mut waiting = lock(&WAITING);
    let has_room = waiting.len() < MOST_WAITING;
    if has_room {
        waiting.extend(pairs);
    }
    drop(waiting);

    if !has_room {
        gaps::report(recorder, Gap::Order);
    }
    judge_waiting(recorder);
}

/// Judges the unordered pairs whose kernels have ended.
pub fn judge_waiting(recorder: &Recorder) {
    let ready: Vec<_> = lock(&WAITING).extract_if(.., |pair| races::can_judge(pair)).collect();
    for pair in &ready {
        races::judge(recorder, pair);
    }
}

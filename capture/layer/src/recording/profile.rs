//! Times every dispatch with the device's own clock.

use super::enqueue::{Enqueue, forward};
use super::plan::Plan;
use super::recorder::{self, Recorder, with_recorder};
use crate::boundary::event::OwnedEvent;
use crate::boundary::queue::Queue;
use crate::boundary::types::Handle;
use crate::objects::kernels::KernelRecord;
use crate::objects::registry::Registry;
use crate::os::exit::ExitHook;
use crate::panics::lock;
use clreplay_protocol::{Event, TimedSizes, Timing};
use opencl_sys::CL_SUCCESS;
use std::collections::VecDeque;
use std::sync::Mutex;

/// The most timings in one message.
const BATCH: usize = 24;
/// The most unfinished dispatches that one report looks past. With no limit, a long queue would be quadratic.
const MOST_SKIPPED: usize = 64;

/// The queues on which the layer turned profiling on, with the property list that the application gave, if any.
pub static SECRETLY_PROFILED: Registry<Vec<u64>> = Registry::new();
/// The dispatches that the launcher has yet to hear of, the oldest first.
static PENDING: Mutex<VecDeque<PendingTiming>> = Mutex::new(VecDeque::new());

struct PendingTiming {
    /// The process that enqueued it. A forked child must leave the event alone.
    process: u32,
    event: OwnedEvent,
    timing: Timing,
}

#[derive(Clone, Copy, PartialEq)]
enum ReportScope {
    Finished,
    Everything,
}

pub fn submit_timed(
    plan: &Plan,
    queue: Handle,
    wait_list: &[Handle],
    event: Option<&mut Handle>,
    enqueue: impl Enqueue,
) -> i32 {
    let mut handle = 0;
    let status = forward(queue, wait_list, Some(&mut handle), enqueue);
    if status != CL_SUCCESS {
        return status;
    }

    let own_event = OwnedEvent::adopt(handle);
    if let Some(event) = event {
        *event = OwnedEvent::retain(handle).hand_over();
    }
    with_recorder(|recorder| add_pending(recorder, plan, queue, own_event));
    status
}

fn add_pending(recorder: &Recorder, plan: &Plan, queue: Handle, event: OwnedEvent) {
    static EXIT_HOOK: ExitHook = ExitHook::new(report_at_exit);
    EXIT_HOOK.register();

    let Some(kernel) = &plan.kernel else { return };
    let work = plan.range.work_sizes();
    let timing = Timing {
        kernel: kernel.name.text.clone(),
        program: program_label(kernel, queue),
        work: TimedSizes { global: work.global, local: work.local, offset: work.offset },
        dispatch: plan.claim.number,
        nanoseconds: None,
    };
    lock(&PENDING).push_back(PendingTiming { process: std::process::id(), event, timing });

    if plan.claim.number.is_multiple_of(BATCH as u64) {
        report(recorder, ReportScope::Finished);
    }
}

/// The start of the hash of the program that runs on this queue.
fn program_label(kernel: &KernelRecord, queue: Handle) -> String {
    let mut lineage = Vec::new();
    if kernel.has_several_builds()
        && let Ok(queue) = Queue::query(queue)
    {
        lineage = queue.lineage();
    }
    format!("{:.8}", kernel.build_for(&lineage).identity().to_hex())
}

/// Reports the dispatches that have ended. Call this wherever the application may have waited: it could end without
/// another word.
pub fn report_finished() {
    if recorder::is_profiling() {
        with_recorder(|recorder| report(recorder, ReportScope::Finished));
    }
}

extern "C" fn report_at_exit() {
    with_recorder(|recorder| report(recorder, ReportScope::Everything));
}

fn report(recorder: &Recorder, scope: ReportScope) {
    // They are taken out, since the driver must not be asked under the lock.
    let mut pending = std::mem::take(&mut *lock(&PENDING));
    let timings = take_timings(&mut pending, scope);
    put_back(pending);

    for batch in timings.chunks(BATCH) {
        recorder.send(&Event::Timed(batch.into()));
    }
}

fn take_timings(pending: &mut VecDeque<PendingTiming>, scope: ReportScope) -> Vec<Timing> {
    let mut timings = Vec::new();
    let mut unfinished = Vec::new();
    while unfinished.len() < MOST_SKIPPED
        && let Some(entry) = pending.pop_front()
    {
        if entry.process != std::process::id() {
            entry.event.hand_over();
        } else if scope == ReportScope::Everything || entry.event.has_ended() {
            timings.push(Timing { nanoseconds: entry.event.nanoseconds(), ..entry.timing });
        } else {
            unfinished.push(entry);
        }
    }

    for entry in unfinished.into_iter().rev() {
        pending.push_front(entry);
    }
    timings
}

/// Puts dispatches in front of those that other threads have added meanwhile.
fn put_back(mut older: VecDeque<PendingTiming>) {
    let mut pending = lock(&PENDING);
    older.append(&mut pending);
    *pending = older;
}

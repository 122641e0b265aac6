//! Times every dispatch with the device's own clock.

use crate::boundary::driver::{self, Owned};
use crate::boundary::{Handle, os};
use crate::dispatch::{self, Enqueue, Plan};
use crate::recorder::{Recorder, guard};
use crate::registry::{Registry, lock};
use clreplay_protocol::{Event, TimedSizes, Timing};
use opencl_sys::CL_SUCCESS;
use std::collections::VecDeque;
use std::sync::{Mutex, Once};

/// The queues on which the layer turned profiling on, with the property list that the application gave, if any.
pub static SECRETLY_PROFILED: Registry<Vec<u64>> = Registry::new();
/// With the process that enqueued each, as a forked child must leave them alone.
static PENDING: Mutex<VecDeque<(u32, Owned, Timing)>> = Mutex::new(VecDeque::new());

/// The most timings in one message.
const BATCH: usize = 24;

pub fn submit(plan: &Plan, queue: Handle, wait: &[Handle], event: Option<&mut Handle>, enqueue: impl Enqueue) -> i32 {
    static EXIT_HOOK: Once = Once::new();
    let mut handle = 0;
    let status = dispatch::pass(queue, wait, Some(&mut handle), enqueue);
    if status != CL_SUCCESS {
        return status;
    }
    let own = Owned::event(handle);
    if let Some(event) = event {
        *event = Owned::retain_event(handle).hand_over();
    }
    guard(|recorder| {
        EXIT_HOOK.call_once(|| os::at_exit(report_at_exit));
        let kernel = plan.kernel.as_ref()?;
        let queue = kernel.has_several_builds().then(|| driver::queue(queue).ok()).flatten();
        let device = &queue.map_or(Vec::new(), |queue| queue.lineage());
        let program = format!("{:.8}", kernel.build_for(device).identity().to_hex());
        let (name, work) = (kernel.tally.name.clone(), plan.sizes.work());
        let work = TimedSizes { global: work.global, local: work.local, offset: work.offset };
        let timing = Timing { kernel: name, program, work, dispatch: plan.claim.number, nanoseconds: None };
        lock(&PENDING).push_back((std::process::id(), own, timing));
        plan.claim.number.is_multiple_of(BATCH as u64).then(|| report(recorder, false))
    });
    status
}

/// Call this wherever the application may have waited: it could end without another word.
pub fn report_finished() {
    guard(|recorder| recorder.is_profiling().then(|| report(recorder, false)));
}

extern "C" fn report_at_exit() {
    guard(|recorder| report(recorder, true));
}

fn report(recorder: &Recorder, everything: bool) {
    // Looking past this many unfinished dispatches on every call would make a long queue quadratic.
    const MOST_SKIPPED: usize = 64;
    let mut pending = std::mem::take(&mut *lock(&PENDING));
    let (mut timings, mut unfinished) = (Vec::new(), Vec::new());
    while let Some((process, event, timing)) = pending.pop_front() {
        if process != std::process::id() {
            event.hand_over();
        } else if everything || event.has_ended() {
            timings.push(Timing { nanoseconds: event.duration(), ..timing });
        } else {
            unfinished.push((process, event, timing));
        }
        if unfinished.len() == MOST_SKIPPED {
            break;
        }
    }
    unfinished.into_iter().rev().for_each(|entry| pending.push_front(entry));
    let mut newer = lock(&PENDING);
    pending.append(&mut newer);
    *newer = pending;
    drop(newer);
    timings.chunks(BATCH).for_each(|batch| recorder.send(&Event::Timed(batch.into())));
}

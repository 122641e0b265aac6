//! Submits a dispatch: straight to the driver, or between two gates if it is to be recorded.

use crate::boundary::Handle;
use crate::boundary::driver::{self, Gate, Owned, Queue};
use crate::kernels::{KERNELS, Kernel, Sizes};
use crate::record::Recording;
use crate::recorder::{Recorder, guard};
use crate::selection::Claim;
use crate::{describe, events, fence, jobs, passed_over, profile};
use clreplay_protocol::Event;
use opencl_sys::CL_SUCCESS;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// What is to become of one dispatch.
pub struct Plan {
    pub claim: Claim,
    pub sizes: Sizes,
    /// The kernel as it is now, if the dispatch is to be recorded or timed.
    pub kernel: Option<Box<Kernel>>,
    handle: Handle,
}

impl Plan {
    pub fn new(recorder: &Recorder, kernel: &mut Kernel, device: &[Handle], sizes: Sizes, intel_number: u64) -> Self {
        let claim = recorder.selector.claim(kernel, device, &sizes, intel_number);
        let sets_variables = || kernel.build_for(device).variables().is_some() && !sizes.is_empty();
        let needed = recorder.is_profiling() || (recorder.is_capturing() && (claim.selected || sets_variables()));
        Self { claim, sizes, kernel: needed.then(|| kernel.frozen()), handle: kernel.handle }
    }

    pub fn for_handle(
        recorder: &Recorder,
        queue: Handle,
        kernel: Handle,
        sizes: Sizes,
        intel_number: u64,
    ) -> Option<Self> {
        let plan = |record: &mut Kernel, device: &[Handle]| Self::new(recorder, record, device, sizes, intel_number);
        KERNELS.with(kernel, |record| (!record.has_several_builds()).then(|| plan(record, &[])))?.or_else(|| {
            let device = driver::queue(queue).ok()?.lineage();
            KERNELS.with(kernel, |record| plan(record, &device))
        })
    }

    /// Call this once the driver has answered.
    pub fn settle(&self, recorder: &Recorder, status: i32) {
        let (claim, tally) = (&self.claim, self.claim.tally);
        if status != CL_SUCCESS {
            let give_back = |kernel: Option<&mut Kernel>| recorder.selector.give_back(claim, kernel);
            KERNELS.with(self.handle, |kernel| give_back(Some(kernel))).unwrap_or_else(|| give_back(None));
            return passed_over::forget_all();
        }
        if !tally.announced.load(Relaxed) && !tally.announced.swap(true, Relaxed) {
            recorder.send(&Event::Ran { kernel: tally.name.clone() });
        }
        if let (Some(scope), None) = (claim.never_again, &self.kernel) {
            passed_over::remember(self.handle, scope);
        }
    }
}

/// Makes the application's call, with a wait list and a place for its event.
pub trait Enqueue: FnOnce(&[Handle], Option<&mut Handle>) -> i32 {}
impl<F: FnOnce(&[Handle], Option<&mut Handle>) -> i32> Enqueue for F {}

/// Calls `enqueue` exactly once, whatever else happens, and returns its status.
pub fn submit(
    plan: Option<&Plan>,
    queue: Handle,
    wait: &[Handle],
    event: Option<&mut Handle>,
    enqueue: impl Enqueue,
) -> i32 {
    let status = match plan.filter(|plan| plan.kernel.is_some()) {
        Some(plan) if guard(Recorder::is_profiling) == Some(true) => profile::submit(plan, queue, wait, event, enqueue),
        Some(plan) => submit_gated(plan, queue, wait, event, enqueue),
        None => pass(queue, wait, event, enqueue),
    };
    guard(|recorder| plan.map(|plan| plan.settle(recorder, status)));
    status
}

pub fn pass(queue: Handle, wait: &[Handle], event: Option<&mut Handle>, enqueue: impl Enqueue) -> i32 {
    let _inside = fence::pass(queue);
    enqueue(wait, event)
}

/// The kernel waits for `start`, which opens when its inputs are stored. Whatever follows it waits for `finish`.
struct Gates {
    queue: Queue,
    /// Completes when the commands that the queue puts before the kernel have.
    earlier_commands: Owned,
    start: Gate,
    finish: Gate,
    closed: fence::Closure,
}

impl Gates {
    fn new(queue: Handle) -> driver::Result<Self> {
        let queue = driver::queue(queue)?;
        let (start, finish) = (Gate::new(queue.context)?, Gate::new(queue.context)?);
        // With an empty list, a marker would wait for all earlier commands, even in an out-of-order queue. The
        // application's own list stays out of it, since the driver may yet reject the kernel.
        let open = Gate::new(queue.context)?.open();
        let closed = fence::close(queue.handle);
        Ok(Self { earlier_commands: queue.marker(&[open.handle()])?, queue, start, finish, closed })
    }
}

fn submit_gated(plan: &Plan, queue: Handle, wait: &[Handle], event: Option<&mut Handle>, enqueue: impl Enqueue) -> i32 {
    let gates = match guard(|_| Gates::new(queue)) {
        Some(Ok(gates)) => gates,
        failure => {
            let status = pass(queue, wait, event, enqueue);
            if let (CL_SUCCESS, Some(Err(error))) = (status, failure) {
                guard(|recorder| recorder.fail(format_args!("cannot capture `{}`: {error}", plan.claim.tally.name)));
            }
            return status;
        }
    };
    let mut handle = 0;
    let status = enqueue(&[wait, &[gates.start.handle()]].concat(), Some(&mut handle));
    if status != CL_SUCCESS {
        return status;
    }
    let kernel_event = Owned::event(handle);
    let marker = guard(|recorder| {
        let started = start_recording(recorder, plan, gates, wait, &kernel_event);
        started.inspect_err(|error| recorder.fail(format_args!("cannot capture `{}`: {error}", plan.claim.tally.name)))
    });
    if let Some(event) = event {
        *event = match marker {
            Some(Ok(Some(marker))) => {
                events::stand_in(marker.handle(), kernel_event);
                marker.hand_over()
            }
            _ => kernel_event.hand_over(),
        };
    }
    status
}

/// Returns None once the capture is whole, or else the event that completes when it is.
fn start_recording(
    recorder: &'static Recorder,
    plan: &Plan,
    gates: Gates,
    wait: &[Handle],
    kernel_event: &Owned,
) -> driver::Result<Option<Owned>> {
    let Gates { queue, earlier_commands, start, finish, closed } = gates;
    let marker = queue.marker(&[kernel_event.handle(), finish.handle()])?;
    let lane = (queue.in_order && closed.is_closed()).then_some(queue.handle);
    let may_block = !events::host_has_duties() && !jobs::any_detached();
    let (patience, wait_for): (_, fn(&Owned) -> bool) = match queue.allows_one_waiter() {
        true if may_block => (Duration::MAX, Owned::completes),
        true => (Duration::ZERO, Owned::is_seen_to_complete),
        false => (jobs::PATIENCE, Owned::completes),
    };
    let recording = Recording {
        wait: wait_for,
        described: describe::describe(recorder, plan, &queue)?,
        prerequisites: wait.iter().map(|&event| Owned::retain_event(event)).chain([earlier_commands]).collect(),
        kernel_event: Owned::retain_event(kernel_event.handle()),
        queue,
        start,
        finish,
    };
    // Still behind the fence, so that a lane has its jobs in the order of its queue.
    let ticket = jobs::start(lane, Box::new(move || recording.run(recorder)));
    drop(closed);
    let finished =
        ticket.map_err(|error| format!("cannot start a thread: {error}"))?.wait(may_block.then_some(patience));
    Ok((!finished).then_some(marker))
}

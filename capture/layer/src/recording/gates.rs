//! Enqueues a dispatch between two gates, and hands it to a recording.

use super::describe::describe;
use super::enqueue::{Enqueue, forward};
use super::plan::Plan;
use super::queue_lock::{self, Exclusive};
use super::record::Recording;
use super::recorder::{Recorder, with_recorder};
use super::scheduler::{self, PATIENCE};
use crate::boundary::event::{Gate, OwnedEvent};
use crate::boundary::queue::Queue;
use crate::boundary::types::Handle;
use crate::error::{LayerError, Result};
use crate::log::debug;
use crate::objects::events;
use crate::panics::catch_panic;
use opencl_sys::CL_SUCCESS;
use std::time::Duration;

/// What surrounds a captured kernel in its queue.
struct Gates {
    queue: Queue,
    /// Completes when the commands that the queue puts before the kernel have.
    earlier_commands: OwnedEvent,
    /// Holds the kernel back until its inputs are stored.
    start: Gate,
    /// Holds whatever follows the kernel back until its outputs are stored.
    finish: Gate,
    exclusive: Exclusive<'static>,
}

impl Gates {
    fn new(queue: Handle) -> Result<Self> {
        let queue = Queue::query(queue)?;
        let start = Gate::new(queue.context)?;
        let finish = Gate::new(queue.context)?;

        // With an empty list, a marker would wait for all earlier commands, even in an out-of-order queue. The
        // application's own list stays out of it, since the driver may yet reject the kernel.
        let completed = Gate::new(queue.context)?.into_completed_event();
        let exclusive = queue_lock::lock(queue.handle);
        let earlier_commands = queue.marker(&[completed.handle()])?;
        Ok(Self { queue, earlier_commands, start, finish, exclusive })
    }
}

pub fn submit_gated(
    plan: &Plan,
    queue: Handle,
    wait_list: &[Handle],
    event: Option<&mut Handle>,
    enqueue: impl Enqueue,
) -> i32 {
    let gates = match catch_panic(|| Gates::new(queue)) {
        Some(Ok(gates)) => gates,
        Some(Err(error)) => {
            // A call that the driver rejects too is the application's failure, and not ours.
            let status = forward(queue, wait_list, event, enqueue);
            if status == CL_SUCCESS {
                with_recorder(|recorder| recorder.fail_to_capture(&plan.claim.name.text, &error));
            }
            return status;
        }
        None => return forward(queue, wait_list, event, enqueue),
    };

    let mut handle = 0;
    let status = enqueue(&[wait_list, &[gates.start.handle()]].concat(), Some(&mut handle));
    if status != CL_SUCCESS {
        return status;
    }

    let kernel_event = OwnedEvent::adopt(handle);
    let marker = with_recorder(|recorder| match start_recording(recorder, plan, gates, wait_list, &kernel_event) {
        Ok(marker) => marker,
        Err(error) => {
            recorder.fail_to_capture(&plan.claim.name.text, &error);
            None
        }
    });

    if let Some(event) = event {
        *event = event_for_application(kernel_event, marker.flatten());
    }
    status
}

/// The kernel's own event, unless the application has to wait for `marker` before the capture is whole.
fn event_for_application(kernel_event: OwnedEvent, marker: Option<OwnedEvent>) -> Handle {
    match marker {
        Some(marker) => {
            events::substitute(marker.handle(), kernel_event);
            marker.hand_over()
        }
        None => kernel_event.hand_over(),
    }
}

/// Starts the recording, and waits for it if that is safe. Returns None once the capture is whole, or else the
/// marker that completes when it is.
fn start_recording(
    recorder: &'static Recorder,
    plan: &Plan,
    gates: Gates,
    wait_list: &[Handle],
    kernel_event: &OwnedEvent,
) -> Result<Option<OwnedEvent>> {
    let Gates { queue, earlier_commands, start, finish, exclusive } = gates;
    let marker = queue.marker(&[kernel_event.handle(), finish.handle()])?;

    let lane = if queue.in_order && exclusive.is_held() { Some(queue.handle) } else { None };
    let may_block = !events::host_has_duties() && !scheduler::any_detached();
    let only_one_waiter = queue.allows_only_one_waiter();
    // Where only one thread may wait in the driver, that is either the recording's or the application's throughout.
    let patience = if only_one_waiter { Duration::MAX } else { PATIENCE };
    let wait_for = if only_one_waiter && !may_block { OwnedEvent::watch } else { OwnedEvent::wait };

    let description = describe(recorder, plan, &queue)?;
    let mut prerequisites: Vec<_> = wait_list.iter().copied().map(OwnedEvent::retain).collect();
    prerequisites.push(earlier_commands);
    let kernel_event = OwnedEvent::retain(kernel_event.handle());
    let recording = Recording { description, queue, prerequisites, kernel_event, wait_for, start, finish };

    // The queue is still locked, so that a lane has its recordings in the order of its queue.
    let ticket = scheduler::start(lane, Box::new(move || recording.run(recorder)));
    drop(exclusive);
    let ticket = ticket.map_err(LayerError::NoThread)?;

    if may_block {
        ticket.wait(patience);
    }
    let is_detached = ticket.detach();
    if !is_detached {
        return Ok(None);
    }

    if may_block {
        debug!("{plan}: gave up waiting for the recording, which goes on in the background");
    } else {
        debug!("{plan}: recorded in the background, as a user event, a callback or another recording is pending");
    }
    Ok(Some(marker))
}

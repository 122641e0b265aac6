//! Enqueues a dispatch between its two snapshots.
//!
//! Where it can, the application's thread waits for each snapshot, and the driver gets the call as it is. Gates enter
//! the queue only in place of that waiting: behind a user event, NVIDIA's driver accepts calls that it would reject.

use super::answer::{Answer, AnswerSender};
use super::carry_over::Step;
use super::describe::describe;
use super::enqueue::{Enqueue, forward};
use super::lazy_gate::LazyGate;
use super::plan::Plan;
use super::queue_lock::{self, Exclusive};
use super::record::Recording;
use super::recorder::{Recorder, with_recorder};
use super::scheduler::{self, PATIENCE, Ticket};
use super::waiter::{Waiter, Waiting};
use crate::boundary::event::OwnedEvent;
use crate::boundary::host_memory;
use crate::boundary::queue::Queue;
use crate::boundary::types::Handle;
use crate::error::{LayerError, Result};
use crate::forks;
use crate::log::debug;
use crate::objects::contexts::ContextUser;
use crate::objects::events;
use crate::objects::kernels::RawArg;
use crate::os::threads::MEMORY_OF_A_THREAD;
use crate::panics::catch_panic;
use opencl_sys::CL_SUCCESS;

pub fn submit_gated(
    plan: &Plan,
    queue: Handle,
    wait_list: &[Handle],
    event: Option<&mut Handle>,
    enqueue: impl Enqueue,
) -> i32 {
    let fail = |error| with_recorder(|recorder| recorder.fail_to_capture(&plan.claim.name.text, &error));
    let mut gates = match with_recorder(|recorder| Gates::start_recording(recorder, plan, queue, wait_list)) {
        Some(Ok(gates)) => gates,
        Some(Err(error)) => {
            // A call that the driver rejects too is the application's failure, and not ours.
            let status = forward(queue, wait_list, event, enqueue);
            if status == CL_SUCCESS {
                fail(error);
            }
            return status;
        }
        None => return forward(queue, wait_list, event, enqueue),
    };

    let give_up = |error| {
        fail(error);
        None
    };
    let start = catch_panic(|| gates.before_kernel(plan).unwrap_or_else(give_up)).flatten();
    let gated_list = start.as_ref().map(|start| [wait_list, &[start.handle()]].concat());
    let mut handle = 0;
    let status = enqueue(gated_list.as_deref().unwrap_or(wait_list), Some(&mut handle));
    if status != CL_SUCCESS {
        catch_panic(|| gates.after_rejection());
        return status;
    }

    let kernel_event = OwnedEvent::adopt(handle);
    let marker = catch_panic(|| gates.after_kernel(plan, &kernel_event).unwrap_or_else(give_up));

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

/// What the application's thread has of a recording.
struct Gates {
    queue: Queue,
    exclusive: Exclusive<'static>,
    /// Can hold the kernel back until its inputs are stored.
    start: LazyGate,
    /// Can hold whatever follows the kernel back until its outputs are stored.
    finish: LazyGate,
    answer: AnswerSender,
    waiter: Waiter,
}

impl Gates {
    fn start_recording(recorder: &'static Recorder, plan: &Plan, queue: Handle, wait_list: &[Handle]) -> Result<Self> {
        if forks::is_torn() {
            return Err(LayerError::ForkedMidway);
        }
        host_memory::require(MEMORY_OF_A_THREAD)?;

        let queue = Queue::query(queue)?;
        let mut prerequisites = OwnedEvent::retain_all(wait_list)?;

        let exclusive = queue_lock::lock(queue.handle);
        let step = Step::enter(&queue);
        let description = {
            // Describing fills caches that a child would wait for.
            let _no_fork = forks::hold();
            describe(recorder, plan, &queue)?
        };
        // The marker comes last, as describing may outlast another thread's patience with the lock. The application's
        // own list stays out of it, since the driver may yet reject the kernel.
        prerequisites.push(queue.marker(&[])?);

        let waiting = Waiting::choose(&queue, &prerequisites);
        let is_awaited = waiting != Waiting::Never;
        if !is_awaited {
            plan.note_writes(queue.handle, description.unwritten.watches());
        }
        // Where only one thread may wait in the driver, that is either the recording's or the application's throughout.
        let wait_for = if !is_awaited && queue.allows_only_one_waiter() { OwnedEvent::watch } else { OwnedEvent::wait };

        let (start, start_opener) = LazyGate::new(queue.context);
        let (finish, finish_opener) = LazyGate::new(queue.context);
        let (sender, answer) = Answer::new();
        let ticket = Ticket::new(queue.handle);
        let recording = Recording {
            description,
            queue: queue.clone(),
            prerequisites,
            is_awaited,
            answer,
            wait_for,
            start: start_opener,
            ticket: ticket.clone(),
            step,
            finish: finish_opener,
            context: ContextUser::new(queue.context),
        };

        // The queue is still locked, so that a lane has its recordings in the order of its queue.
        let lane = if queue.in_order && exclusive.is_held() { Some(queue.handle) } else { None };
        scheduler::start(lane, &ticket, Box::new(move || recording.run(recorder))).map_err(LayerError::NoThread)?;

        let waiter = Waiter { ticket, waiting };
        Ok(Self { queue, exclusive, start, finish, answer: sender, waiter })
    }

    /// Waits for the inputs if it can. If they are not stored yet, it returns the start gate.
    fn before_kernel(&mut self, plan: &Plan) -> Result<Option<OwnedEvent>> {
        let ticket = self.waiter.ticket.clone();
        self.waiter.wait(|| ticket.has_inputs() || self.exclusive.is_wanted());

        // Such a kernel is either rejected, which a gate might hide, or cannot be replayed whatever its inputs are.
        let lacks_an_argument =
            plan.kernel.iter().flat_map(|kernel| &kernel.args).any(|arg| matches!(arg, RawArg::Unset));
        if lacks_an_argument { Ok(None) } else { self.start.event() }
    }

    /// Lets the recording take back what it has written.
    fn after_rejection(mut self) {
        drop(self.exclusive);
        drop(self.answer);
        self.waiter.wait(|| false);
    }

    /// Waits for the outputs if it can. Returns None once the capture is whole, or else the marker that completes when
    /// it is.
    fn after_kernel(mut self, plan: &Plan, kernel_event: &OwnedEvent) -> Result<Option<OwnedEvent>> {
        // The recording keeps its turn until it has the answer, so no other reads these writes before they are noted.
        plan.note_writes(self.queue.handle, &[]);
        self.answer.send(OwnedEvent::retain(kernel_event.handle()));

        let is_wanted = || self.exclusive.is_wanted();
        if kernel_event.has_succeeded() {
            // What is left depends on nobody. And where the enqueue runs its command, a marker may hold nothing back.
            self.waiter.ticket.wait(PATIENCE, is_wanted);
        } else {
            self.waiter.wait(is_wanted);
        }
        if self.waiter.ticket.is_finished() {
            return Ok(None);
        }

        let finish = self.finish.event()?;
        let awaited: Vec<_> = [kernel_event].into_iter().chain(&finish).map(OwnedEvent::handle).collect();
        let marker = self.queue.marker(&awaited)?;
        drop(self.exclusive);
        self.waiter.wait(|| false);
        if !self.waiter.ticket.detach() {
            return Ok(None);
        }

        debug!("{plan}: recorded in the background, as the application may have to act before the kernel can end");
        Ok(Some(marker))
    }
}

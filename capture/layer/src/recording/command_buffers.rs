//! Enqueues a command buffer. If a kernel in it is captured, its commands run one after another in its place.

use super::checking::commands;
use super::describe::outline;
use super::enqueue::forward;
use super::listing::{self, Listed};
use super::plan::Plan;
use super::record::record_refusal;
use super::recorder::{Recorder, with_recorder};
use super::submit::submit;
use crate::boundary::queue::Queue;
use crate::boundary::types::Handle;
use crate::log::debug;
use crate::objects::command_buffers::{COMMAND_BUFFERS, CommandBuffer};
use crate::objects::contents;
use crate::objects::events::ApplicationEvent;
use crate::panics::catch_panic;
use crate::selection::numbering::NUMBERING;
use opencl_sys::CL_SUCCESS;

/// Makes the application's call for any command buffer, with a wait list and a place for its event.
pub trait EnqueueBuffer: Fn(Handle, &[Handle], Option<&mut Handle>) -> i32 {}
impl<F: Fn(Handle, &[Handle], Option<&mut Handle>) -> i32> EnqueueBuffer for F {}

/// What is to become of one run of a command buffer.
struct BufferPlan {
    handle: Handle,
    buffer: CommandBuffer,
    queue: Queue,
    /// An entry for each command, with a plan if it is a dispatch.
    plans: Vec<Option<Plan>>,
}

/// Runs a command buffer on `queue`, or else on its own queue.
pub fn submit_buffer(
    handle: Handle,
    queue: Option<Handle>,
    wait_list: &[Handle],
    event: Option<&mut Handle>,
    enqueue: impl EnqueueBuffer,
) -> i32 {
    commands::unknown_command();
    let intel_number = NUMBERING.count_enqueue();
    let Some(plan) = with_recorder(|recorder| BufferPlan::new(recorder, handle, queue, intel_number)).flatten() else {
        contents::all_written();
        let status = enqueue(handle, wait_list, event);
        if status == CL_SUCCESS {
            listing::note_unknown_launch();
        }
        return status;
    };

    match plan.parts() {
        Some(parts) => plan.submit_parts(&parts, wait_list, event, enqueue),
        None => plan.submit_whole(wait_list, event, enqueue),
    }
}

impl BufferPlan {
    fn new(recorder: &Recorder, handle: Handle, queue: Option<Handle>, intel_number: u64) -> Option<Self> {
        let mut buffer = COMMAND_BUFFERS.get(handle)?;
        if !buffer.finalized {
            return None;
        }
        let queue = Queue::query(queue.unwrap_or(buffer.setup.queue)).ok()?;
        let lineage = queue.lineage();

        let mut plans = Vec::new();
        for command in &mut buffer.commands {
            if let Some(dispatch) = &mut command.dispatch {
                let mut plan = Plan::new(recorder, &mut dispatch.kernel, &lineage, dispatch.range, intel_number);
                // The kernel object may have other arguments by now, whose writes are yet to be noted.
                plan.claim.never_again = None;
                plan.log();
                plans.push(Some(plan));
            } else {
                plans.push(None);
            }
        }
        Some(Self { handle, buffer, queue, plans })
    }

    /// The dispatches that are to be recorded or timed.
    fn recorded(&self) -> impl Iterator<Item = &Plan> {
        self.plans.iter().flatten().filter(|plan| plan.kernel.is_some())
    }

    /// A command buffer for each command, if they need to run apart and can.
    fn parts(&self) -> Option<Vec<Handle>> {
        if self.buffer.unfaithful.is_some() || self.recorded().next().is_none() {
            return None;
        }
        if self.buffer.commands.len() == 1 {
            return Some(vec![self.handle]);
        }
        self.buffer.commands.iter().map(|command| command.alone).collect()
    }

    /// Runs the application's own buffer. A selected dispatch in it gets a capture that says why it has no data.
    fn submit_whole(&self, wait_list: &[Handle], event: Option<&mut Handle>, enqueue: impl EnqueueBuffer) -> i32 {
        if self.buffer.unfaithful.is_some() {
            contents::all_written();
        }
        for (command, plan) in self.buffer.commands.iter().zip(&self.plans) {
            catch_panic(|| command.write.note(Some(self.queue.handle)));
            if let Some(plan) = plan {
                plan.note_writes(self.queue.handle, &[]);
            }
        }

        let list = |plan| Listed::new(plan, self.queue.handle, self.buffer.unfaithful.as_deref());
        let listed: Vec<_> = self.plans.iter().flatten().map(list).collect();
        let status =
            forward(self.queue.handle, wait_list, event, |wait_list, event| enqueue(self.handle, wait_list, event));
        for launch in listed {
            launch.conclude(status);
        }
        conclude_all(&self.plans, status);
        if status == CL_SUCCESS {
            with_recorder(|recorder| self.record_refusals(recorder));
        }
        status
    }

    fn record_refusals(&self, recorder: &Recorder) {
        let cause =
            self.buffer.unfaithful.as_deref().unwrap_or("its command buffer could not be split into its commands");
        for plan in self.recorded() {
            if recorder.is_capturing() {
                debug!("{plan} cannot be recorded: {cause}");
                record_refusal(recorder, outline(recorder, plan, &self.queue), &self.queue, cause);
            }
        }
    }

    /// Runs each part after the one before. The application gets the last one's event.
    fn submit_parts(
        &self,
        parts: &[Handle],
        wait_list: &[Handle],
        event: Option<&mut Handle>,
        enqueue: impl EnqueueBuffer,
    ) -> i32 {
        let mut previous: Option<ApplicationEvent> = None;
        for (index, &part) in parts.iter().enumerate() {
            let wait_list = match &previous {
                Some(previous) => std::slice::from_ref(&previous.0),
                None => wait_list,
            };
            let call = |wait_list: &[Handle], event: Option<&mut Handle>| enqueue(part, wait_list, event);

            let plan = self.plans[index].as_ref();
            catch_panic(|| self.buffer.commands[index].write.note(Some(self.queue.handle)));
            if let Some(plan) = plan {
                plan.note_writes_unless_recorded(self.queue.handle);
            }

            let mut part_event = 0;
            let status = submit(plan, self.queue.handle, wait_list, Some(&mut part_event), call);
            if status != CL_SUCCESS {
                conclude_all(&self.plans[index + 1..], status);
                return status;
            }
            if let Some(plan) = plan {
                // A recording that could not start has not noted them.
                plan.note_writes(self.queue.handle, &[]);
            }
            previous = Some(ApplicationEvent(part_event));
        }

        if let Some(event) = event
            && let Some(last) = previous
        {
            *event = last.hand_over();
        }
        CL_SUCCESS
    }
}

/// Concludes the last plan first, since only the latest number can be given back.
fn conclude_all(plans: &[Option<Plan>], status: i32) {
    with_recorder(|recorder| {
        for plan in plans.iter().flatten().rev() {
            plan.conclude(recorder, status);
        }
    });
}

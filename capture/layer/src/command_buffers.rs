//! Command buffers. A snapshot cannot be put inside one, so each command is also recorded into a buffer of its
//! own, and those run one after another when a kernel among them is captured.

use crate::boundary::Handle;
use crate::boundary::driver::{self, Owned};
use crate::dispatch::{self, Plan};
use crate::kernels::{Kernel, Sizes};
use crate::recorder::guard;
use crate::registry::Registry;
use crate::{describe, record, selection};
use opencl_sys::CL_SUCCESS;

pub static COMMAND_BUFFERS: Registry<CommandBuffer> = Registry::new();

#[derive(Clone)]
pub struct CommandBuffer {
    pub queue: Handle,
    pub platform: Handle,
    /// As the application gave them, with their end mark.
    pub properties: Vec<u64>,
    /// Since version 0.9.5 of the extension, every command takes a property list.
    pub commands_take_properties: bool,
    pub commands: Vec<Command>,
    pub finalized: bool,
    /// Why the commands here are not the whole truth.
    pub unfaithful: Option<&'static str>,
}

#[derive(Clone)]
pub struct Command {
    /// The buffer that holds this command alone.
    pub alone: Option<Handle>,
    /// With its arguments as they were when the command was recorded.
    pub kernel: Option<(Box<Kernel>, Sizes)>,
}

/// `enqueue` makes the application's call for any command buffer.
pub fn submit(
    handle: Handle,
    queue: Option<Handle>,
    wait: &[Handle],
    mut event: Option<&mut Handle>,
    enqueue: impl Fn(Handle, &[Handle], Option<&mut Handle>) -> i32,
) -> i32 {
    let intel_number = selection::count_enqueue();
    let planned = guard(|recorder| {
        let mut buffer = COMMAND_BUFFERS.get(handle).filter(|buffer| buffer.finalized)?;
        let queue = driver::queue(queue.unwrap_or(buffer.queue)).ok()?;
        let device = &queue.lineage();
        let plan =
            |(kernel, sizes): &mut (Box<Kernel>, Sizes)| Plan::new(recorder, kernel, device, *sizes, intel_number);
        let plans: Vec<Option<Plan>> =
            buffer.commands.iter_mut().map(|command| command.kernel.as_mut().map(plan)).collect();
        Some((buffer, queue, plans))
    });
    let Some((buffer, queue, plans)) = planned.flatten() else { return enqueue(handle, wait, event) };
    let recorded = || plans.iter().flatten().filter(|plan| plan.kernel.is_some());
    let settle = |plans: &[Option<Plan>], status| {
        guard(|recorder| plans.iter().flatten().rev().for_each(|plan| plan.settle(recorder, status)));
    };
    let parts: Option<Vec<Handle>> = match buffer.commands.len() {
        1 => Some(vec![handle]),
        _ => buffer.commands.iter().map(|command| command.alone).collect(),
    };
    let Some(parts) = parts.filter(|_| buffer.unfaithful.is_none() && recorded().next().is_some()) else {
        let status = dispatch::pass(queue.handle, wait, event, |wait, event| enqueue(handle, wait, event));
        settle(&plans, status);
        let cause = buffer.unfaithful.unwrap_or("its command buffer could not be split into its commands");
        guard(|recorder| {
            for plan in recorded().filter(|_| status == CL_SUCCESS && recorder.is_capturing()) {
                record::record_refusal(recorder, describe::outline(recorder, plan, &queue), &queue, cause);
            }
        });
        return status;
    };
    let mut previous: Option<Owned> = None;
    for (index, &part) in parts.iter().enumerate() {
        let (after, mut done) = (previous.as_ref().map(Owned::handle), 0);
        let wait = if after.is_some() { after.as_slice() } else { wait };
        let call = |wait: &[Handle], event: Option<&mut Handle>| enqueue(part, wait, event);
        let status = dispatch::submit(plans[index].as_ref(), queue.handle, wait, Some(&mut done), call);
        if status != CL_SUCCESS {
            settle(&plans[index + 1..], status);
            return status;
        }
        previous = Some(Owned::application_event(done));
    }
    if let (Some(event), Some(last)) = (event.take(), previous) {
        *event = last.hand_over();
    }
    CL_SUCCESS
}

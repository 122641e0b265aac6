//! `cl_khr_command_buffer`: the life of a command buffer, and the command that runs a kernel.

use super::record_command::{CommandKind, record_command};
use super::wrappers::wrappers;
use crate::boundary::device;
use crate::boundary::pointers::{property_list, slice};
use crate::boundary::queue::Queue;
use crate::boundary::types::Handle;
use crate::intercept::hooks::commands::EventArgs;
use crate::intercept::hooks::dispatches::read_range;
use crate::intercept::hooks::tracking::{if_accepted, if_created};
use crate::objects::command_buffers::{self, BufferedDispatch, COMMAND_BUFFERS, CommandBuffer, CommandBufferSetup};
use crate::objects::kernels::KERNELS;
use crate::objects::nd_range::NdRange;
use crate::panics::catch_panic;
use crate::recording::carry_over;
use crate::recording::command_buffers::submit_buffer;

/// The version of the extension that gave every command a property list.
const VERSION_0_9_5: u32 = (9 << 12) | 5;

wrappers! {
    wrapper:

    fn clCreateCommandBufferKHR(
        real, count: u32, queues: *const Handle, properties: *const u64, status: *mut i32,
    ) -> Handle {
        let buffer = real(count, queues, properties, status);
        if_created(buffer, || created(buffer, slice(queues, count as usize), property_list(properties)))
    }

    fn clFinalizeCommandBufferKHR(real, buffer: Handle) -> i32 {
        if_accepted(real(buffer), || COMMAND_BUFFERS.with(buffer, |record| record.finalized = true))
    }

    fn clRetainCommandBufferKHR(real, buffer: Handle) -> i32 {
        if_accepted(real(buffer), || COMMAND_BUFFERS.retain(buffer))
    }

    fn clReleaseCommandBufferKHR(real, buffer: Handle) -> i32 {
        if let Some(record) = catch_panic(|| COMMAND_BUFFERS.release(buffer)).flatten() {
            for alone in record.commands.iter().filter_map(|command| command.alone) {
                real(alone);
            }
        }
        real(buffer)
    }

    fn clUpdateMutableCommandsKHR(real, buffer: Handle, count: usize, config_types: usize, configs: usize) -> i32 {
        let status = real(buffer, count, config_types, configs);
        let cause = "its command buffer was changed after it was recorded";
        if_accepted(status, || COMMAND_BUFFERS.with(buffer, |record| record.unfaithful = Some(cause.into())))
    }

    fn clRemapCommandBufferKHR(
        real, buffer: Handle, automatic: usize, count: u32, queues: *const Handle,
        handle_count: usize, handles: usize, handles_out: usize, status: usize,
    ) -> Handle {
        let remapped = real(buffer, automatic, count, queues, handle_count, handles, handles_out, status);
        if_created(remapped, || command_buffers::remapped(remapped, buffer, slice(queues, count as usize)))
    }

    fn clEnqueueCommandBufferKHR(
        real, count: u32, queues: *const Handle, buffer: Handle,
        wait_count: u32, wait_list: *const Handle, event: *mut Handle,
    ) -> i32 {
        // It may span several queues, or be one that the layer does not know.
        carry_over::give_up();
        let events = EventArgs { wait_count, wait_list, event };
        let Some(valid_wait_list) = events.valid_wait_list() else {
            return real(count, queues, buffer, wait_count, wait_list, event);
        };

        // The list is copied, since the place for the new event may be inside it.
        let wait_list = valid_wait_list.to_vec();
        let queue = slice(queues, count as usize).first().copied();
        submit_buffer(buffer, queue, &wait_list, event.as_mut(), |buffer, wait_list, event| {
            let EventArgs { wait_count, wait_list, event } = EventArgs::new(wait_list, event);
            real(count, queues, buffer, wait_count, wait_list, event)
        })
    }

    fn clCommandNDRangeKernelKHR(
        real, buffer: Handle, queue: Handle, properties: usize, kernel: Handle,
        dimensions: usize, offset: usize, global: usize, local: usize,
        sync_count: usize, sync_list: usize, sync_out: usize, mutable_out: usize,
    ) -> i32 {
        let range = read_range(dimensions as u32, offset as _, global as _, local as _);
        let dispatch = catch_panic(|| freeze_dispatch(kernel, range?)).flatten();

        let args = [
            queue, properties, kernel, dimensions, offset, global, local, sync_count, sync_list, sync_out, mutable_out,
        ];
        record_command(buffer, args, CommandKind::Dispatch(dispatch), |buffer, args| {
            let [.., sync_count, sync_list, sync_out, mutable_out] = args;
            real(
                buffer, queue, properties, kernel, dimensions, offset, global, local,
                sync_count, sync_list, sync_out, mutable_out,
            )
        })
    }
}

fn created(buffer: Handle, queues: &[Handle], properties: &[u64]) {
    let Some(&first_queue) = queues.first() else { return };
    let Ok(queue) = Queue::query(first_queue) else { return };

    let version = device::extension_version(queue.device, "cl_khr_command_buffer");
    let setup = CommandBufferSetup {
        queue: queue.handle,
        platform: device::platform(queue.device),
        properties: properties.into(),
        commands_take_properties: version.is_none_or(|version| version >= VERSION_0_9_5),
    };
    let unfaithful = if queues.len() > 1 { Some("its command buffer spans several queues".into()) } else { None };
    COMMAND_BUFFERS.insert(buffer, CommandBuffer { setup, commands: Vec::new(), finalized: false, unfaithful });
}

fn freeze_dispatch(kernel: Handle, range: NdRange) -> Option<BufferedDispatch> {
    let kernel = KERNELS.with(kernel, |record| record.frozen())?;
    Some(BufferedDispatch { kernel, range })
}

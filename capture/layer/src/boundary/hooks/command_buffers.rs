//! `cl_khr_command_buffer`, in both of its shapes: version 0.9.5 gave every command a property list.

use super::enqueues::{event_pointer, sizes, wait_list};
use super::extensions::wrap;
use super::{if_accepted, if_created};
use crate::boundary::{Data, Handle, driver, list_pointer, properties, slice};
use crate::command_buffers::{self, COMMAND_BUFFERS, Command, CommandBuffer};
use crate::kernels::{KERNELS, Kernel, Sizes};
use crate::recorder::guard;
use opencl_sys::CL_SUCCESS;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The application holds the address of a command that we do not know, and may have recorded it anywhere.
static UNKNOWN_COMMANDS: AtomicBool = AtomicBool::new(false);

type Create = unsafe extern "C" fn(u32, *const Handle, *const u64, *mut i32) -> Handle;
type OnBuffer = unsafe extern "C" fn(Handle) -> i32;

pub(super) unsafe fn wrapped(name: &str, address: Data) -> Data {
    // Takes the longer list of arguments. Under the older shape, the last one is never looked at.
    macro_rules! command {
        ($($arg:ident)*) => {
            wrap!(address, |real, buffer: Handle, $($arg: usize),*| -> i32 {
                record(buffer, [$($arg),*], None, |buffer, [$($arg),*]| real(buffer, $($arg),*))
            })
        };
    }
    match name {
        "clCreateCommandBufferKHR" => {
            wrap!(address, |real, count: u32, queues: *const Handle, list: *const u64, status: Data| -> Handle {
                created(real(count, queues, list, status), slice(queues, count as usize), list)
            })
        }
        "clFinalizeCommandBufferKHR" => wrap!(address, |real, buffer: Handle| -> i32 {
            if_accepted(real(buffer), |_| COMMAND_BUFFERS.with(buffer, finalize))
        }),
        "clRetainCommandBufferKHR" => wrap!(address, |real, buffer: Handle| -> i32 {
            if_accepted(real(buffer), |_| COMMAND_BUFFERS.retain(buffer))
        }),
        "clReleaseCommandBufferKHR" => wrap!(address, |real, buffer: Handle| -> i32 {
            let commands =
                guard(|_| COMMAND_BUFFERS.release(buffer)).flatten().map_or(Vec::new(), |record| record.commands);
            commands.iter().filter_map(|command| command.alone).for_each(|alone| _ = real(alone));
            real(buffer)
        }),
        "clUpdateMutableCommandsKHR" => wrap!(address, |real, buffer: Handle, a: usize, b: usize, c: usize| -> i32 {
            let changed = Some("its command buffer was changed after it was recorded");
            if_accepted(real(buffer, a, b, c), |_| COMMAND_BUFFERS.with(buffer, |record| record.unfaithful = changed))
        }),
        "clRemapCommandBufferKHR" => wrap!(address, |real,
                                                     buffer: Handle,
                                                     a: usize,
                                                     count: u32,
                                                     queues: *const Handle,
                                                     b: usize,
                                                     c: usize,
                                                     d: usize,
                                                     e: usize|
         -> Handle {
            let copy = real(buffer, a, count, queues, b, c, d, e);
            if_created(copy, |_| remapped(copy, buffer, slice(queues, count as usize)))
        }),
        "clEnqueueCommandBufferKHR" => {
            wrap!(address, |real,
                            count: u32,
                            queues: *const Handle,
                            buffer: Handle,
                            waits: u32,
                            wait: *const Handle,
                            event: *mut Handle|
             -> i32 {
                let Some(wait) = wait_list(waits, wait).map(<[_]>::to_vec) else {
                    return real(count, queues, buffer, waits, wait, event);
                };
                let queue = slice(queues, count as usize).first().copied();
                command_buffers::submit(buffer, queue, &wait, event.as_mut(), |buffer, wait, event| {
                    real(count, queues, buffer, wait.len() as u32, list_pointer(wait), event_pointer(event))
                })
            })
        }
        "clCommandNDRangeKernelKHR" => {
            wrap!(address, |real,
                            buffer: Handle,
                            queue: Handle,
                            list: usize,
                            kernel: Handle,
                            dimensions: usize,
                            offset: usize,
                            global: usize,
                            local: usize,
                            a: usize,
                            b: usize,
                            c: usize,
                            d: usize|
             -> i32 {
                let sizes = sizes(dimensions as u32, offset as _, global as _, local as _);
                let frozen = guard(|_| KERNELS.with(kernel, |kernel| kernel.frozen())).flatten();
                let args = [queue, list, kernel, dimensions, offset, global, local, a, b, c, d];
                record(buffer, args, Some(frozen.zip(sizes)), |buffer, [a, b, c, d, e, f, g, h, i, j, k]| {
                    real(buffer, a, b, c, d, e, f, g, h, i, j, k)
                })
            })
        }
        "clCommandBarrierWithWaitListKHR" => command!(a b c d e f),
        "clCommandSVMMemcpyKHR" => command!(a b c d e f g h i),
        "clCommandSVMMemFillKHR" => command!(a b c d e f g h i j),
        "clCommandFillImageKHR" => command!(a b c d e f g h i j),
        "clCommandFillBufferKHR" => command!(a b c d e f g h i j k),
        "clCommandCopyBufferKHR" => command!(a b c d e f g h i j k),
        "clCommandCopyImageKHR" => command!(a b c d e f g h i j k),
        "clCommandCopyBufferToImageKHR" => command!(a b c d e f g h i j k),
        "clCommandCopyImageToBufferKHR" => command!(a b c d e f g h i j k),
        "clCommandCopyBufferRectKHR" => command!(a b c d e f g h i j k l m n o),
        _ => {
            UNKNOWN_COMMANDS.fetch_or(name.starts_with("clCommand"), Relaxed);
            address
        }
    }
}

unsafe fn created(handle: Handle, queues: &[Handle], list: *const u64) -> Handle {
    const VERSION_0_9_5: u32 = (9 << 12) | 5;
    if_created(handle, |_| {
        let Some(queue) = queues.first().and_then(|&queue| driver::queue(queue).ok()) else { return };
        let version = driver::extension_version(queue.device, "cl_khr_command_buffer");
        let record = CommandBuffer {
            queue: queue.handle,
            platform: driver::platform(queue.device),
            properties: properties(list).into(),
            commands_take_properties: version.is_none_or(|version| version >= VERSION_0_9_5),
            commands: Vec::new(),
            finalized: false,
            unfaithful: (queues.len() > 1).then_some("its command buffer spans several queues"),
        };
        COMMAND_BUFFERS.insert(handle, record);
    })
}

fn finalize(record: &mut CommandBuffer) {
    record.finalized = true;
    if UNKNOWN_COMMANDS.load(Relaxed) {
        record.unfaithful = Some("its command buffer may hold a vendor's commands");
    }
}

fn remapped(copy: Handle, original: Handle, queues: &[Handle]) {
    let Some(mut record) = COMMAND_BUFFERS.get(original) else { return };
    record.commands.iter_mut().for_each(|command| command.alone = None);
    record.queue = queues.first().copied().unwrap_or(record.queue);
    COMMAND_BUFFERS
        .insert(copy, CommandBuffer { unfaithful: Some("its command buffer was remapped to other queues"), ..record });
}

/// Records a command into the application's buffer, and into one of its own. The last four arguments of every
/// command are its sync points and its mutable handle, which the second buffer does without.
unsafe fn record<const N: usize>(
    buffer: Handle,
    mut args: [usize; N],
    dispatch: Option<Option<(Box<Kernel>, Sizes)>>,
    call: impl Fn(Handle, [usize; N]) -> i32,
) -> i32 {
    if_accepted(call(buffer, args), |_| {
        let outline = |r: &mut CommandBuffer| (r.queue, r.platform, r.properties.clone(), r.commands_take_properties);
        let (queue, platform, list, take_properties) = COMMAND_BUFFERS.with(buffer, outline)?;
        let count = if take_properties || dispatch.is_some() { N } else { N - 1 };
        args[count - 4..].fill(0);
        let alone = || {
            let create: Create = driver::extension(platform, c"clCreateCommandBufferKHR").ok()?;
            let finalize: OnBuffer = driver::extension(platform, c"clFinalizeCommandBufferKHR").ok()?;
            let release: OnBuffer = driver::extension(platform, c"clReleaseCommandBufferKHR").ok()?;
            let alone = Some(create(1, &queue, list_pointer(&list), &mut 0)).filter(|&alone| alone != 0)?;
            if call(alone, args) == CL_SUCCESS && finalize(alone) == CL_SUCCESS {
                return Some(alone);
            }
            release(alone);
            None
        };
        let command = Command { alone: alone(), kernel: dispatch.flatten() };
        COMMAND_BUFFERS.with(buffer, |record| record.commands.push(command))
    })
}

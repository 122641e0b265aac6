//! Records a command twice: into the application's command buffer, and into one of its own.

use crate::boundary::device::extension_function;
use crate::boundary::pointers::list_pointer;
use crate::boundary::types::Handle;
use crate::intercept::hooks::tracking::if_accepted;
use crate::objects::command_buffers::{BufferedCommand, BufferedDispatch, COMMAND_BUFFERS, CommandBufferSetup};
use crate::objects::writes::Write;
use opencl_sys::CL_SUCCESS;

/// How many arguments at the end of every command are its sync points and its mutable handle.
const SYNC_ARGS: usize = 4;

type CreateBuffer = unsafe extern "C" fn(u32, *const Handle, *const u64, *mut i32) -> Handle;
type OnBuffer = unsafe extern "C" fn(Handle) -> i32;

pub enum CommandKind {
    /// It runs a kernel, which the layer may not know. It has a property list in every version of the extension.
    Dispatch(Option<BufferedDispatch>),
    /// It runs none. The function finds what it writes from its own arguments, which follow any properties.
    Other(unsafe fn(&[usize]) -> Write),
}

/// Records a command. `call` makes the application's call for any buffer, with the arguments that follow the buffer.
pub unsafe fn record_command<const N: usize>(
    buffer: Handle,
    mut args: [usize; N],
    kind: CommandKind,
    call: impl Fn(Handle, [usize; N]) -> i32,
) -> i32 {
    if_accepted(call(buffer, args), || {
        let Some(setup) = COMMAND_BUFFERS.with(buffer, |record| record.setup.clone()) else { return };

        // The second buffer does without sync points.
        let has_properties = setup.commands_take_properties || matches!(kind, CommandKind::Dispatch(_));
        let arg_count = if has_properties { N } else { N - 1 };
        args[arg_count - SYNC_ARGS..].fill(0);
        let alone = buffer_with_one_command(&setup, |alone| call(alone, args));

        let (dispatch, write) = match kind {
            CommandKind::Dispatch(None) => (None, Write::Anything),
            CommandKind::Dispatch(dispatch) => (dispatch, Write::Nothing),
            CommandKind::Other(write) => (None, write(if has_properties { &args[2..] } else { &args[1..] })),
        };
        COMMAND_BUFFERS.with(buffer, |record| record.commands.push(BufferedCommand { alone, dispatch, write }));
    })
}

unsafe fn buffer_with_one_command(setup: &CommandBufferSetup, record: impl Fn(Handle) -> i32) -> Option<Handle> {
    let create: CreateBuffer = extension_function(setup.platform, c"clCreateCommandBufferKHR").ok()?;
    let finalize: OnBuffer = extension_function(setup.platform, c"clFinalizeCommandBufferKHR").ok()?;
    let release: OnBuffer = extension_function(setup.platform, c"clReleaseCommandBufferKHR").ok()?;

    let buffer = create(1, &setup.queue, list_pointer(&setup.properties), &mut 0);
    if buffer == 0 {
        return None;
    }
    if record(buffer) != CL_SUCCESS || finalize(buffer) != CL_SUCCESS {
        release(buffer);
        return None;
    }
    Some(buffer)
}

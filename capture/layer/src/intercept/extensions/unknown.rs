//! Extension functions that have no wrapper of their own. OpenCL's names say enough of what each does, and of its
//! first arguments, to tell which captures it spoils.

use super::wrappers::{Args, Body, Wrapper, call};
use crate::intercept::hooks::commands::other_command;
use crate::intercept::hooks::kernels::{track_exec_info, track_unmodelled_argument};
use crate::intercept::hooks::shared::track_foreign;
use crate::intercept::hooks::tracking::if_accepted;
use crate::intercept::hooks::writes::writing_command;
use crate::objects::command_buffers::COMMAND_BUFFERS;
use crate::objects::writes::Write;

/// The body for each start of a name. The first that matches counts.
const BY_PREFIX: [(&str, Body); 8] = [
    ("clEnqueueAcquire", hand_over),
    ("clEnqueueRelease", hand_over),
    ("clEnqueue", enqueue),
    ("clCommand", command),
    ("clCreate", create),
    ("clImport", create),
    ("clSetKernelArg", set_argument),
    ("clSetKernelExecInfo", set_exec_info),
];

pub fn wrapper(name: &str) -> Option<Body> {
    BY_PREFIX.into_iter().find(|(prefix, _)| name.starts_with(prefix)).map(|(_, body)| body)
}

/// Takes objects from another API or gives them back. Those never count as unwritten.
unsafe fn hand_over(wrapper: &Wrapper, args: &Args) -> usize {
    let [queue, ..] = *args;
    other_command(queue, || call(wrapper.real, args))
}

unsafe fn enqueue(wrapper: &Wrapper, args: &Args) -> usize {
    let [queue, ..] = *args;
    writing_command(queue, Write::Anything, || call(wrapper.real, args))
}

unsafe fn command(wrapper: &Wrapper, args: &Args) -> usize {
    let [buffer, ..] = *args;
    let result = call(wrapper.real, args);
    if_accepted(result as i32, || {
        let cause = format!("its command buffer holds a vendor's command, {}", wrapper.name);
        COMMAND_BUFFERS.with(buffer, |record| record.unfaithful = Some(cause));
    });
    result
}

unsafe fn create(wrapper: &Wrapper, args: &Args) -> usize {
    track_foreign(call(wrapper.real, args), &wrapper.name)
}

unsafe fn set_argument(wrapper: &'static Wrapper, args: &Args) -> usize {
    let [kernel, index, ..] = *args;
    track_unmodelled_argument(call(wrapper.real, args) as i32, kernel, index as u32, &wrapper.name) as usize
}

unsafe fn set_exec_info(wrapper: &Wrapper, args: &Args) -> usize {
    let [kernel, name, size, value, ..] = *args;
    track_exec_info(call(wrapper.real, args) as i32, kernel, name as u32, size, value as _) as usize
}

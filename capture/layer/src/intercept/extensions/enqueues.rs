//! The extensions' enqueues that the layer models.

use super::wrappers::{Args, Body, Wrapper, call, wrappers};
use crate::boundary::types::Handle;
use crate::intercept::hooks::dispatches::{EventArgs, dispatch, read_range};
use crate::intercept::hooks::writes::writing_command;
use crate::objects::writes::Write;

/// Each entry names the arguments between an enqueue's queue and its wait list, and says what it writes.
macro_rules! counted_enqueues {
    ($($name:ident($($arg:ident),*) => $write:expr;)*) => {
        wrappers! {
            wrapper:
            $(fn $name(real, queue: Handle, $($arg: usize,)* wait_count: usize, wait_list: usize, event: usize) -> i32 {
                writing_command(queue, $write, || real(queue, $($arg,)* wait_count, wait_list, event))
            })*
        }
    };
}

counted_enqueues! {
    clEnqueueReadGlobalVariableINTEL(program, name, blocking, size, offset, host)
        => Write::Addressed { address: host, size };
    clEnqueueSVMMemcpyARM(blocking, target, source, size) => Write::Addressed { address: target, size };
    clEnqueueSVMMemFillARM(target, pattern, pattern_size, size) => Write::Nothing;
    clEnqueueSVMMapARM(blocking, flags, address, size) => Write::Nothing;
    clEnqueueSVMUnmapARM(address) => Write::Nothing;
    clEnqueueMemcpyINTEL(blocking, target, source, size) => Write::Addressed { address: target, size };
    clEnqueueMemFillINTEL(target, pattern, pattern_size, size) => Write::Addressed { address: target, size };
    clEnqueueMemsetINTEL(target, value, size) => Write::Addressed { address: target, size };
    clEnqueueMigrateMemINTEL(memory, size, flags) => Write::Nothing;
    clEnqueueMemAdviseINTEL(memory, size, advice) => Write::Nothing;
    clEnqueueWaitSemaphoresKHR(count, semaphores, payloads) => Write::Nothing;
    clEnqueueSignalSemaphoresKHR(count, semaphores, payloads) => Write::Nothing;
}

/// The body for a dispatch that is given by its number of work-groups.
pub fn dispatch_wrapper(name: &str) -> Option<Body> {
    let counts_groups = matches!(name, "clEnqueueNDCountKernelINTEL" | "clEnqueueNDRangeKernelINTEL");
    if counts_groups { Some(dispatch_by_groups) } else { None }
}

unsafe fn dispatch_by_groups(wrapper: &Wrapper, args: &Args) -> usize {
    let [queue, kernel, dimensions, offset, groups, local, wait_count, wait_list, event, ..] = *args;
    let range = || {
        let mut range = read_range(dimensions as u32, offset as _, groups as _, local as _)?;
        for (global, local) in range.global.iter_mut().zip(range.local?) {
            *global = global.saturating_mul(local);
        }
        Some(range)
    };

    let events = EventArgs { wait_count: wait_count as u32, wait_list: wait_list as _, event: event as _ };
    let status = dispatch(queue, kernel, range, events, |events| {
        let mut args = *args;
        args[6..9].copy_from_slice(&[events.wait_count as usize, events.wait_list as usize, events.event as usize]);
        call(wrapper.real, &args) as i32
    });
    status as usize
}

//! The extensions' enqueues that the layer models.

use super::wrappers::{Args, Body, Wrapper, call, wrappers};
use crate::boundary::types::Handle;
use crate::intercept::hooks::commands::{EventArgs, described};
use crate::intercept::hooks::dispatches::{dispatch, read_range};
use crate::intercept::hooks::writes::writing_command;
use crate::objects::writes::Write;
use crate::recording::checking::commands::Command;

/// Each entry names the arguments between an enqueue's queue and its wait list, and says what it writes. For one that
/// `check` follows, it goes on with what it reads, and whether it blocks.
macro_rules! counted_enqueues {
    ($($name:ident($($arg:ident),*) => $write:expr $(, $read:expr, $blocking:expr)?;)*) => {
        wrappers! {
            wrapper:
            $(fn $name(real, queue: Handle, $($arg: usize,)* wait_count: usize, wait_list: usize, event: usize) -> i32 {
                let write = $write;
                let enqueue = || writing_command(queue, write, || real(queue, $($arg,)* wait_count, wait_list, event));
                $(
                    let events = EventArgs::of_words([wait_count, wait_list, event]);
                    let command = || Command::transfer(stringify!($name), $read, write, $blocking as u32);
                    let enqueue = || described(queue, events, command, enqueue);
                )?
                enqueue()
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
    clEnqueueMemcpyINTEL(blocking, target, source, size)
        => Write::Addressed { address: target, size }, Write::Addressed { address: source, size }, blocking;
    clEnqueueMemFillINTEL(target, pattern, pattern_size, size)
        => Write::Addressed { address: target, size }, Write::Nothing, 0;
    clEnqueueMemsetINTEL(target, value, size) => Write::Addressed { address: target, size }, Write::Nothing, 0;
    clEnqueueMigrateMemINTEL(memory, size, flags) => Write::Nothing, Write::Nothing, 0;
    clEnqueueMemAdviseINTEL(memory, size, advice) => Write::Nothing, Write::Nothing, 0;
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

    let events = EventArgs::of_words([wait_count, wait_list, event]);
    let status = dispatch(queue, kernel, range, events, |events| {
        let mut args = *args;
        args[6..9].copy_from_slice(&[events.wait_count as usize, events.wait_list as usize, events.event as usize]);
        call(wrapper.real, &args) as i32
    });
    status as usize
}

//! The extensions' enqueues that are no dispatch.

use super::wrappers::wrappers;
use crate::boundary::types::{Handle, VoidPointer};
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
    clEnqueueMemcpyINTEL(blocking, target, source, size) => Write::Addressed { address: target, size };
    clEnqueueMemFillINTEL(target, pattern, pattern_size, size) => Write::Addressed { address: target, size };
    clEnqueueMemsetINTEL(target, value, size) => Write::Addressed { address: target, size };
    clEnqueueMigrateMemINTEL(memory, size, flags) => Write::Nothing;
    clEnqueueMemAdviseINTEL(memory, size, advice) => Write::Nothing;
    clEnqueueWaitSemaphoresKHR(count, semaphores, payloads) => Write::Nothing;
    clEnqueueSignalSemaphoresKHR(count, semaphores, payloads) => Write::Nothing;
    clEnqueueAcquireExternalMemObjectsKHR(count, objects) => Write::Nothing;
    clEnqueueReleaseExternalMemObjectsKHR(count, objects) => Write::Nothing;
}

//! The extensions' enqueues that are no dispatch.

use super::wrappers::wrappers;
use crate::boundary::types::{Handle, VoidPointer};
use crate::intercept::hooks::commands::other_command;

/// Each entry names the arguments between an enqueue's queue and its wait list.
macro_rules! counted_enqueues {
    ($($name:ident($($arg:ident),*);)*) => {
        wrappers! {
            wrapper:
            $(fn $name(real, queue: Handle, $($arg: usize,)* wait_count: usize, wait_list: usize, event: usize) -> i32 {
                other_command(queue, || real(queue, $($arg,)* wait_count, wait_list, event))
            })*
        }
    };
}

counted_enqueues! {
    clEnqueueMemcpyINTEL(blocking, target, source, size);
    clEnqueueMemFillINTEL(target, pattern, pattern_size, size);
    clEnqueueMemsetINTEL(target, value, size);
    clEnqueueMigrateMemINTEL(memory, size, flags);
    clEnqueueMemAdviseINTEL(memory, size, advice);
    clEnqueueWaitSemaphoresKHR(count, semaphores, payloads);
    clEnqueueSignalSemaphoresKHR(count, semaphores, payloads);
    clEnqueueAcquireExternalMemObjectsKHR(count, objects);
    clEnqueueReleaseExternalMemObjectsKHR(count, objects);
}

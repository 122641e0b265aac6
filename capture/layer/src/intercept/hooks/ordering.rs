//! Only for `check`: the commands that order others, and the application's waits.

use super::commands::{EventArgs, counted, described};
use super::tracking::if_accepted;
use crate::boundary::pointers::slice;
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::recording::checking::commands::{self, Command, Role};
use std::ptr::{null, null_mut};

/// Each entry has the arguments between an enqueue's queue and its wait list, and what the command is.
macro_rules! ordering {
    ($($name:ident($($arg:ident: $type:ty),*) => $command:expr;)*) => {$(
        pub unsafe extern "C" fn $name(
            queue: Handle, $($arg: $type,)* wait_count: u32, wait_list: *const Handle, event: *mut Handle,
        ) -> i32 {
            let enqueue = || counted::$name(queue, $($arg,)* wait_count, wait_list, event);
            described(queue, EventArgs { wait_count, wait_list, event }, || $command, enqueue)
        }
    )*};
}

ordering! {
    clEnqueueMarkerWithWaitList() => Command::without_memory(Role::Marker);
    clEnqueueBarrierWithWaitList() => Command::without_memory(Role::Barrier);
    clEnqueueMigrateMemObjects(count: u32, objects: *const Handle, flags: u64) => Command::without_memory(Role::Plain);
    clEnqueueSVMMigrateMem(count: u32, addresses: *const VoidPointer, sizes: *const usize, flags: u64)
        => Command::without_memory(Role::Plain);
    clEnqueueUnmapMemObject(object: Handle, address: VoidPointer)
        => Command::unmap("clEnqueueUnmapMemObject", object, address as usize);
    clEnqueueSVMUnmap(address: VoidPointer) => Command::unmap("clEnqueueSVMUnmap", 0, address as usize);
}

pub unsafe extern "C" fn clEnqueueMarker(queue: Handle, event: *mut Handle) -> i32 {
    let events = EventArgs { wait_count: 0, wait_list: null(), event };
    described(queue, events, || Command::without_memory(Role::Marker), || counted::clEnqueueMarker(queue, event))
}

pub unsafe extern "C" fn clEnqueueBarrier(queue: Handle) -> i32 {
    let events = EventArgs::new(&[], None);
    described(queue, events, || Command::without_memory(Role::Barrier), || counted::clEnqueueBarrier(queue))
}

pub unsafe extern "C" fn clEnqueueWaitForEvents(queue: Handle, wait_count: u32, wait_list: *const Handle) -> i32 {
    let events = EventArgs { wait_count, wait_list, event: null_mut() };
    let enqueue = || counted::clEnqueueWaitForEvents(queue, wait_count, wait_list);
    described(queue, events, || Command::without_memory(Role::Barrier), enqueue)
}

pub unsafe extern "C" fn clFinish(queue: Handle) -> i32 {
    if_accepted(next::clFinish(queue), || commands::queue_ended(queue))
}

pub unsafe extern "C" fn clWaitForEvents(count: u32, events: *const Handle) -> i32 {
    if_accepted(next::clWaitForEvents(count, events), || {
        for &event in slice(events, count as usize) {
            commands::event_ended(event);
        }
    })
}

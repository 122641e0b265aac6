//! What all enqueues share, and the hooks for those that are only counted.

use crate::boundary::api::with_api;
use crate::boundary::pointers::{event_pointer, list_pointer, slice};
use crate::boundary::types::Handle;
use crate::panics::catch_panic;
use crate::recording::checking::commands::{self, Command};
use crate::recording::recorder::{self, with_recorder};
use crate::recording::{profile, queue_lock};
use crate::selection::numbering::NUMBERING;
use opencl_sys::CL_SUCCESS;
use std::cell::Cell;

thread_local! {
    /// Whether `check` knows what the enqueue is that this thread is about to make.
    static IS_DESCRIBED: Cell<bool> = const { Cell::new(false) };
}

/// The last three arguments of an enqueue.
#[derive(Clone, Copy)]
pub struct EventArgs {
    pub wait_count: u32,
    pub wait_list: *const Handle,
    pub event: *mut Handle,
}

impl EventArgs {
    pub fn new(wait_list: &[Handle], event: Option<&mut Handle>) -> Self {
        Self { wait_count: wait_list.len() as u32, wait_list: list_pointer(wait_list), event: event_pointer(event) }
    }

    pub fn of_words([wait_count, wait_list, event]: [usize; 3]) -> Self {
        Self { wait_count: wait_count as u32, wait_list: wait_list as _, event: event as _ }
    }

    /// The wait list, unless it is one that the driver must reject.
    pub unsafe fn valid_wait_list<'a>(self) -> Option<&'a [Handle]> {
        if (self.wait_count == 0) != self.wait_list.is_null() {
            return None;
        }
        Some(slice(self.wait_list, self.wait_count as usize))
    }
}

/// Makes an enqueue that returns a status. For `check`, it then enters `command` into the order of the process.
#[inline]
pub unsafe fn ordered(
    queue: Handle,
    events: EventArgs,
    command: impl FnOnce() -> Command,
    enqueue: impl FnOnce() -> i32,
) -> i32 {
    if !recorder::is_checking() {
        return enqueue();
    }
    // The list is copied, since the place for the new event may be inside it.
    let wait_list = events.valid_wait_list().unwrap_or_default().to_vec();
    let command = catch_panic(command);

    let status = enqueue();
    if status == CL_SUCCESS
        && let Some(command) = command
    {
        let event = events.event.as_ref().copied().unwrap_or(0);
        with_recorder(|recorder| command.enqueued(recorder, queue, &wait_list, event));
    }
    status
}

/// The same for an enqueue that goes through [`other_command`].
#[inline]
pub unsafe fn described(
    queue: Handle,
    events: EventArgs,
    command: impl FnOnce() -> Command,
    enqueue: impl FnOnce() -> i32,
) -> i32 {
    let describe = || {
        IS_DESCRIBED.set(true);
        command()
    };
    ordered(queue, events, describe, enqueue)
}

/// Counts an enqueue, and keeps it from between a captured kernel's markers.
pub fn other_command<R>(queue: Handle, enqueue: impl FnOnce() -> R) -> R {
    if recorder::is_checking() && !IS_DESCRIBED.replace(false) {
        commands::unknown_command();
    }

    NUMBERING.count_enqueue();
    let inside = queue_lock::enter(queue);
    let result = enqueue();
    drop(inside);

    profile::report_finished();
    result
}

/// The first argument, which for an enqueue is its queue.
macro_rules! first_argument {
    () => {
        0
    };
    ($first:ident $($others:ident)*) => {
        $first as Handle
    };
}

macro_rules! count_each {
    ($($version:literal $name:ident($($arg:ident: $type:ty),*) -> $result:ty;)*) => {
        /// A hook for every function, of which only the enqueues are used.
        #[allow(dead_code, clippy::unused_unit, clippy::unnecessary_cast)]
        pub mod counted {
            use crate::boundary::table::next;
            use crate::boundary::types::{Callback, Handle, ImageDesc, ImageFormat, VoidPointer};
            $(
                pub unsafe extern "C" fn $name($($arg: $type),*) -> $result {
                    super::other_command(first_argument!($($arg)*), || next::$name($($arg),*))
                }
            )*
        }
    };
}
with_api!(count_each);

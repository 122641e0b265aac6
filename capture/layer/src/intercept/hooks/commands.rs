//! The enqueues that are no dispatch.

use crate::boundary::api::with_api;
use crate::boundary::types::Handle;
use crate::recording::{profile, queue_lock};
use crate::selection::numbering::NUMBERING;

/// Counts an enqueue, and keeps it from between a captured kernel's markers.
pub fn other_command<R>(queue: Handle, enqueue: impl FnOnce() -> R) -> R {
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

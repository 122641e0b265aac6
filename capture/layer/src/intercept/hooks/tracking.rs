//! Does the layer's part of a call, once the driver has agreed to it.

use crate::boundary::types::Handle;
use crate::panics::catch_panic;

/// Runs `track` if the call made an object, and returns the object.
pub fn if_created<R>(handle: Handle, track: impl FnOnce() -> R) -> Handle {
    if handle != 0 {
        catch_panic(track);
    }
    handle
}

/// Runs `track` if the call succeeded, and returns its status.
pub fn if_accepted<R>(status: i32, track: impl FnOnce() -> R) -> i32 {
    if status == opencl_sys::CL_SUCCESS {
        catch_panic(track);
    }
    status
}

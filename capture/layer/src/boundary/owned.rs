//! The layer's own references to OpenCL objects.

use super::table::next;
use super::types::Handle;
use crate::error::{Result, check};
use opencl_sys::CL_INVALID_OPERATION;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

type Release = unsafe fn(Handle) -> i32;

/// One reference to an object, released on drop.
pub struct Owned {
    handle: Handle,
    release: Release,
}

impl Owned {
    /// Takes a reference that the driver has just given us.
    pub(super) fn adopt(handle: Handle, release: Release) -> Self {
        Self { handle, release }
    }

    /// Makes an object with a call that takes a place for its status.
    pub(super) fn create(call: impl FnOnce(*mut i32) -> Handle, release: Release, what: &'static str) -> Result<Self> {
        let mut status = CL_INVALID_OPERATION;
        let handle = call(&mut status);
        check(status, what)?;
        Ok(Self { handle, release })
    }

    pub(super) fn create_buffer(context: Handle, flags: u64, size: usize) -> Result<Self> {
        // SAFETY: a live context.
        let call = |status| unsafe { next::clCreateBuffer(context, flags, size, null_mut(), status) };
        Self::create(call, next::clReleaseMemObject, "clCreateBuffer")
    }

    pub(super) fn retain_memory(handle: Handle) -> Result<Self> {
        // SAFETY: a live memory object.
        check(unsafe { next::clRetainMemObject(handle) }, "clRetainMemObject")?;
        Ok(Self::adopt(handle, next::clReleaseMemObject))
    }

    pub fn handle(&self) -> Handle {
        self.handle
    }

    /// Gives the reference away.
    pub(super) fn hand_over(self) -> Handle {
        ManuallyDrop::new(self).handle
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and the function is the one for its kind.
        unsafe { (self.release)(self.handle) };
    }
}

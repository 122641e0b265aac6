//! Owning a reference to an OpenCL object.

use super::call::{Raw, check};
use crate::error::Result;
use opencl_sys::CL_INVALID_OPERATION;
use std::ptr::null_mut;

/// A `clRelease*` call.
type Release = fn(Raw) -> Option<i32>;

/// One reference to an object, released on drop.
pub(super) struct Object {
    handle: Raw,
    release: Release,
}

impl Object {
    /// Takes over a reference that the caller holds.
    pub(super) fn adopt(handle: Raw, release: Release) -> Self {
        Self { handle, release }
    }

    /// Makes an object with a call that returns a handle and fills in a status. An error says that `what` failed.
    pub(super) fn create(make: impl FnOnce(&mut i32) -> Option<Raw>, release: Release, what: &str) -> Result<Self> {
        let mut status = CL_INVALID_OPERATION;
        let handle = make(&mut status);
        check(Some(status), what)?;
        Ok(Self::adopt(handle.unwrap_or(null_mut()), release))
    }

    pub(super) fn handle(&self) -> Raw {
        self.handle
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        (self.release)(self.handle);
    }
}

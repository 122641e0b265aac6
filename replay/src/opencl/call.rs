//! Calling the loader, and reading its answers.

use crate::error::{Error, Result};
use crate::shortage::as_shortage;
use clreplay_format::text::to_bytes;
use opencl_sys::*;
use opencl3::error_codes::error_text;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;

/// Any handle or pointer of the API.
pub(super) type Raw = *mut c_void;

/// Calls a function of the loader. One that it lacks gives None, which fails like an unsupported operation.
macro_rules! call {
    ($function:ident($($arg:expr),* $(,)?)) => {
        cl3::load_library().as_ref().ok().and_then(|loader| loader.$function($($arg),*))
    };
}
pub(super) use call;

/// Turns the status of a call into an error that says `what` failed.
pub(super) fn check(status: Option<i32>, what: &str) -> Result<()> {
    check_for(&[CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES], status, what)
}

/// [`check`] for the end of a kernel, where NVIDIA's driver reports a bad access as a lack of resources.
pub(super) fn check_run(status: Option<i32>) -> Result<()> {
    check_for(&[CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY], status, "the kernel's run")
}

fn check_for(shortages: &[i32], status: Option<i32>, what: &str) -> Result<()> {
    let status = status.unwrap_or(CL_INVALID_OPERATION);
    if status == CL_SUCCESS {
        return Ok(());
    }
    let error = Error::Replay(format!("{what} failed with {} ({status})", error_text(status)));
    Err(if shortages.contains(&status) { as_shortage(error) } else { error })
}

/// A `clGet*Info` call that still takes the room for its answer, where that goes, and where its size goes.
pub(super) trait Query: Fn(usize, Raw, *mut usize) -> Option<i32> {}
impl<F: Fn(usize, Raw, *mut usize) -> Option<i32>> Query for F {}

pub(super) fn query_value<T: Default>(query: impl Query) -> Option<T> {
    let mut value = T::default();
    let status = query(size_of::<T>(), (&raw mut value).cast(), null_mut())?;
    if status == CL_SUCCESS { Some(value) } else { None }
}

pub(super) fn query_string(query: impl Query) -> Option<String> {
    let mut size = 0;
    if query(0, null_mut(), &mut size)? != CL_SUCCESS {
        return None;
    }

    let mut bytes = vec![0u8; size.max(1)];
    if query(bytes.len(), bytes.as_mut_ptr().cast(), null_mut())? != CL_SUCCESS {
        return None;
    }
    Some(String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().into())
}

pub(super) fn c_string(text: &str) -> Result<CString> {
    CString::new(to_bytes(text)).map_err(|_| Error::Replay(format!("{text:?} holds a NUL")))
}

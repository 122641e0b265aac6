//! The OpenCL calls of a replay, as safe functions.
//!
//! `opencl3` provides the devices, the context and the queue. The other calls go through the function table of its
//! `cl3` layer, since the wrappers above that take only UTF-8 sources, drop USM pointers, and panic on errors.

/// Calls a function of the loader. One that it lacks fails like an unsupported operation.
macro_rules! call {
    ($function:ident($($arg:expr),* $(,)?)) => {
        cl3::load_library().as_ref().ok().and_then(|loader| loader.$function($($arg),*))
    };
}

mod kernel;
mod memory;
mod program;

pub(crate) use kernel::Kernel;
pub(crate) use memory::{Addressed, Memory, Target};
pub(crate) use program::{Program, Step};

use crate::{Device, Error, Result};
use opencl_sys::{CL_INVALID_OPERATION, CL_QUEUE_PROFILING_ENABLE, CL_SUCCESS};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::error_codes::error_text;
use std::ffi::c_void;
use std::ptr::null_mut;

type Raw = *mut c_void;

/// A device with its context and its one in-order queue.
pub(crate) struct Session {
    queue: CommandQueue,
    context: Context,
    pub device: Device,
}

impl Session {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        // The loader would jump through entries that such a driver does not have.
        if ["OpenCL 1.0", "OpenCL 1.1"].iter().any(|old| device.record.version.starts_with(old)) {
            return Err(Error::Replay(format!(
                "replaying needs OpenCL 1.2, and the device has {}",
                device.record.version
            )));
        }
        let context = Context::from_device(&device.handle)?;
        // The call of OpenCL 1.2 works on every driver.
        #[allow(deprecated)]
        let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)?;
        Ok(Self { queue, context, device: device.clone() })
    }

    fn device_id(&self) -> Raw {
        self.device.handle.id()
    }

    /// # Safety
    /// `F` must be the type of a pointer to the function of that name.
    unsafe fn extension<F>(&self, name: &std::ffi::CStr) -> Result<F> {
        let platform = self.device.handle.platform()?;
        let address = call!(clGetExtensionFunctionAddressForPlatform(platform, name.as_ptr()));
        let address = address
            .filter(|address| !address.is_null())
            .ok_or(Error::Replay(format!("the platform lacks {name:?}")))?;
        // SAFETY: by the caller's promise.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }
}

fn check(status: Option<i32>, what: &str) -> Result<()> {
    match status.unwrap_or(CL_INVALID_OPERATION) {
        CL_SUCCESS => Ok(()),
        status => Err(Error::Replay(format!("{what} failed with {} ({status})", error_text(status)))),
    }
}

/// One reference to an object, released on drop.
pub(crate) struct Object(Raw, fn(Raw) -> Option<i32>);

impl Drop for Object {
    fn drop(&mut self) {
        self.1(self.0);
    }
}

impl Object {
    fn create(make: impl FnOnce(&mut i32) -> Option<Raw>, release: fn(Raw) -> Option<i32>, what: &str) -> Result<Self> {
        let mut status = CL_INVALID_OPERATION;
        let handle = make(&mut status);
        check(Some(status), what).map(|()| Self(handle.unwrap_or(null_mut()), release))
    }
}

/// The end of any `clGet*Info` call.
trait Query: Fn(usize, Raw, *mut usize) -> Option<i32> {}
impl<F: Fn(usize, Raw, *mut usize) -> Option<i32>> Query for F {}

fn value<T: Default>(query: impl Query) -> Option<T> {
    let mut value = T::default();
    (query(size_of::<T>(), (&raw mut value).cast(), null_mut())? == CL_SUCCESS).then_some(value)
}

fn string(query: impl Query) -> Option<String> {
    let mut size = 0;
    check(query(0, null_mut(), &mut size), "").ok()?;
    let mut bytes = vec![0u8; size.max(1)];
    check(query(bytes.len(), bytes.as_mut_ptr().cast(), null_mut()), "").ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_end_matches('\0').trim().into())
}

fn c_string(text: &str) -> Result<std::ffi::CString> {
    std::ffi::CString::new(text).map_err(|_| Error::Replay(format!("{text:?} holds a NUL")))
}

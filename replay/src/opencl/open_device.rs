//! A device that takes commands.

use super::call::{Raw, call};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::shortage::as_shortage;
use log::debug;
use opencl_sys::CL_QUEUE_PROFILING_ENABLE;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use std::ffi::CStr;
use std::ptr::null_mut;

/// A device with its context and its one in-order queue.
pub(crate) struct OpenDevice {
    queue: CommandQueue,
    context: Context,
    pub info: Device,
}

impl OpenDevice {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        let record = &device.record;
        // The loader would jump through entries that such a driver does not have.
        if device.version_is_among(&["OpenCL 1.0", "OpenCL 1.1"]) {
            return Err(Error::Replay(format!("replaying needs OpenCL 1.2, and the device has {}", record.version)));
        }

        debug!("opening device {}: {} ({}, driver {})", device.index, record.name, record.platform, record.driver);
        // A GPU may be set to serve one process at a time.
        let context = Context::from_device(&device.handle).map_err(as_shortage)?;
        // The call of OpenCL 1.2 works on every driver.
        #[allow(deprecated)]
        let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE).map_err(as_shortage)?;
        Ok(Self { queue, context, info: device.clone() })
    }

    pub(super) fn id(&self) -> Raw {
        self.info.handle.id()
    }

    pub(super) fn context(&self) -> Raw {
        self.context.get()
    }

    pub(super) fn queue(&self) -> Raw {
        self.queue.get()
    }

    /// A function of an extension.
    ///
    /// # Safety
    /// `F` must be the type of a pointer to the function of that name.
    pub(super) unsafe fn extension<F>(&self, name: &CStr) -> Result<F> {
        let platform = self.info.handle.platform()?;
        let address = call!(clGetExtensionFunctionAddressForPlatform(platform, name.as_ptr())).unwrap_or(null_mut());
        if address.is_null() {
            return Err(Error::Replay(format!("the platform lacks {name:?}")));
        }
        // SAFETY: by the caller's promise.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }
}

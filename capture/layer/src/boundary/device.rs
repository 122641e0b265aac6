//! What the driver says about devices and platforms.

use super::owned::Owned;
use super::program::ScratchKernel;
use super::query::{list, query, string, value};
use super::table::next;
use super::types::Handle;
use crate::error::{LayerError, Result};
use clreplay_format::DeviceRecord;
use clreplay_format::text::to_bytes;
use clreplay_reflect::probe::MacroProbe;
use opencl_sys::*;
use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};

pub(super) fn text(device: Handle, name: u32) -> String {
    string(query!(clGetDeviceInfo(device, name))).unwrap_or_default()
}

/// Whether the driver has the calls of OpenCL 1.2. An older one has no entries for them, and the loader would jump
/// to nothing.
pub fn has_opencl_1_2(device: Handle) -> bool {
    version(device).is_none_or(|version| version >= (1, 2))
}

fn version(device: Handle) -> Option<(u32, u32)> {
    let text = text(device, CL_DEVICE_VERSION);
    let (major, minor) = text.split_whitespace().nth(1)?.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

pub fn platform(device: Handle) -> Handle {
    value(query!(clGetDeviceInfo(device, CL_DEVICE_PLATFORM))).unwrap_or(0)
}

/// The device that a sub-device is a part of.
pub(super) fn parent(device: Handle) -> Option<Handle> {
    let parent = value(query!(clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE))).ok()?;
    if parent == 0 { None } else { Some(parent) }
}

pub fn is_cpu(device: Handle) -> bool {
    value(query!(clGetDeviceInfo(device, CL_DEVICE_TYPE))).is_ok_and(|kind: u64| kind & CL_DEVICE_TYPE_CPU != 0)
}

pub fn max_group_size(device: Handle) -> Result<usize> {
    value(query!(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)))
}

pub fn max_group_size_of(kernel: Handle, device: Handle) -> Result<usize> {
    value(query!(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE)))
}

/// Whether a kernel's code fixes the size of its groups.
pub fn requires_a_group_size(kernel: Handle, device: Handle) -> bool {
    let required = value(query!(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)));
    required.is_ok_and(|sizes: [usize; 3]| sizes != [0; 3])
}

pub fn all_in(context: Handle) -> Vec<Handle> {
    list(query!(clGetContextInfo(context, CL_CONTEXT_DEVICES))).unwrap_or_default()
}

pub fn describe(device: Handle) -> DeviceRecord {
    let platform = platform(device);
    DeviceRecord {
        name: text(device, CL_DEVICE_NAME),
        platform: string(query!(clGetPlatformInfo(platform, CL_PLATFORM_NAME))).unwrap_or_default(),
        vendor: text(device, CL_DEVICE_VENDOR),
        driver: text(device, CL_DRIVER_VERSION),
        version: text(device, CL_DEVICE_VERSION),
        address_bits: value(query!(clGetDeviceInfo(device, CL_DEVICE_ADDRESS_BITS))).unwrap_or(0),
        extensions: text(device, CL_DEVICE_EXTENSIONS).split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

/// Whether a device can hold program-scope variables at all.
pub fn allows_variables(device: Handle) -> bool {
    value(query!(clGetDeviceInfo(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE))).is_ok_and(|size: usize| size > 0)
}

/// Whether the kernels of one of the host's queues have a default queue on the device, to launch others through. None
/// if the driver is too old to say.
pub fn has_default_queue(device: Handle, queue: Handle) -> Option<bool> {
    let most_queues: u32 = value(query!(clGetDeviceInfo(device, CL_DEVICE_MAX_ON_DEVICE_QUEUES))).unwrap_or(0);
    if most_queues == 0 {
        return Some(false);
    }
    let default_queue: Handle = value(query!(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE_DEFAULT))).ok()?;
    Some(default_queue != 0)
}

/// Builds a probe for a device, in the context of one of the application's programs, and returns the kernels that it
/// has. None if it does not build.
pub fn kernels_of_probe(device: Handle, neighbour: Handle, probe: &MacroProbe) -> Option<Vec<String>> {
    let context: Handle = value(query!(clGetProgramInfo(neighbour, CL_PROGRAM_CONTEXT))).ok()?;
    let source = CString::new(to_bytes(&probe.source())).ok()?;
    let options = CString::new(to_bytes(&probe.options())).ok()?;

    let strings = [source.as_ptr().cast()];
    // SAFETY: a context that the live program keeps alive, and one C string.
    let create = |status| unsafe { next::clCreateProgramWithSource(context, 1, strings.as_ptr(), null(), status) };
    let program = Owned::create(create, next::clReleaseProgram, "clCreateProgramWithSource").ok()?;

    // SAFETY: a program of our own, one device of its context, a C string, and no callback.
    let status = unsafe { next::clBuildProgram(program.handle(), 1, &device, options.as_ptr().cast(), 0, null_mut()) };
    if status != CL_SUCCESS {
        return None;
    }

    let mut kernels = probe.kernels();
    kernels.retain(|name| ScratchKernel::new(program.handle(), name).is_some());
    Some(kernels)
}

/// The packed version of one of a device's extensions.
pub fn extension_version(device: Handle, extension: &str) -> Option<u32> {
    let entries: Vec<u8> = list(query!(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION)))?;
    for entry in entries.chunks_exact(size_of::<cl_name_version>()) {
        let (version, padded_name) = entry.split_first_chunk()?;
        if padded_name.split(|&byte| byte == 0).next() == Some(extension.as_bytes()) {
            return Some(u32::from_ne_bytes(*version));
        }
    }
    None
}

/// One of a platform's extension functions, past our own wrappers.
///
/// # Safety
/// `F` must be the type of a pointer to the function of that name.
pub unsafe fn extension_function<F>(platform: Handle, name: &'static CStr) -> Result<F> {
    // SAFETY: a live platform, and a C string.
    let address = unsafe { next::clGetExtensionFunctionAddressForPlatform(platform, name.as_ptr().cast()) };
    if address.is_null() {
        return Err(LayerError::MissingFunction(name));
    }
    // SAFETY: by the caller's promise.
    Ok(unsafe { std::mem::transmute_copy(&address) })
}

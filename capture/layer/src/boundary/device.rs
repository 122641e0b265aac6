//! What the driver says about devices and platforms.

use super::query::{list, query, string, value};
use super::table::next;
use super::types::Handle;
use crate::error::{LayerError, Result};
use clreplay_format::DeviceRecord;
use opencl_sys::*;
use std::ffi::CStr;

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

//! What the driver says about programs and their kernels.

use super::owned::Owned;
use super::query::{list, query, string, value};
use super::table::next;
use super::types::Handle;
use clreplay_format::{Param, names};
use opencl_sys::*;
use std::ffi::CString;
use std::ptr::null_mut;

pub fn devices(program: Handle) -> Vec<Handle> {
    list(query!(clGetProgramInfo(program, CL_PROGRAM_DEVICES))).unwrap_or_default()
}

/// Whether the last build for a device has failed. A call with a callback need not have said so.
pub fn has_build_error(program: Handle, device: Handle) -> bool {
    let status = value::<i32>(query!(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS)));
    status.is_ok_and(|status| status == CL_BUILD_ERROR)
}

pub fn failed_devices(program: Handle) -> impl Iterator<Item = Handle> {
    devices(program).into_iter().filter(move |&device| has_build_error(program, device))
}

/// The log of a device whose build has failed, or else of the first. `program` may be zero.
pub fn build_log(program: Handle) -> String {
    if program == 0 {
        return String::new();
    }
    let device = failed_devices(program).chain(devices(program)).next();
    let log = device.and_then(|device| string(query!(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG))));
    log.unwrap_or_default()
}

/// Whether a program has a kernel whose name is `wanted`, or may have one.
pub fn may_have_kernel(program: Handle, wanted: impl Fn(&str) -> bool) -> bool {
    // NVIDIA's driver corrupts its heap when it lists a long name. Only programs with variables are asked about, and
    // it is among the drivers that claim to have none.
    if !devices(program).into_iter().any(has_room_for_variables) {
        return true;
    }

    let Some(joined) = string(query!(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES))) else { return true };
    joined.split(';').any(|name| wanted(names::declared(name.trim())))
}

fn has_room_for_variables(device: Handle) -> bool {
    value(query!(clGetDeviceInfo(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE))).is_ok_and(|largest: usize| largest > 0)
}

/// The total size of a program's program-scope variables.
pub fn variable_size(program: Handle, device: Handle) -> usize {
    if !has_room_for_variables(device) {
        return 0;
    }
    value(query!(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE))).unwrap_or(0)
}

pub fn kernel_name(kernel: Handle) -> String {
    let name = string(query!(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME))).unwrap_or_default();
    names::declared(&name).into()
}

pub fn argument_count(kernel: Handle) -> usize {
    value::<u32>(query!(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS))).unwrap_or(0) as usize
}

/// A kernel's parameters, if its program happens to have argument info. Asking for that in the build options would
/// change what the application sees.
pub fn params(kernel: Handle, count: usize) -> Option<Vec<Param>> {
    (0..count as u32).map(|index| param(kernel, index)).collect()
}

fn param(kernel: Handle, index: u32) -> Option<Param> {
    let name = string(query!(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME)))?;
    let type_name = string(query!(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME)))?;
    if type_name.is_empty() {
        return None;
    }

    let address_space = value(query!(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER))).ok()?;
    let access = value(query!(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER))).ok()?;
    let qualifiers = value(query!(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER))).ok()?;
    Some(Param::from_arg_info(name, type_name, address_space, access, qualifiers))
}

/// A kernel object of our own, on which arguments can be tried. It never runs.
pub struct ScratchKernel(Owned);

impl ScratchKernel {
    pub fn new(program: Handle, name: &str) -> Option<Self> {
        names::spellings(name).into_iter().find_map(|spelling| Self::named(program, CString::new(spelling).ok()?))
    }

    fn named(program: Handle, name: CString) -> Option<Self> {
        // SAFETY: a program that a live kernel keeps alive, and a C string.
        let call = |status| unsafe { next::clCreateKernel(program, name.as_ptr().cast(), status) };
        Owned::create(call, next::clReleaseKernel, "clCreateKernel").ok().map(Self)
    }

    pub fn accepts_null(&self, index: usize, size: usize) -> bool {
        // SAFETY: a kernel of our own, which never runs.
        unsafe { next::clSetKernelArg(self.0.handle(), index as u32, size, null_mut()) == CL_SUCCESS }
    }
}

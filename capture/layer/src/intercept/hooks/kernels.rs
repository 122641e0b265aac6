//! Creating kernels, and setting their arguments.

use super::tracking::{if_accepted, if_created};
use crate::boundary::pointers::slice;
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::objects::fresh;
use crate::objects::kernel_writes::{may_reach_fresh_memory, words_of};
use crate::objects::kernels::{self, IndirectAccess, KERNELS, RawArg};
use crate::panics::catch_panic;
use crate::recording::new_kernels;
use crate::recording::recorder::with_recorder;
use crate::selection::passed_over;
use opencl_sys::*;

const EXEC_INFO_DEVICE_PTRS_EXT: u32 = 0x5002;

pub unsafe extern "C" fn clCreateKernel(program: Handle, name: *const u8, status: *mut i32) -> Handle {
    let kernel = next::clCreateKernel(program, name, status);
    if kernel != 0 {
        with_recorder(|recorder| new_kernels::created(recorder, kernel, program));
    }
    kernel
}

pub unsafe extern "C" fn clCreateKernelsInProgram(
    program: Handle,
    room: u32,
    kernels: *mut Handle,
    count_out: *mut u32,
) -> i32 {
    let mut own_count = 0;
    let count_out = if count_out.is_null() && !kernels.is_null() { &raw mut own_count } else { count_out };
    let status = next::clCreateKernelsInProgram(program, room, kernels, count_out);

    if status == CL_SUCCESS
        && let Some(&count) = count_out.as_ref()
    {
        with_recorder(|recorder| {
            for &kernel in slice(kernels, count.min(room) as usize) {
                new_kernels::created(recorder, kernel, program);
            }
        });
    }
    status
}

pub unsafe extern "C" fn clCloneKernel(original: Handle, status: *mut i32) -> Handle {
    let kernel = next::clCloneKernel(original, status);
    if_created(kernel, || new_kernels::cloned(kernel, original))
}

pub unsafe extern "C" fn clRetainKernel(kernel: Handle) -> i32 {
    if_accepted(next::clRetainKernel(kernel), || KERNELS.retain(kernel))
}

pub unsafe extern "C" fn clReleaseKernel(kernel: Handle) -> i32 {
    catch_panic(|| kernels::releasing(kernel));
    next::clReleaseKernel(kernel)
}

pub unsafe extern "C" fn clSetKernelArg(kernel: Handle, index: u32, size: usize, value: VoidPointer) -> i32 {
    if_accepted(next::clSetKernelArg(kernel, index, size, value), || {
        let bytes = slice(value.cast(), size);
        KERNELS.with(kernel, |record| {
            if value.is_null() {
                record.set(index, RawArg::Size(size));
            } else {
                record.set_bytes(index, bytes);
            }
        });
        look_again_if_fresh(bytes);
    })
}

pub unsafe extern "C" fn clSetKernelArgSVMPointer(kernel: Handle, index: u32, address: VoidPointer) -> i32 {
    let status = next::clSetKernelArgSVMPointer(kernel, index, address);
    track_argument(status, kernel, index, RawArg::Pointer(address as usize))
}

/// Sends the next dispatch the slow way, which notes its writes, if this value may lead it to fresh memory.
#[inline]
fn look_again_if_fresh(value: &[u8]) {
    if may_reach_fresh_memory(value) {
        passed_over::forget_all();
    }
}

/// Notes an argument if the call that set it succeeded, and returns that call's status.
pub fn track_argument(status: i32, kernel: Handle, index: u32, value: RawArg) -> i32 {
    if_accepted(status, || {
        if let RawArg::Pointer(pointer) = value {
            look_again_if_fresh(&pointer.to_ne_bytes());
        }
        KERNELS.with(kernel, |record| record.set(index, value));
    })
}

pub unsafe extern "C" fn clSetKernelExecInfo(kernel: Handle, name: u32, size: usize, value: VoidPointer) -> i32 {
    if_accepted(next::clSetKernelExecInfo(kernel, name, size, value), || {
        KERNELS.with(kernel, |record| set_exec_info(&mut record.indirect_access, name, slice(value.cast(), size)));
        if fresh::any_allocations() {
            passed_over::forget_all();
        }
    })
}

fn set_exec_info(access: &mut IndirectAccess, name: u32, value: &[u8]) {
    let is_true = value.iter().any(|&byte| byte != 0);
    match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS => access.svm_pointers = words_of(value).collect(),
        CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => access.usm_pointers = words_of(value).collect(),
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => access.system_memory = is_true,
        CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL => access.all_host_usm = is_true,
        CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL => access.all_device_usm = is_true,
        CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => access.all_shared_usm = is_true,
        EXEC_INFO_DEVICE_PTRS_EXT => access.device_addresses = is_true,
        _ => {}
    }
}

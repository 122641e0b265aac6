use super::{if_accepted, if_created};
use crate::boundary::{Data, Handle, next, slice};
use crate::kernels::{self, KERNELS, RawArg};
use crate::recorder::guard;
use opencl_sys::*;

const EXEC_INFO_DEVICE_PTRS_EXT: u32 = 0x5002;

pub(super) unsafe extern "C" fn clCreateKernel(program: Handle, name: *const u8, status: *mut i32) -> Handle {
    let kernel = next::clCreateKernel(program, name, status);
    if_created(kernel, |recorder| kernels::created(recorder, kernel, program))
}

pub(super) unsafe extern "C" fn clCreateKernelsInProgram(
    program: Handle,
    room: u32,
    out: *mut Handle,
    count_out: *mut u32,
) -> i32 {
    let mut own_count = 0;
    let count = if count_out.is_null() && !out.is_null() { &raw mut own_count } else { count_out };
    if_accepted(next::clCreateKernelsInProgram(program, room, out, count), |recorder| {
        let created = slice(out, count.as_ref().map_or(0, |&count| count.min(room)) as usize);
        created.iter().for_each(|&kernel| kernels::created(recorder, kernel, program));
    })
}

pub(super) unsafe extern "C" fn clCloneKernel(original: Handle, status: *mut i32) -> Handle {
    let kernel = next::clCloneKernel(original, status);
    if_created(kernel, |_| kernels::cloned(kernel, original))
}

pub(super) unsafe extern "C" fn clRetainKernel(kernel: Handle) -> i32 {
    if_accepted(next::clRetainKernel(kernel), |_| KERNELS.retain(kernel))
}

pub(super) unsafe extern "C" fn clReleaseKernel(kernel: Handle) -> i32 {
    guard(|_| kernels::releasing(kernel));
    next::clReleaseKernel(kernel)
}

pub(super) unsafe extern "C" fn clSetKernelArg(kernel: Handle, index: u32, size: usize, value: Data) -> i32 {
    if_accepted(next::clSetKernelArg(kernel, index, size, value), |_| {
        KERNELS.with(kernel, |record| match value.is_null() {
            true => record.set(index, RawArg::Size(size)),
            false => record.set_bytes(index, slice(value.cast(), size)),
        })
    })
}

pub(super) unsafe extern "C" fn clSetKernelArgSVMPointer(kernel: Handle, index: u32, pointer: Data) -> i32 {
    pointer_set(next::clSetKernelArgSVMPointer(kernel, index, pointer), kernel, index, pointer)
}

/// The argument is now something that cannot be recorded, and no longer what it was.
pub(super) fn set_unseen(status: i32, kernel: Handle, index: u32) -> i32 {
    if_accepted(status, |_| KERNELS.with(kernel, |record| record.set(index, RawArg::Unset)))
}

pub(super) fn pointer_set(status: i32, kernel: Handle, index: u32, pointer: Data) -> i32 {
    if_accepted(status, |_| KERNELS.with(kernel, |record| record.set(index, RawArg::Pointer(pointer as usize))))
}

pub(super) unsafe extern "C" fn clSetKernelExecInfo(kernel: Handle, name: u32, size: usize, value: Data) -> i32 {
    if_accepted(next::clSetKernelExecInfo(kernel, name, size, value), |_| {
        let bytes = slice(value.cast::<u8>(), size);
        let pointers = || bytes.as_chunks().0.iter().copied().map(usize::from_ne_bytes).collect();
        let on = bytes.iter().any(|&byte| byte != 0);
        KERNELS.with(kernel, |record| match name {
            CL_KERNEL_EXEC_INFO_SVM_PTRS => record.reach.svm_pointers = pointers(),
            CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => record.reach.usm_pointers = pointers(),
            CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => record.reach.system_memory = on,
            CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL => record.reach.all_host_usm = on,
            CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL => record.reach.all_device_usm = on,
            CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => record.reach.all_shared_usm = on,
            EXEC_INFO_DEVICE_PTRS_EXT => record.reach.device_addresses = on,
            _ => {}
        })
    })
}

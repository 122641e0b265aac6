//! Creating kernels, and setting their arguments.

use super::tracking::{if_accepted, if_created};
use crate::boundary::pointers::slice;
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::objects::fresh;
use crate::objects::kernel_writes::may_reach_fresh_memory;
use crate::objects::kernels::{self, KERNELS, KernelRecord, RawArg};
use crate::panics::catch_panic;
use crate::recording::new_kernels;
use crate::recording::recorder::with_recorder;
use crate::selection::passed_over;
use opencl_sys::CL_SUCCESS;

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
            look_again_if_changed(record, index, bytes);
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

/// Sends the next dispatch the slow way if the selection waits for this argument to change, and it is about to.
#[inline]
fn look_again_if_changed(kernel: &mut KernelRecord, index: u32, value: &[u8]) {
    if kernel.unsettle_for(index, value) {
        passed_over::forget_all();
    }
}

/// Notes an argument if the call that set it succeeded, and returns that call's status.
pub fn track_argument(status: i32, kernel: Handle, index: u32, value: RawArg) -> i32 {
    if_accepted(status, || {
        if let RawArg::Pointer(pointer) = value {
            look_again_if_fresh(&pointer.to_ne_bytes());
            KERNELS.with(kernel, |record| look_again_if_changed(record, index, &pointer.to_ne_bytes()));
        }
        KERNELS.with(kernel, |record| record.set(index, value));
    })
}

/// Notes that a vendor's function has set an argument to something that cannot be recorded.
pub fn track_unmodelled_argument(status: i32, kernel: Handle, index: u32, function: &'static str) -> i32 {
    if_accepted(status, || {
        KERNELS.with(kernel, |record| {
            record.set(index, RawArg::Unset);
            record.unmodelled_setters.insert(index as usize, function);
        })
    })
}

pub unsafe extern "C" fn clSetKernelExecInfo(kernel: Handle, name: u32, size: usize, value: VoidPointer) -> i32 {
    track_exec_info(next::clSetKernelExecInfo(kernel, name, size, value), kernel, name, size, value)
}

/// Notes a kernel's parameter if the call that set it succeeded, and returns that call's status.
pub unsafe fn track_exec_info(status: i32, kernel: Handle, name: u32, size: usize, value: VoidPointer) -> i32 {
    if_accepted(status, || {
        let is_unmodelled = KERNELS.with(kernel, |record| {
            record.indirect_access.set(name, slice(value.cast(), size));
            !record.indirect_access.unmodelled.is_empty()
        });
        if is_unmodelled == Some(true) || fresh::any_allocations() {
            passed_over::forget_all();
        }
    })
}

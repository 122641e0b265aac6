//! The extension functions that give a kernel something that a capture cannot hold.

use super::wrappers::wrappers;
use crate::boundary::pointers::slice;
use crate::boundary::types::{Callback, Handle, VoidPointer};
use crate::intercept::hooks::commands::other_command;
use crate::intercept::hooks::tracking::{if_accepted, if_created};
use crate::intercept::hooks::writes::writing_command;
use crate::objects::writes::Write;
use crate::objects::{memory, unmodelled};
use crate::panics::catch_panic;

wrappers! {
    wrapper:

    fn clEnqueueWriteGlobalVariableINTEL(
        real, queue: Handle, program: Handle, name: usize, blocking: u32, size: usize, offset: usize, host: usize,
        wait_count: u32, wait_list: usize, event: usize,
    ) -> i32 {
        let enqueue = || real(queue, program, name, blocking, size, offset, host, wait_count, wait_list, event);
        let cause = "the host wrote to its program-scope variables, with clEnqueueWriteGlobalVariableINTEL";
        spoil_program(other_command(queue, enqueue), program, cause)
    }

    fn clGetDeviceGlobalVariablePointerINTEL(
        real, device: Handle, program: Handle, name: usize, size_out: usize, address_out: usize,
    ) -> i32 {
        let cause = "the host can write to its program-scope variables, through clGetDeviceGlobalVariablePointerINTEL";
        spoil_program(real(device, program, name, size_out, address_out), program, cause)
    }

    fn clGetDeviceFunctionPointerINTEL(real, device: Handle, program: Handle, name: usize, address_out: usize) -> i32 {
        let cause = "it may be given the address of a function, from clGetDeviceFunctionPointerINTEL";
        spoil_program(real(device, program, name, address_out), program, cause)
    }

    fn clEnqueueWriteHostPipeINTEL(
        real, queue: Handle, program: Handle, name: usize, blocking: u32, host: usize, size: usize,
        wait_count: u32, wait_list: usize, event: usize,
    ) -> i32 {
        let enqueue = || real(queue, program, name, blocking, host, size, wait_count, wait_list, event);
        let cause = "the host writes to a pipe of its program, with clEnqueueWriteHostPipeINTEL";
        spoil_program(other_command(queue, enqueue), program, cause)
    }

    fn clEnqueueReadHostPipeINTEL(
        real, queue: Handle, program: Handle, name: usize, blocking: u32, host: usize, size: usize,
        wait_count: u32, wait_list: usize, event: usize,
    ) -> i32 {
        let enqueue = || real(queue, program, name, blocking, host, size, wait_count, wait_list, event);
        let cause = "the host reads from a pipe of its program, with clEnqueueReadHostPipeINTEL";
        spoil_program(writing_command(queue, Write::Addressed { address: host, size }, enqueue), program, cause)
    }

    fn clSetContentSizeBufferPoCL(real, buffer: Handle, content_size: Handle) -> i32 {
        let what = "a buffer whose size is in another, from clSetContentSizeBufferPoCL";
        if_accepted(real(buffer, content_size), || unmodelled::add_object(buffer, what.into()))
    }

    fn clSVMAllocWithPropertiesKHR(
        real, context: Handle, properties: usize, kind: u32, size: usize, status: usize,
    ) -> VoidPointer {
        track_range(real(context, properties, kind, size, status), size, "unified SVM (cl_khr_unified_svm)")
    }

    // It also frees what `clSVMAlloc` gave.
    fn clSVMFreeWithPropertiesKHR(real, context: Handle, properties: usize, flags: u64, address: usize) -> i32 {
        catch_panic(|| memory::freeing(address));
        real(context, properties, flags, address)
    }

    fn clSVMAllocARM(real, context: Handle, flags: u64, size: usize, alignment: u32) -> VoidPointer {
        track_range(real(context, flags, size, alignment), size, "Arm's SVM (cl_arm_shared_virtual_memory)")
    }

    // The function returns nothing, and its caller ignores the word.
    fn clSVMFreeARM(real, context: Handle, address: usize) -> usize {
        catch_panic(|| memory::freeing(address));
        real(context, address)
    }

    fn clEnqueueSVMFreeARM(
        real, queue: Handle, count: u32, addresses: *const usize, free: Callback, data: usize,
        wait_count: u32, wait_list: usize, event: usize,
    ) -> i32 {
        let status = other_command(queue, || real(queue, count, addresses, free, data, wait_count, wait_list, event));
        // A callback frees them by itself.
        if_accepted(status, || {
            if free == 0 {
                slice(addresses, count as usize).iter().copied().for_each(unmodelled::remove_range);
            }
        })
    }
}

fn spoil_program(status: i32, program: Handle, cause: &'static str) -> i32 {
    if_accepted(status, || unmodelled::add_program(program, cause))
}

fn track_range(address: VoidPointer, size: usize, what: &'static str) -> VoidPointer {
    if_created(address as usize, || unmodelled::add_range(address as usize, size, what, None));
    address
}

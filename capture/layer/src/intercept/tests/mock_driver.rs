//! Just enough of OpenCL's C interface to capture a kernel with one buffer.

use super::mock_device::{device, wait_until};
use crate::boundary::pointers::{answer, slice};
use crate::boundary::table::FunctionTable;
use crate::boundary::types::{Callback, Handle, VoidPointer};
use opencl_sys::*;
use std::ffi::CStr;

pub const CONTEXT: Handle = 1;
const DEVICE: Handle = 2;
/// The handle of every kernel, as from a driver that reuses the last one's memory.
const KERNEL: Handle = 3;

/// Defines `table()`, with these functions and no others.
macro_rules! driver {
    ($(fn $name:ident($($arg:ident: $type:ty),* $(,)?) -> $result:ty $body:block)*) => {
        #[allow(unused_variables)]
        pub fn table() -> FunctionTable {
            $(unsafe extern "C" fn $name($($arg: $type),*) -> $result $body)*
            FunctionTable { $($name: Some($name),)* ..FunctionTable::default() }
        }
    };
}
pub(super) use driver;

driver! {
    fn clGetDeviceInfo(device: Handle, name: u32, room: usize, out: VoidPointer, size_out: *mut usize) -> i32 {
        match name {
            CL_DEVICE_TYPE => answer(&[CL_DEVICE_TYPE_CPU], room, out, size_out),
            _ => CL_INVALID_VALUE,
        }
    }

    fn clCreateCommandQueue(context: Handle, device: Handle, flags: u64, status: *mut i32) -> Handle {
        new_object(status)
    }

    fn clGetCommandQueueInfo(queue: Handle, name: u32, room: usize, out: VoidPointer, size_out: *mut usize) -> i32 {
        match name {
            CL_QUEUE_PROPERTIES => answer(&[0u64], room, out, size_out),
            CL_QUEUE_CONTEXT => answer(&[CONTEXT], room, out, size_out),
            CL_QUEUE_DEVICE => answer(&[DEVICE], room, out, size_out),
            _ => CL_INVALID_VALUE,
        }
    }

    fn clFinish(queue: Handle) -> i32 {
        wait_until(|device| device.is_idle(queue));
        CL_SUCCESS
    }

    fn clCreateBuffer(context: Handle, flags: u64, size: usize, host: VoidPointer, status: *mut i32) -> Handle {
        let buffer = new_object(status);
        device().buffers.insert(buffer, vec![0; size]);
        buffer
    }

    fn clRetainMemObject(buffer: Handle) -> i32 {
        CL_SUCCESS
    }

    fn clGetMemObjectInfo(buffer: Handle, name: u32, room: usize, out: VoidPointer, size_out: *mut usize) -> i32 {
        match name {
            CL_MEM_TYPE => answer(&[CL_MEM_OBJECT_BUFFER], room, out, size_out),
            CL_MEM_FLAGS => answer(&[CL_MEM_READ_WRITE], room, out, size_out),
            CL_MEM_SIZE => answer(&[device().buffers[&buffer].len()], room, out, size_out),
            _ => CL_INVALID_VALUE,
        }
    }

    fn clEnqueueMapBuffer(
        queue: Handle, buffer: Handle, blocking: u32, flags: u64, offset: usize, size: usize,
        wait_count: u32, wait_list: *const Handle, event: *mut Handle, status: *mut i32,
    ) -> VoidPointer {
        let mut device = device();
        *status = if device.fails_to_map { CL_MAP_FAILURE } else { CL_SUCCESS };
        device.buffers.get_mut(&buffer).unwrap()[offset..].as_mut_ptr().cast()
    }

    fn clCreateProgramWithSource(
        context: Handle, count: u32, strings: *const *const u8, lengths: *const usize, status: *mut i32,
    ) -> Handle {
        new_object(status)
    }

    fn clBuildProgram(
        program: Handle, count: u32, devices: *const Handle, options: *const u8, notify: Callback, data: VoidPointer,
    ) -> i32 {
        CL_SUCCESS
    }

    fn clCreateKernel(program: Handle, name: *const u8, status: *mut i32) -> Handle {
        device().kernel_name = CStr::from_ptr(name.cast()).to_bytes_with_nul().into();
        device().kernel_argument = 0;
        *status = CL_SUCCESS;
        KERNEL
    }

    fn clGetKernelInfo(kernel: Handle, name: u32, room: usize, out: VoidPointer, size_out: *mut usize) -> i32 {
        match name {
            CL_KERNEL_FUNCTION_NAME => answer(&device().kernel_name, room, out, size_out),
            CL_KERNEL_NUM_ARGS => answer(&[1u32], room, out, size_out),
            _ => CL_INVALID_VALUE,
        }
    }

    fn clSetKernelArg(kernel: Handle, index: u32, size: usize, value: VoidPointer) -> i32 {
        device().kernel_argument = *value.cast();
        CL_SUCCESS
    }

    fn clEnqueueNDRangeKernel(
        queue: Handle, kernel: Handle, dimensions: u32, offset: *const usize, global: *const usize, local: *const usize,
        wait_count: u32, wait_list: *const Handle, event: *mut Handle,
    ) -> i32 {
        let wait_list = slice(wait_list, wait_count as usize);
        let buffer = device().kernel_argument;
        let checks_late = device().checks_late;
        if checks_late && !device().is_ready(queue, wait_list) {
            return enqueue(queue, wait_list, None, event);
        }

        if buffer == 0 {
            return CL_INVALID_KERNEL_ARGS;
        }
        if !(*global).is_multiple_of(*local) {
            return CL_INVALID_WORK_GROUP_SIZE;
        }
        enqueue(queue, wait_list, Some(buffer), event)
    }

    fn clEnqueueMarkerWithWaitList(
        queue: Handle, wait_count: u32, wait_list: *const Handle, event: *mut Handle,
    ) -> i32 {
        enqueue(queue, slice(wait_list, wait_count as usize), None, event)
    }

    fn clCreateUserEvent(context: Handle, status: *mut i32) -> Handle {
        new_object(status)
    }

    fn clRetainEvent(event: Handle) -> i32 {
        CL_SUCCESS
    }

    fn clSetEventCallback(event: Handle, state: i32, notify: Callback, data: VoidPointer) -> i32 {
        CL_SUCCESS
    }

    fn clSetUserEventStatus(event: Handle, state: i32) -> i32 {
        device().complete(event);
        CL_SUCCESS
    }

    fn clWaitForEvents(count: u32, events: *const Handle) -> i32 {
        wait_until(|device| slice(events, count as usize).iter().all(|&event| device.is_complete(event)));
        CL_SUCCESS
    }

    fn clGetEventInfo(event: Handle, name: u32, room: usize, out: VoidPointer, size_out: *mut usize) -> i32 {
        if name != CL_EVENT_COMMAND_EXECUTION_STATUS {
            return CL_INVALID_VALUE;
        }
        let state = if device().is_complete(event) { CL_COMPLETE } else { CL_QUEUED };
        answer(&[state], room, out, size_out)
    }
}

unsafe fn new_object(status: *mut i32) -> Handle {
    *status = CL_SUCCESS;
    device().new_handle()
}

unsafe fn enqueue(queue: Handle, wait_list: &[Handle], buffer: Option<Handle>, event: *mut Handle) -> i32 {
    let new_event = device().enqueue(queue, wait_list, buffer);
    wait_until(|device| !device.blocks || device.is_complete(new_event));
    if let Some(event) = event.as_mut() {
        *event = new_event;
    }
    CL_SUCCESS
}

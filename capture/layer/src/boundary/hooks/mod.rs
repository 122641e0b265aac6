//! The calls that the layer looks at. All others go straight to the driver.
//!
//! A hook makes the application's call once, and does its own work inside [`guard`]. Its body is sound because it
//! passes the application's arguments on, and reads only what the driver reads; see the parent module.
#![allow(unsafe_op_in_unsafe_fn)]

mod command_buffers;
mod enqueues;
mod events;
mod extensions;
mod kernels;
mod memory;
mod programs;
mod queues;

use super::Table;
use crate::recorder::{Recorder, guard};

/// Our hooks, with None for each function that needs none.
pub(super) fn table() -> Table {
    let mut table = Table::default();
    macro_rules! hook {
        ($module:ident: $($name:ident)*) => { $(table.$name = Some($module::$name);)* };
    }
    use enqueues::counted;
    hook!(counted:
        clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueFillBuffer
        clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect
        clEnqueueReadImage clEnqueueWriteImage clEnqueueCopyImage clEnqueueFillImage
        clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage
        clEnqueueMapBuffer clEnqueueMapImage clEnqueueUnmapMemObject clEnqueueMigrateMemObjects
        clEnqueueNativeKernel clEnqueueMarker clEnqueueWaitForEvents clEnqueueBarrier
        clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects
        clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap clEnqueueSVMUnmap clEnqueueSVMMigrateMem);
    hook!(enqueues: clEnqueueNDRangeKernel clEnqueueTask);
    hook!(events:
        clCreateUserEvent clSetUserEventStatus clSetEventCallback clRetainEvent clReleaseEvent
        clGetEventInfo clGetEventProfilingInfo);
    hook!(extensions: clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform);
    hook!(kernels:
        clCreateKernel clCreateKernelsInProgram clCloneKernel clRetainKernel clReleaseKernel
        clSetKernelArg clSetKernelArgSVMPointer clSetKernelExecInfo);
    hook!(memory:
        clCreateBuffer clCreateBufferWithProperties clCreateSubBuffer clCreatePipe clGetMemObjectInfo
        clCreateImage clCreateImageWithProperties clCreateImage2D clCreateImage3D
        clCreateSampler clCreateSamplerWithProperties clSVMAlloc clSVMFree clEnqueueSVMFree);
    hook!(programs:
        clCreateProgramWithSource clCreateProgramWithBinary clCreateProgramWithIL clCreateProgramWithBuiltInKernels
        clSetProgramSpecializationConstant clBuildProgram clCompileProgram clLinkProgram
        clRetainProgram clReleaseProgram);
    if guard(Recorder::is_profiling) == Some(true) {
        hook!(queues: clCreateCommandQueue clCreateCommandQueueWithProperties clGetCommandQueueInfo clFinish clWaitForEvents);
    }
    table
}

/// Does the layer's part of a call that made an object, and returns the object.
fn if_created(handle: super::Handle, track: impl FnOnce(&'static Recorder)) -> super::Handle {
    if handle != 0 {
        guard(track);
    }
    handle
}

/// Does the layer's part of a call that succeeded, and returns its status.
fn if_accepted<R>(status: i32, track: impl FnOnce(&'static Recorder) -> R) -> i32 {
    if status == opencl_sys::CL_SUCCESS {
        guard(track);
    }
    status
}

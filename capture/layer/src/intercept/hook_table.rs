//! The calls that the layer looks at. All others go straight to the driver.

use super::extensions::lookup;
use super::hooks::commands::counted;
use super::hooks::{addressed, buffers, dispatches, events, images, kernels, linking, memory_objects};
use super::hooks::{programs, queues, samplers};
use crate::boundary::table::FunctionTable;
use crate::recording::recorder;

/// Our hooks, with None for each function that needs none.
pub fn hook_table() -> FunctionTable {
    let mut table = FunctionTable::default();
    macro_rules! hook {
        ($module:ident: $($name:ident)*) => { $(table.$name = Some($module::$name);)* };
    }

    hook!(addressed: clSVMAlloc clSVMFree clEnqueueSVMFree);
    hook!(buffers: clCreateBuffer clCreateBufferWithProperties clCreateSubBuffer);
    hook!(counted:
        clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueFillBuffer
        clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect
        clEnqueueReadImage clEnqueueWriteImage clEnqueueCopyImage clEnqueueFillImage
        clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage
        clEnqueueMapBuffer clEnqueueMapImage clEnqueueUnmapMemObject clEnqueueMigrateMemObjects
        clEnqueueNativeKernel clEnqueueMarker clEnqueueWaitForEvents clEnqueueBarrier
        clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects
        clEnqueueSVMMemcpy clEnqueueSVMMemFill clEnqueueSVMMap clEnqueueSVMUnmap clEnqueueSVMMigrateMem);
    hook!(dispatches: clEnqueueNDRangeKernel clEnqueueTask);
    hook!(events:
        clCreateUserEvent clSetUserEventStatus clSetEventCallback clRetainEvent clReleaseEvent
        clGetEventInfo clGetEventProfilingInfo);
    hook!(images: clCreateImage clCreateImageWithProperties clCreateImage2D clCreateImage3D);
    hook!(kernels:
        clCreateKernel clCreateKernelsInProgram clCloneKernel clRetainKernel clReleaseKernel
        clSetKernelArg clSetKernelArgSVMPointer clSetKernelExecInfo);
    hook!(linking: clLinkProgram);
    hook!(lookup: clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform);
    hook!(memory_objects: clCreatePipe clGetMemObjectInfo);
    hook!(programs:
        clCreateProgramWithSource clCreateProgramWithBinary clCreateProgramWithIL clCreateProgramWithBuiltInKernels
        clSetProgramSpecializationConstant clBuildProgram clCompileProgram clRetainProgram clReleaseProgram);
    hook!(samplers: clCreateSampler clCreateSamplerWithProperties);
    if recorder::is_profiling() {
        hook!(queues:
            clCreateCommandQueue clCreateCommandQueueWithProperties clGetCommandQueueInfo clFinish clWaitForEvents);
    }
    table
}

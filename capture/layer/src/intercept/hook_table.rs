//! The calls that the layer looks at. All others go straight to the driver.

use super::extensions::{core_functions, lookup};
use super::hooks::commands::counted;
use super::hooks::{addressed, binaries, buffers, contexts, dispatches, events, group_sizes, images, kernels, linking};
use super::hooks::{maps, memory_objects, ordering, programs, queues, samplers, shared, writes};
use crate::boundary::table::FunctionTable;
use crate::recording::recorder;

/// Our hooks, with None for each function that needs none.
pub fn hook_table() -> FunctionTable {
    let mut table = FunctionTable::default();
    macro_rules! hook {
        ($module:ident: $($name:ident)*) => { $(table.$name = Some($module::$name);)* };
    }

    hook!(addressed: clSVMAlloc clSVMFree clEnqueueSVMFree);
    hook!(binaries: clGetProgramInfo clCreateProgramWithBinary);
    hook!(buffers: clCreateBuffer clCreateBufferWithProperties clCreateSubBuffer);
    hook!(counted:
        clEnqueueUnmapMemObject clEnqueueMigrateMemObjects clEnqueueSVMUnmap clEnqueueSVMMigrateMem
        clEnqueueMarker clEnqueueWaitForEvents clEnqueueBarrier
        clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects
        clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR
        clEnqueueAcquireD3D10ObjectsKHR clEnqueueReleaseD3D10ObjectsKHR
        clEnqueueAcquireD3D11ObjectsKHR clEnqueueReleaseD3D11ObjectsKHR
        clEnqueueAcquireDX9MediaSurfacesKHR clEnqueueReleaseDX9MediaSurfacesKHR);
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
    hook!(maps: clEnqueueMapBuffer clEnqueueMapImage clEnqueueSVMMap);
    hook!(memory_objects: clCreatePipe clGetMemObjectInfo);
    hook!(programs:
        clCreateProgramWithSource clCreateProgramWithIL clCreateProgramWithBuiltInKernels
        clSetProgramSpecializationConstant clBuildProgram clCompileProgram clRetainProgram clReleaseProgram);
    hook!(samplers: clCreateSampler clCreateSamplerWithProperties);
    hook!(shared:
        clCreateFromGLBuffer clCreateFromGLRenderbuffer clCreateFromGLTexture clCreateFromGLTexture2D
        clCreateFromGLTexture3D clCreateFromEGLImageKHR
        clCreateFromD3D10BufferKHR clCreateFromD3D10Texture2DKHR clCreateFromD3D10Texture3DKHR
        clCreateFromD3D11BufferKHR clCreateFromD3D11Texture2DKHR clCreateFromD3D11Texture3DKHR
        clCreateFromDX9MediaSurfaceKHR);
    hook!(writes:
        clEnqueueReadBuffer clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueFillBuffer
        clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect
        clEnqueueReadImage clEnqueueWriteImage clEnqueueCopyImage clEnqueueFillImage
        clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage
        clEnqueueNativeKernel clEnqueueSVMMemcpy clEnqueueSVMMemFill);
    if recorder::is_profiling() {
        hook!(queues:
            clCreateCommandQueue clCreateCommandQueueWithProperties clGetCommandQueueInfo clFinish clWaitForEvents);
    } else {
        hook!(contexts:
            clCreateCommandQueue clCreateCommandQueueWithProperties clRetainCommandQueue clReleaseCommandQueue
            clReleaseContext);
    }
    if recorder::is_checking() {
        hook!(ordering:
            clEnqueueMarker clEnqueueMarkerWithWaitList clEnqueueBarrier clEnqueueBarrierWithWaitList
            clEnqueueWaitForEvents clEnqueueMigrateMemObjects clEnqueueSVMMigrateMem
            clEnqueueUnmapMemObject clEnqueueSVMUnmap clFinish clWaitForEvents);
    }
    if recorder::max_group_size().is_some() {
        hook!(group_sizes:
            clGetDeviceInfo clGetKernelWorkGroupInfo clGetKernelSubGroupInfo clGetKernelSubGroupInfoKHR
            clGetKernelSuggestedLocalWorkSize);
    }

    core_functions::set_hooks(table);
    table
}

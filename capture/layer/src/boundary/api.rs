//! Every function of the ICD dispatch table, in the table's order.
//!
//! The string is the symbol version under which loaders export the function, or empty if they do not. The build
//! script of the `clreplay` package reads it from here.

macro_rules! with_api {
    ($then:ident) => {
        $then! {
            "1.0" clGetPlatformIDs(a: u32, b: *mut Handle, c: *mut u32) -> i32;
            "1.0" clGetPlatformInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clGetDeviceIDs(a: Handle, b: u64, c: u32, d: *mut Handle, e: *mut u32) -> i32;
            "1.0" clGetDeviceInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clCreateContext(a: *const u64, b: u32, c: *const Handle, d: Callback, e: Data, f: *mut i32) -> Handle;
            "1.0" clCreateContextFromType(a: *const u64, b: u64, c: Callback, d: Data, e: *mut i32) -> Handle;
            "1.0" clRetainContext(a: Handle) -> i32;
            "1.0" clReleaseContext(a: Handle) -> i32;
            "1.0" clGetContextInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clCreateCommandQueue(a: Handle, b: Handle, c: u64, d: *mut i32) -> Handle;
            "1.0" clRetainCommandQueue(a: Handle) -> i32;
            "1.0" clReleaseCommandQueue(a: Handle) -> i32;
            "1.0" clGetCommandQueueInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clSetCommandQueueProperty(a: Handle, b: u64, c: u32, d: *mut u64) -> i32;
            "1.0" clCreateBuffer(a: Handle, b: u64, c: usize, d: Data, e: *mut i32) -> Handle;
            "1.0" clCreateImage2D(a: Handle, b: u64, c: *const ImageFormat, d: usize, e: usize, f: usize, g: Data,
                h: *mut i32) -> Handle;
            "1.0" clCreateImage3D(a: Handle, b: u64, c: *const ImageFormat, d: usize, e: usize, f: usize, g: usize,
                h: usize, i: Data, j: *mut i32) -> Handle;
            "1.0" clRetainMemObject(a: Handle) -> i32;
            "1.0" clReleaseMemObject(a: Handle) -> i32;
            "1.0" clGetSupportedImageFormats(a: Handle, b: u64, c: u32, d: u32, e: *mut ImageFormat, f: *mut u32) ->
                i32;
            "1.0" clGetMemObjectInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clGetImageInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clCreateSampler(a: Handle, b: u32, c: u32, d: u32, e: *mut i32) -> Handle;
            "1.0" clRetainSampler(a: Handle) -> i32;
            "1.0" clReleaseSampler(a: Handle) -> i32;
            "1.0" clGetSamplerInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clCreateProgramWithSource(a: Handle, b: u32, c: *const *const u8, d: *const usize, e: *mut i32) ->
                Handle;
            "1.0" clCreateProgramWithBinary(a: Handle, b: u32, c: *const Handle, d: *const usize, e: *const *const u8,
                f: *mut i32, g: *mut i32) -> Handle;
            "1.0" clRetainProgram(a: Handle) -> i32;
            "1.0" clReleaseProgram(a: Handle) -> i32;
            "1.0" clBuildProgram(a: Handle, b: u32, c: *const Handle, d: *const u8, e: Callback, f: Data) -> i32;
            "1.0" clUnloadCompiler() -> i32;
            "1.0" clGetProgramInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clGetProgramBuildInfo(a: Handle, b: Handle, c: u32, d: usize, e: Data, f: *mut usize) -> i32;
            "1.0" clCreateKernel(a: Handle, b: *const u8, c: *mut i32) -> Handle;
            "1.0" clCreateKernelsInProgram(a: Handle, b: u32, c: *mut Handle, d: *mut u32) -> i32;
            "1.0" clRetainKernel(a: Handle) -> i32;
            "1.0" clReleaseKernel(a: Handle) -> i32;
            "1.0" clSetKernelArg(a: Handle, b: u32, c: usize, d: Data) -> i32;
            "1.0" clGetKernelInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clGetKernelWorkGroupInfo(a: Handle, b: Handle, c: u32, d: usize, e: Data, f: *mut usize) -> i32;
            "1.0" clWaitForEvents(a: u32, b: *const Handle) -> i32;
            "1.0" clGetEventInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clRetainEvent(a: Handle) -> i32;
            "1.0" clReleaseEvent(a: Handle) -> i32;
            "1.0" clGetEventProfilingInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clFlush(a: Handle) -> i32;
            "1.0" clFinish(a: Handle) -> i32;
            "1.0" clEnqueueReadBuffer(a: Handle, b: Handle, c: u32, d: usize, e: usize, f: Data, g: u32,
                h: *const Handle, i: *mut Handle) -> i32;
            "1.0" clEnqueueWriteBuffer(a: Handle, b: Handle, c: u32, d: usize, e: usize, f: Data, g: u32,
                h: *const Handle, i: *mut Handle) -> i32;
            "1.0" clEnqueueCopyBuffer(a: Handle, b: Handle, c: Handle, d: usize, e: usize, f: usize, g: u32,
                h: *const Handle, i: *mut Handle) -> i32;
            "1.0" clEnqueueReadImage(a: Handle, b: Handle, c: u32, d: *const usize, e: *const usize, f: usize, g: usize,
                h: Data, i: u32, j: *const Handle, k: *mut Handle) -> i32;
            "1.0" clEnqueueWriteImage(a: Handle, b: Handle, c: u32, d: *const usize, e: *const usize, f: usize,
                g: usize, h: Data, i: u32, j: *const Handle, k: *mut Handle) -> i32;
            "1.0" clEnqueueCopyImage(a: Handle, b: Handle, c: Handle, d: *const usize, e: *const usize, f: *const usize,
                g: u32, h: *const Handle, i: *mut Handle) -> i32;
            "1.0" clEnqueueCopyImageToBuffer(a: Handle, b: Handle, c: Handle, d: *const usize, e: *const usize,
                f: usize, g: u32, h: *const Handle, i: *mut Handle) -> i32;
            "1.0" clEnqueueCopyBufferToImage(a: Handle, b: Handle, c: Handle, d: usize, e: *const usize,
                f: *const usize, g: u32, h: *const Handle, i: *mut Handle) -> i32;
            "1.0" clEnqueueMapBuffer(a: Handle, b: Handle, c: u32, d: u64, e: usize, f: usize, g: u32, h: *const Handle,
                i: *mut Handle, j: *mut i32) -> Data;
            "1.0" clEnqueueMapImage(a: Handle, b: Handle, c: u32, d: u64, e: *const usize, f: *const usize,
                g: *mut usize, h: *mut usize, i: u32, j: *const Handle, k: *mut Handle, l: *mut i32) -> Data;
            "1.0" clEnqueueUnmapMemObject(a: Handle, b: Handle, c: Data, d: u32, e: *const Handle, f: *mut Handle) ->
                i32;
            "1.0" clEnqueueNDRangeKernel(a: Handle, b: Handle, c: u32, d: *const usize, e: *const usize,
                f: *const usize, g: u32, h: *const Handle, i: *mut Handle) -> i32;
            "1.0" clEnqueueTask(a: Handle, b: Handle, c: u32, d: *const Handle, e: *mut Handle) -> i32;
            "1.0" clEnqueueNativeKernel(a: Handle, b: Callback, c: Data, d: usize, e: u32, f: *const Handle,
                g: *const Data, h: u32, i: *const Handle, j: *mut Handle) -> i32;
            "1.0" clEnqueueMarker(a: Handle, b: *mut Handle) -> i32;
            "1.0" clEnqueueWaitForEvents(a: Handle, b: u32, c: *const Handle) -> i32;
            "1.0" clEnqueueBarrier(a: Handle) -> i32;
            "1.0" clGetExtensionFunctionAddress(a: *const u8) -> Data;
            "1.0" clCreateFromGLBuffer(a: Handle, b: u64, c: u32, d: *mut i32) -> Handle;
            "1.0" clCreateFromGLTexture2D(a: Handle, b: u64, c: u32, d: i32, e: u32, f: *mut i32) -> Handle;
            "1.0" clCreateFromGLTexture3D(a: Handle, b: u64, c: u32, d: i32, e: u32, f: *mut i32) -> Handle;
            "1.0" clCreateFromGLRenderbuffer(a: Handle, b: u64, c: u32, d: *mut i32) -> Handle;
            "1.0" clGetGLObjectInfo(a: Handle, b: *mut u32, c: *mut u32) -> i32;
            "1.0" clGetGLTextureInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "1.0" clEnqueueAcquireGLObjects(a: Handle, b: u32, c: *const Handle, d: u32, e: *const Handle,
                f: *mut Handle) -> i32;
            "1.0" clEnqueueReleaseGLObjects(a: Handle, b: u32, c: *const Handle, d: u32, e: *const Handle,
                f: *mut Handle) -> i32;
            "1.0" clGetGLContextInfoKHR(a: *const u64, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "" clGetDeviceIDsFromD3D10KHR() -> i32;
            "" clCreateFromD3D10BufferKHR() -> i32;
            "" clCreateFromD3D10Texture2DKHR() -> i32;
            "" clCreateFromD3D10Texture3DKHR() -> i32;
            "" clEnqueueAcquireD3D10ObjectsKHR() -> i32;
            "" clEnqueueReleaseD3D10ObjectsKHR() -> i32;
            "1.1" clSetEventCallback(a: Handle, b: i32, c: Callback, d: Data) -> i32;
            "1.1" clCreateSubBuffer(a: Handle, b: u64, c: u32, d: Data, e: *mut i32) -> Handle;
            "1.1" clSetMemObjectDestructorCallback(a: Handle, b: Callback, c: Data) -> i32;
            "1.1" clCreateUserEvent(a: Handle, b: *mut i32) -> Handle;
            "1.1" clSetUserEventStatus(a: Handle, b: i32) -> i32;
            "1.1" clEnqueueReadBufferRect(a: Handle, b: Handle, c: u32, d: *const usize, e: *const usize,
                f: *const usize, g: usize, h: usize, i: usize, j: usize, k: Data, l: u32, m: *const Handle,
                n: *mut Handle) -> i32;
            "1.1" clEnqueueWriteBufferRect(a: Handle, b: Handle, c: u32, d: *const usize, e: *const usize,
                f: *const usize, g: usize, h: usize, i: usize, j: usize, k: Data, l: u32, m: *const Handle,
                n: *mut Handle) -> i32;
            "1.1" clEnqueueCopyBufferRect(a: Handle, b: Handle, c: Handle, d: *const usize, e: *const usize,
                f: *const usize, g: usize, h: usize, i: usize, j: usize, k: u32, l: *const Handle, m: *mut Handle) ->
                i32;
            "1.1" clCreateSubDevicesEXT(a: Handle, b: *const u64, c: u32, d: *mut Handle, e: *mut u32) -> i32;
            "1.1" clRetainDeviceEXT(a: Handle) -> i32;
            "1.1" clReleaseDeviceEXT(a: Handle) -> i32;
            "1.1" clCreateEventFromGLsyncKHR(a: Handle, b: Handle, c: *mut i32) -> Handle;
            "1.2" clCreateSubDevices(a: Handle, b: *const u64, c: u32, d: *mut Handle, e: *mut u32) -> i32;
            "1.2" clRetainDevice(a: Handle) -> i32;
            "1.2" clReleaseDevice(a: Handle) -> i32;
            "1.2" clCreateImage(a: Handle, b: u64, c: *const ImageFormat, d: *const ImageDesc, e: Data, f: *mut i32) ->
                Handle;
            "1.2" clCreateProgramWithBuiltInKernels(a: Handle, b: u32, c: *const Handle, d: *const u8, e: *mut i32) ->
                Handle;
            "1.2" clCompileProgram(a: Handle, b: u32, c: *const Handle, d: *const u8, e: u32, f: *const Handle,
                g: *const *const u8, h: Callback, i: Data) -> i32;
            "1.2" clLinkProgram(a: Handle, b: u32, c: *const Handle, d: *const u8, e: u32, f: *const Handle,
                g: Callback, h: Data, i: *mut i32) -> Handle;
            "1.2" clUnloadPlatformCompiler(a: Handle) -> i32;
            "1.2" clGetKernelArgInfo(a: Handle, b: u32, c: u32, d: usize, e: Data, f: *mut usize) -> i32;
            "1.2" clEnqueueFillBuffer(a: Handle, b: Handle, c: Data, d: usize, e: usize, f: usize, g: u32,
                h: *const Handle, i: *mut Handle) -> i32;
            "1.2" clEnqueueFillImage(a: Handle, b: Handle, c: Data, d: *const usize, e: *const usize, f: u32,
                g: *const Handle, h: *mut Handle) -> i32;
            "1.2" clEnqueueMigrateMemObjects(a: Handle, b: u32, c: *const Handle, d: u64, e: u32, f: *const Handle,
                g: *mut Handle) -> i32;
            "1.2" clEnqueueMarkerWithWaitList(a: Handle, b: u32, c: *const Handle, d: *mut Handle) -> i32;
            "1.2" clEnqueueBarrierWithWaitList(a: Handle, b: u32, c: *const Handle, d: *mut Handle) -> i32;
            "1.2" clGetExtensionFunctionAddressForPlatform(a: Handle, b: *const u8) -> Data;
            "1.2" clCreateFromGLTexture(a: Handle, b: u64, c: u32, d: i32, e: u32, f: *mut i32) -> Handle;
            "" clGetDeviceIDsFromD3D11KHR() -> i32;
            "" clCreateFromD3D11BufferKHR() -> i32;
            "" clCreateFromD3D11Texture2DKHR() -> i32;
            "" clCreateFromD3D11Texture3DKHR() -> i32;
            "" clCreateFromDX9MediaSurfaceKHR() -> i32;
            "" clEnqueueAcquireD3D11ObjectsKHR() -> i32;
            "" clEnqueueReleaseD3D11ObjectsKHR() -> i32;
            "" clGetDeviceIDsFromDX9MediaAdapterKHR() -> i32;
            "" clEnqueueAcquireDX9MediaSurfacesKHR() -> i32;
            "" clEnqueueReleaseDX9MediaSurfacesKHR() -> i32;
            "1.0" clCreateFromEGLImageKHR(a: Handle, b: Handle, c: Handle, d: u64, e: *const u64, f: *mut i32) ->
                Handle;
            "1.0" clEnqueueAcquireEGLObjectsKHR(a: Handle, b: u32, c: *const Handle, d: u32, e: *const Handle,
                f: *mut Handle) -> i32;
            "1.0" clEnqueueReleaseEGLObjectsKHR(a: Handle, b: u32, c: *const Handle, d: u32, e: *const Handle,
                f: *mut Handle) -> i32;
            "1.0" clCreateEventFromEGLSyncKHR(a: Handle, b: Handle, c: Handle, d: *mut i32) -> Handle;
            "2.0" clCreateCommandQueueWithProperties(a: Handle, b: Handle, c: *const u64, d: *mut i32) -> Handle;
            "2.0" clCreatePipe(a: Handle, b: u64, c: u32, d: u32, e: *const u64, f: *mut i32) -> Handle;
            "2.0" clGetPipeInfo(a: Handle, b: u32, c: usize, d: Data, e: *mut usize) -> i32;
            "2.0" clSVMAlloc(a: Handle, b: u64, c: usize, d: u32) -> Data;
            "2.0" clSVMFree(a: Handle, b: Data) -> ();
            "2.0" clEnqueueSVMFree(a: Handle, b: u32, c: *const Data, d: Callback, e: Data, f: u32, g: *const Handle,
                h: *mut Handle) -> i32;
            "2.0" clEnqueueSVMMemcpy(a: Handle, b: u32, c: Data, d: Data, e: usize, f: u32, g: *const Handle,
                h: *mut Handle) -> i32;
            "2.0" clEnqueueSVMMemFill(a: Handle, b: Data, c: Data, d: usize, e: usize, f: u32, g: *const Handle,
                h: *mut Handle) -> i32;
            "2.0" clEnqueueSVMMap(a: Handle, b: u32, c: u64, d: Data, e: usize, f: u32, g: *const Handle,
                h: *mut Handle) -> i32;
            "2.0" clEnqueueSVMUnmap(a: Handle, b: Data, c: u32, d: *const Handle, e: *mut Handle) -> i32;
            "2.0" clCreateSamplerWithProperties(a: Handle, b: *const u64, c: *mut i32) -> Handle;
            "2.0" clSetKernelArgSVMPointer(a: Handle, b: u32, c: Data) -> i32;
            "2.0" clSetKernelExecInfo(a: Handle, b: u32, c: usize, d: Data) -> i32;
            "2.0" clGetKernelSubGroupInfoKHR(a: Handle, b: Handle, c: u32, d: usize, e: Data, f: usize, g: Data,
                h: *mut usize) -> i32;
            "2.1" clCloneKernel(a: Handle, b: *mut i32) -> Handle;
            "2.1" clCreateProgramWithIL(a: Handle, b: Data, c: usize, d: *mut i32) -> Handle;
            "2.1" clEnqueueSVMMigrateMem(a: Handle, b: u32, c: *const Data, d: *const usize, e: u64, f: u32,
                g: *const Handle, h: *mut Handle) -> i32;
            "2.1" clGetDeviceAndHostTimer(a: Handle, b: *mut u64, c: *mut u64) -> i32;
            "2.1" clGetHostTimer(a: Handle, b: *mut u64) -> i32;
            "2.1" clGetKernelSubGroupInfo(a: Handle, b: Handle, c: u32, d: usize, e: Data, f: usize, g: Data,
                h: *mut usize) -> i32;
            "2.1" clSetDefaultDeviceCommandQueue(a: Handle, b: Handle, c: Handle) -> i32;
            "2.2" clSetProgramReleaseCallback(a: Handle, b: Callback, c: Data) -> i32;
            "2.2" clSetProgramSpecializationConstant(a: Handle, b: u32, c: usize, d: Data) -> i32;
            "3.0" clCreateBufferWithProperties(a: Handle, b: *const u64, c: u64, d: usize, e: Data, f: *mut i32) ->
                Handle;
            "3.0" clCreateImageWithProperties(a: Handle, b: *const u64, c: u64, d: *const ImageFormat,
                e: *const ImageDesc, f: Data, g: *mut i32) -> Handle;
            "3.0" clSetContextDestructorCallback(a: Handle, b: Callback, c: Data) -> i32;
            "3.1" clGetKernelSuggestedLocalWorkSize(a: Handle, b: Handle, c: u32, d: *const usize, e: *const usize,
                f: *mut usize) -> i32;
        }
    };
}

pub(super) use with_api;

//! Every function of the ICD dispatch table, in the table's order.
//!
//! The string is the symbol version under which loaders export the function, or empty if they do not. The build
//! script that links the layer reads this file as text, and takes each line that starts with such a string.

/// Calls the macro `$then` with the whole list.
macro_rules! with_api {
    ($then:ident) => {
        $then! {
            "1.0" clGetPlatformIDs(room: u32, platforms: *mut Handle, count_out: *mut u32) -> i32;
            "1.0" clGetPlatformInfo(platform: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clGetDeviceIDs(platform: Handle, kind: u64, room: u32, devices: *mut Handle,
                count_out: *mut u32) -> i32;
            "1.0" clGetDeviceInfo(device: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clCreateContext(properties: *const u64, device_count: u32, devices: *const Handle, notify: Callback,
                data: VoidPointer, status: *mut i32) -> Handle;
            "1.0" clCreateContextFromType(properties: *const u64, kind: u64, notify: Callback, data: VoidPointer,
                status: *mut i32) -> Handle;
            "1.0" clRetainContext(context: Handle) -> i32;
            "1.0" clReleaseContext(context: Handle) -> i32;
            "1.0" clGetContextInfo(context: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clCreateCommandQueue(context: Handle, device: Handle, properties: u64, status: *mut i32) -> Handle;
            "1.0" clRetainCommandQueue(queue: Handle) -> i32;
            "1.0" clReleaseCommandQueue(queue: Handle) -> i32;
            "1.0" clGetCommandQueueInfo(queue: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clSetCommandQueueProperty(queue: Handle, properties: u64, enable: u32,
                old_properties: *mut u64) -> i32;
            "1.0" clCreateBuffer(context: Handle, flags: u64, size: usize, host: VoidPointer,
                status: *mut i32) -> Handle;
            "1.0" clCreateImage2D(context: Handle, flags: u64, format: *const ImageFormat, width: usize, height: usize,
                row_pitch: usize, host: VoidPointer, status: *mut i32) -> Handle;
            "1.0" clCreateImage3D(context: Handle, flags: u64, format: *const ImageFormat, width: usize, height: usize,
                depth: usize, row_pitch: usize, slice_pitch: usize, host: VoidPointer, status: *mut i32) -> Handle;
            "1.0" clRetainMemObject(object: Handle) -> i32;
            "1.0" clReleaseMemObject(object: Handle) -> i32;
            "1.0" clGetSupportedImageFormats(context: Handle, flags: u64, kind: u32, room: u32,
                formats: *mut ImageFormat, count_out: *mut u32) -> i32;
            "1.0" clGetMemObjectInfo(object: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clGetImageInfo(image: Handle, name: u32, room: usize, out: VoidPointer, size_out: *mut usize) -> i32;
            "1.0" clCreateSampler(context: Handle, normalized: u32, addressing: u32, filter: u32,
                status: *mut i32) -> Handle;
            "1.0" clRetainSampler(sampler: Handle) -> i32;
            "1.0" clReleaseSampler(sampler: Handle) -> i32;
            "1.0" clGetSamplerInfo(sampler: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clCreateProgramWithSource(context: Handle, count: u32, strings: *const *const u8,
                lengths: *const usize, status: *mut i32) -> Handle;
            "1.0" clCreateProgramWithBinary(context: Handle, device_count: u32, devices: *const Handle,
                lengths: *const usize, binaries: *const *const u8, binary_status: *mut i32, status: *mut i32) -> Handle;
            "1.0" clRetainProgram(program: Handle) -> i32;
            "1.0" clReleaseProgram(program: Handle) -> i32;
            "1.0" clBuildProgram(program: Handle, device_count: u32, devices: *const Handle, options: *const u8,
                notify: Callback, data: VoidPointer) -> i32;
            "1.0" clUnloadCompiler() -> i32;
            "1.0" clGetProgramInfo(program: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clGetProgramBuildInfo(program: Handle, device: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clCreateKernel(program: Handle, name: *const u8, status: *mut i32) -> Handle;
            "1.0" clCreateKernelsInProgram(program: Handle, room: u32, kernels: *mut Handle,
                count_out: *mut u32) -> i32;
            "1.0" clRetainKernel(kernel: Handle) -> i32;
            "1.0" clReleaseKernel(kernel: Handle) -> i32;
            "1.0" clSetKernelArg(kernel: Handle, index: u32, size: usize, value: VoidPointer) -> i32;
            "1.0" clGetKernelInfo(kernel: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clGetKernelWorkGroupInfo(kernel: Handle, device: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clWaitForEvents(count: u32, events: *const Handle) -> i32;
            "1.0" clGetEventInfo(event: Handle, name: u32, room: usize, out: VoidPointer, size_out: *mut usize) -> i32;
            "1.0" clRetainEvent(event: Handle) -> i32;
            "1.0" clReleaseEvent(event: Handle) -> i32;
            "1.0" clGetEventProfilingInfo(event: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clFlush(queue: Handle) -> i32;
            "1.0" clFinish(queue: Handle) -> i32;
            "1.0" clEnqueueReadBuffer(queue: Handle, buffer: Handle, blocking: u32, offset: usize, size: usize,
                host: VoidPointer, wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.0" clEnqueueWriteBuffer(queue: Handle, buffer: Handle, blocking: u32, offset: usize, size: usize,
                host: VoidPointer, wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.0" clEnqueueCopyBuffer(queue: Handle, source: Handle, target: Handle, source_offset: usize,
                target_offset: usize, size: usize, wait_count: u32, wait_list: *const Handle,
                event: *mut Handle) -> i32;
            "1.0" clEnqueueReadImage(queue: Handle, image: Handle, blocking: u32, origin: *const usize,
                region: *const usize, row_pitch: usize, slice_pitch: usize, host: VoidPointer, wait_count: u32,
                wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.0" clEnqueueWriteImage(queue: Handle, image: Handle, blocking: u32, origin: *const usize,
                region: *const usize, row_pitch: usize, slice_pitch: usize, host: VoidPointer, wait_count: u32,
                wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.0" clEnqueueCopyImage(queue: Handle, source: Handle, target: Handle, source_origin: *const usize,
                target_origin: *const usize, region: *const usize, wait_count: u32, wait_list: *const Handle,
                event: *mut Handle) -> i32;
            "1.0" clEnqueueCopyImageToBuffer(queue: Handle, source: Handle, target: Handle, source_origin: *const usize,
                region: *const usize, target_offset: usize, wait_count: u32, wait_list: *const Handle,
                event: *mut Handle) -> i32;
            "1.0" clEnqueueCopyBufferToImage(queue: Handle, source: Handle, target: Handle, source_offset: usize,
                target_origin: *const usize, region: *const usize, wait_count: u32, wait_list: *const Handle,
                event: *mut Handle) -> i32;
            "1.0" clEnqueueMapBuffer(queue: Handle, buffer: Handle, blocking: u32, flags: u64, offset: usize,
                size: usize, wait_count: u32, wait_list: *const Handle, event: *mut Handle,
                status: *mut i32) -> VoidPointer;
            "1.0" clEnqueueMapImage(queue: Handle, image: Handle, blocking: u32, flags: u64, origin: *const usize,
                region: *const usize, row_pitch: *mut usize, slice_pitch: *mut usize, wait_count: u32,
                wait_list: *const Handle, event: *mut Handle, status: *mut i32) -> VoidPointer;
            "1.0" clEnqueueUnmapMemObject(queue: Handle, object: Handle, mapped: VoidPointer, wait_count: u32,
                wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.0" clEnqueueNDRangeKernel(queue: Handle, kernel: Handle, dimensions: u32, offset: *const usize,
                global: *const usize, local: *const usize, wait_count: u32, wait_list: *const Handle,
                event: *mut Handle) -> i32;
            "1.0" clEnqueueTask(queue: Handle, kernel: Handle, wait_count: u32, wait_list: *const Handle,
                event: *mut Handle) -> i32;
            "1.0" clEnqueueNativeKernel(queue: Handle, function: Callback, args: VoidPointer, args_size: usize,
                count: u32, objects: *const Handle, object_slots: *const VoidPointer, wait_count: u32,
                wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.0" clEnqueueMarker(queue: Handle, event: *mut Handle) -> i32;
            "1.0" clEnqueueWaitForEvents(queue: Handle, count: u32, events: *const Handle) -> i32;
            "1.0" clEnqueueBarrier(queue: Handle) -> i32;
            "1.0" clGetExtensionFunctionAddress(name: *const u8) -> VoidPointer;
            "1.0" clCreateFromGLBuffer(context: Handle, flags: u64, gl_buffer: u32, status: *mut i32) -> Handle;
            "1.0" clCreateFromGLTexture2D(context: Handle, flags: u64, target: u32, mip_level: i32, texture: u32,
                status: *mut i32) -> Handle;
            "1.0" clCreateFromGLTexture3D(context: Handle, flags: u64, target: u32, mip_level: i32, texture: u32,
                status: *mut i32) -> Handle;
            "1.0" clCreateFromGLRenderbuffer(context: Handle, flags: u64, renderbuffer: u32,
                status: *mut i32) -> Handle;
            "1.0" clGetGLObjectInfo(object: Handle, kind_out: *mut u32, name_out: *mut u32) -> i32;
            "1.0" clGetGLTextureInfo(object: Handle, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.0" clEnqueueAcquireGLObjects(queue: Handle, count: u32, objects: *const Handle, wait_count: u32,
                wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.0" clEnqueueReleaseGLObjects(queue: Handle, count: u32, objects: *const Handle, wait_count: u32,
                wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.0" clGetGLContextInfoKHR(properties: *const u64, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "" clGetDeviceIDsFromD3D10KHR(platform: Handle, source: u32, object: Handle, set: u32, room: u32,
                devices: *mut Handle, count_out: *mut u32) -> i32;
            "" clCreateFromD3D10BufferKHR(context: Handle, flags: u64, resource: Handle, status: *mut i32) -> Handle;
            "" clCreateFromD3D10Texture2DKHR(context: Handle, flags: u64, resource: Handle, subresource: u32,
                status: *mut i32) -> Handle;
            "" clCreateFromD3D10Texture3DKHR(context: Handle, flags: u64, resource: Handle, subresource: u32,
                status: *mut i32) -> Handle;
            "" clEnqueueAcquireD3D10ObjectsKHR(queue: Handle, count: u32, objects: *const Handle,
                wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "" clEnqueueReleaseD3D10ObjectsKHR(queue: Handle, count: u32, objects: *const Handle,
                wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.1" clSetEventCallback(event: Handle, state: i32, notify: Callback, data: VoidPointer) -> i32;
            "1.1" clCreateSubBuffer(buffer: Handle, flags: u64, kind: u32, region: VoidPointer,
                status: *mut i32) -> Handle;
            "1.1" clSetMemObjectDestructorCallback(object: Handle, notify: Callback, data: VoidPointer) -> i32;
            "1.1" clCreateUserEvent(context: Handle, status: *mut i32) -> Handle;
            "1.1" clSetUserEventStatus(event: Handle, state: i32) -> i32;
            "1.1" clEnqueueReadBufferRect(queue: Handle, buffer: Handle, blocking: u32, buffer_origin: *const usize,
                host_origin: *const usize, region: *const usize, buffer_row_pitch: usize, buffer_slice_pitch: usize,
                host_row_pitch: usize, host_slice_pitch: usize, host: VoidPointer, wait_count: u32,
                wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.1" clEnqueueWriteBufferRect(queue: Handle, buffer: Handle, blocking: u32, buffer_origin: *const usize,
                host_origin: *const usize, region: *const usize, buffer_row_pitch: usize, buffer_slice_pitch: usize,
                host_row_pitch: usize, host_slice_pitch: usize, host: VoidPointer, wait_count: u32,
                wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.1" clEnqueueCopyBufferRect(queue: Handle, source: Handle, target: Handle, source_origin: *const usize,
                target_origin: *const usize, region: *const usize, source_row_pitch: usize, source_slice_pitch: usize,
                target_row_pitch: usize, target_slice_pitch: usize, wait_count: u32, wait_list: *const Handle,
                event: *mut Handle) -> i32;
            "1.1" clCreateSubDevicesEXT(device: Handle, properties: *const u64, room: u32, devices: *mut Handle,
                count_out: *mut u32) -> i32;
            "1.1" clRetainDeviceEXT(device: Handle) -> i32;
            "1.1" clReleaseDeviceEXT(device: Handle) -> i32;
            "1.1" clCreateEventFromGLsyncKHR(context: Handle, sync: Handle, status: *mut i32) -> Handle;
            "1.2" clCreateSubDevices(device: Handle, properties: *const u64, room: u32, devices: *mut Handle,
                count_out: *mut u32) -> i32;
            "1.2" clRetainDevice(device: Handle) -> i32;
            "1.2" clReleaseDevice(device: Handle) -> i32;
            "1.2" clCreateImage(context: Handle, flags: u64, format: *const ImageFormat, desc: *const ImageDesc,
                host: VoidPointer, status: *mut i32) -> Handle;
            "1.2" clCreateProgramWithBuiltInKernels(context: Handle, device_count: u32, devices: *const Handle,
                names: *const u8, status: *mut i32) -> Handle;
            "1.2" clCompileProgram(program: Handle, device_count: u32, devices: *const Handle, options: *const u8,
                header_count: u32, headers: *const Handle, header_names: *const *const u8, notify: Callback,
                data: VoidPointer) -> i32;
            "1.2" clLinkProgram(context: Handle, device_count: u32, devices: *const Handle, options: *const u8,
                input_count: u32, inputs: *const Handle, notify: Callback, data: VoidPointer,
                status: *mut i32) -> Handle;
            "1.2" clUnloadPlatformCompiler(platform: Handle) -> i32;
            "1.2" clGetKernelArgInfo(kernel: Handle, index: u32, name: u32, room: usize, out: VoidPointer,
                size_out: *mut usize) -> i32;
            "1.2" clEnqueueFillBuffer(queue: Handle, buffer: Handle, pattern: VoidPointer, pattern_size: usize,
                offset: usize, size: usize, wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.2" clEnqueueFillImage(queue: Handle, image: Handle, color: VoidPointer, origin: *const usize,
                region: *const usize, wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.2" clEnqueueMigrateMemObjects(queue: Handle, count: u32, objects: *const Handle, flags: u64,
                wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.2" clEnqueueMarkerWithWaitList(queue: Handle, wait_count: u32, wait_list: *const Handle,
                event: *mut Handle) -> i32;
            "1.2" clEnqueueBarrierWithWaitList(queue: Handle, wait_count: u32, wait_list: *const Handle,
                event: *mut Handle) -> i32;
            "1.2" clGetExtensionFunctionAddressForPlatform(platform: Handle, name: *const u8) -> VoidPointer;
            "1.2" clCreateFromGLTexture(context: Handle, flags: u64, target: u32, mip_level: i32, texture: u32,
                status: *mut i32) -> Handle;
            "" clGetDeviceIDsFromD3D11KHR(platform: Handle, source: u32, object: Handle, set: u32, room: u32,
                devices: *mut Handle, count_out: *mut u32) -> i32;
            "" clCreateFromD3D11BufferKHR(context: Handle, flags: u64, resource: Handle, status: *mut i32) -> Handle;
            "" clCreateFromD3D11Texture2DKHR(context: Handle, flags: u64, resource: Handle, subresource: u32,
                status: *mut i32) -> Handle;
            "" clCreateFromD3D11Texture3DKHR(context: Handle, flags: u64, resource: Handle, subresource: u32,
                status: *mut i32) -> Handle;
            "" clCreateFromDX9MediaSurfaceKHR(context: Handle, flags: u64, kind: u32, surface: VoidPointer, plane: u32,
                status: *mut i32) -> Handle;
            "" clEnqueueAcquireD3D11ObjectsKHR(queue: Handle, count: u32, objects: *const Handle,
                wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "" clEnqueueReleaseD3D11ObjectsKHR(queue: Handle, count: u32, objects: *const Handle,
                wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "" clGetDeviceIDsFromDX9MediaAdapterKHR(platform: Handle, count: u32, kinds: *const u32,
                adapters: VoidPointer, set: u32, room: u32, devices: *mut Handle, count_out: *mut u32) -> i32;
            "" clEnqueueAcquireDX9MediaSurfacesKHR(queue: Handle, count: u32, objects: *const Handle,
                wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "" clEnqueueReleaseDX9MediaSurfacesKHR(queue: Handle, count: u32, objects: *const Handle,
                wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.0" clCreateFromEGLImageKHR(context: Handle, display: Handle, egl_image: Handle, flags: u64,
                properties: *const u64, status: *mut i32) -> Handle;
            "1.0" clEnqueueAcquireEGLObjectsKHR(queue: Handle, count: u32, objects: *const Handle, wait_count: u32,
                wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.0" clEnqueueReleaseEGLObjectsKHR(queue: Handle, count: u32, objects: *const Handle, wait_count: u32,
                wait_list: *const Handle, event: *mut Handle) -> i32;
            "1.0" clCreateEventFromEGLSyncKHR(context: Handle, sync: Handle, display: Handle,
                status: *mut i32) -> Handle;
            "2.0" clCreateCommandQueueWithProperties(context: Handle, device: Handle, properties: *const u64,
                status: *mut i32) -> Handle;
            "2.0" clCreatePipe(context: Handle, flags: u64, packet_size: u32, packet_count: u32, properties: *const u64,
                status: *mut i32) -> Handle;
            "2.0" clGetPipeInfo(pipe: Handle, name: u32, room: usize, out: VoidPointer, size_out: *mut usize) -> i32;
            "2.0" clSVMAlloc(context: Handle, flags: u64, size: usize, alignment: u32) -> VoidPointer;
            "2.0" clSVMFree(context: Handle, address: VoidPointer) -> ();
            "2.0" clEnqueueSVMFree(queue: Handle, count: u32, addresses: *const VoidPointer, free: Callback,
                data: VoidPointer, wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "2.0" clEnqueueSVMMemcpy(queue: Handle, blocking: u32, target: VoidPointer, source: VoidPointer,
                size: usize, wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "2.0" clEnqueueSVMMemFill(queue: Handle, address: VoidPointer, pattern: VoidPointer, pattern_size: usize,
                size: usize, wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "2.0" clEnqueueSVMMap(queue: Handle, blocking: u32, flags: u64, address: VoidPointer, size: usize,
                wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "2.0" clEnqueueSVMUnmap(queue: Handle, address: VoidPointer, wait_count: u32, wait_list: *const Handle,
                event: *mut Handle) -> i32;
            "2.0" clCreateSamplerWithProperties(context: Handle, properties: *const u64, status: *mut i32) -> Handle;
            "2.0" clSetKernelArgSVMPointer(kernel: Handle, index: u32, address: VoidPointer) -> i32;
            "2.0" clSetKernelExecInfo(kernel: Handle, name: u32, size: usize, value: VoidPointer) -> i32;
            "2.0" clGetKernelSubGroupInfoKHR(kernel: Handle, device: Handle, name: u32, input_size: usize,
                input: VoidPointer, room: usize, out: VoidPointer, size_out: *mut usize) -> i32;
            "2.1" clCloneKernel(original: Handle, status: *mut i32) -> Handle;
            "2.1" clCreateProgramWithIL(context: Handle, il: VoidPointer, size: usize, status: *mut i32) -> Handle;
            "2.1" clEnqueueSVMMigrateMem(queue: Handle, count: u32, addresses: *const VoidPointer, sizes: *const usize,
                flags: u64, wait_count: u32, wait_list: *const Handle, event: *mut Handle) -> i32;
            "2.1" clGetDeviceAndHostTimer(device: Handle, device_time: *mut u64, host_time: *mut u64) -> i32;
            "2.1" clGetHostTimer(device: Handle, host_time: *mut u64) -> i32;
            "2.1" clGetKernelSubGroupInfo(kernel: Handle, device: Handle, name: u32, input_size: usize,
                input: VoidPointer, room: usize, out: VoidPointer, size_out: *mut usize) -> i32;
            "2.1" clSetDefaultDeviceCommandQueue(context: Handle, device: Handle, queue: Handle) -> i32;
            "2.2" clSetProgramReleaseCallback(program: Handle, notify: Callback, data: VoidPointer) -> i32;
            "2.2" clSetProgramSpecializationConstant(program: Handle, id: u32, size: usize, value: VoidPointer) -> i32;
            "3.0" clCreateBufferWithProperties(context: Handle, properties: *const u64, flags: u64, size: usize,
                host: VoidPointer, status: *mut i32) -> Handle;
            "3.0" clCreateImageWithProperties(context: Handle, properties: *const u64, flags: u64,
                format: *const ImageFormat, desc: *const ImageDesc, host: VoidPointer, status: *mut i32) -> Handle;
            "3.0" clSetContextDestructorCallback(context: Handle, notify: Callback, data: VoidPointer) -> i32;
            "3.1" clGetKernelSuggestedLocalWorkSize(queue: Handle, kernel: Handle, dimensions: u32,
                offset: *const usize, global: *const usize, local_out: *mut usize) -> i32;
        }
    };
}

pub(crate) use with_api;

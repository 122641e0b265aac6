/* A driver with the extensions that no runtime in CI has. It is preloaded behind the stand-in, offers each function by
 * name, and leaves the work to the real library. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { DEVICE_ADDRESS = 0x5001 };

static cl_int accept(void) { return CL_SUCCESS; }

static cl_mem import(cl_context context, cl_mem_flags flags, const void *properties, void *memory, size_t size, cl_int *status) {
    return REAL(clCreateBuffer)(context, flags | CL_MEM_USE_HOST_PTR, size, memory, status);
}

static void *allocate_arm(cl_context context, cl_mem_flags flags, size_t size, cl_uint alignment) {
    return REAL(clSVMAlloc)(context, flags, size, alignment);
}

static void *allocate_unified(cl_context context, const void *properties, cl_uint kind, size_t size, cl_int *status) {
    *status = CL_SUCCESS;
    return REAL(clSVMAlloc)(context, CL_MEM_READ_WRITE, size, 0);
}

static cl_int set_pointer(cl_kernel kernel, cl_uint index, void *pointer) {
    return REAL(clSetKernelArgSVMPointer)(kernel, index, pointer);
}

static cl_int dispatch_groups(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *groups, const size_t *local, cl_uint count, const cl_event *list, cl_event *event) {
    size_t global = *groups * *local;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, &global, local, count, list, event);
}

static const struct { const char *name; void *function; } OFFERED[] = {
    {"clImportMemoryARM", import}, {"clSVMAllocARM", allocate_arm}, {"clSetKernelArgSVMPointerARM", set_pointer},
    {"clSVMAllocWithPropertiesKHR", allocate_unified}, {"clEnqueueNDCountKernelINTEL", dispatch_groups},
    {"clEnqueueWriteHostPipeINTEL", accept}, {"clEnqueueScribbleVENDOR", accept}, {"clCommandScribbleVENDOR", accept},
};

/* It gives out the core functions too. */
void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    for (size_t i = 0; i < sizeof OFFERED / sizeof *OFFERED; i++)
        if (!strcmp(name, OFFERED[i].name)) return OFFERED[i].function;
    return REAL(clGetExtensionFunctionAddressForPlatform)(platform, name) ?: dlsym(RTLD_NEXT, name);
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value) { return CL_SUCCESS; }

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                    size_t size, void *host, cl_int *status) {
    return REAL(clCreateBuffer)(context, flags, size, host, status);
}

cl_int clGetMemObjectInfo(cl_mem mem, cl_mem_info name, size_t room, void *out, size_t *size_out) {
    if (name != DEVICE_ADDRESS) return REAL(clGetMemObjectInfo)(mem, name, room, out, size_out);
    *(cl_ulong *)out = 0xabc000000;
    return CL_SUCCESS;
}

/* A plane gets memory of its own. */
cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *desc,
                     void *host, cl_int *status) {
    cl_image_desc plane = *desc;
    plane.buffer = NULL;
    return REAL(clCreateImage)(context, flags, format, &plane, host, status);
}

/* Its device has memory that the host can only reach through calls. */
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *out, size_t *size_out) {
    cl_int status = REAL(clGetDeviceInfo)(device, name, room, out, size_out);
    if (out && name == CL_DEVICE_TYPE) *(cl_device_type *)out = CL_DEVICE_TYPE_GPU;
    if (out && name == CL_DEVICE_HOST_UNIFIED_MEMORY) *(cl_bool *)out = CL_FALSE;
    return status;
}

/* A loader layer that makes a driver fail on argument info, as NVIDIA's does when a kernel has no arguments: a build
 * that asks for it fails, and so does the link after such a compilation. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <string.h>

typedef void(CL_CALLBACK *callback)(cl_program, void *);

static cl_icd_dispatch ours, next;
static int compiled_with_info;

static int asks_for_info(const char *options) { return options && strstr(options, "-cl-kernel-arg-info"); }

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    callback notify, void *data) {
    if (asks_for_info(options)) return CL_BUILD_PROGRAM_FAILURE;
    return next.clBuildProgram(program, count, devices, options, notify, data);
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      cl_uint header_count, const cl_program *headers, const char **names, callback notify, void *data) {
    compiled_with_info = asks_for_info(options);
    return next.clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data);
}

static cl_program link(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                       cl_uint input_count, const cl_program *inputs, callback notify, void *data, cl_int *status) {
    if (compiled_with_info) {
        *status = CL_LINK_PROGRAM_FAILURE;
        return NULL;
    }
    return next.clLinkProgram(context, count, devices, options, input_count, inputs, notify, data, status);
}

static cl_int arg_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t room, void *out, size_t *size) {
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *out, size_t *size) {
    if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    if (out) *(cl_layer_api_version *)out = CL_LAYER_API_VERSION_100;
    if (size) *size = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *our_entries, const cl_icd_dispatch **table) {
    ours = next = *target;
    ours.clBuildProgram = build;
    ours.clCompileProgram = compile;
    ours.clLinkProgram = link;
    ours.clGetKernelArgInfo = arg_info;

    *our_entries = sizeof ours / sizeof(void *);
    *table = &ours;
    return CL_SUCCESS;
}

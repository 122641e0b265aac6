/* A loader layer under which every device claims groups of at most 256 work-items, and still runs larger ones. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <string.h>

static const cl_icd_dispatch *driver;
static cl_icd_dispatch ours;

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size) {
    cl_int status = driver->clGetDeviceInfo(device, name, room, value, size);
    if (status == CL_SUCCESS && value && name == CL_DEVICE_MAX_WORK_GROUP_SIZE) *(size_t *)value = 256;
    return status;
}

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && room < sizeof version)) return CL_INVALID_VALUE;
    if (value) memcpy(value, &version, sizeof version);
    if (size) *size = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count, const cl_icd_dispatch **own) {
    driver = target;
    ours.clGetDeviceInfo = device_info;
    *own_count = count < sizeof ours / sizeof(void *) ? count : sizeof ours / sizeof(void *);
    *own = &ours;
    return CL_SUCCESS;
}

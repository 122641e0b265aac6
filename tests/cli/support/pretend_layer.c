/* A loader layer for what this machine cannot show, chosen by $PRETEND. Each build adds a line to $SCENE/builds.
 *
 *   gpu      every device claims to be a GPU
 *   modest   every device claims groups of at most 256 work-items, and still runs larger ones
 *   refuse   the first two processes wait for each other, and then get no context
 *   hang     ... and their kernels never end
 *   slow     ... and their kernels never end, while those of later processes take a second
 *   kill     ... and are killed, as for want of memory
 *   meet     ... and go on as usual
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const cl_icd_dispatch *driver;
static cl_icd_dispatch ours;
static int is_in_a_crowd;

static int pretends(const char *what) { return !strcmp(getenv("PRETEND"), what); }

/* Appends one byte to a file of the scene, and returns the file, at the position after that byte. */
static int sign(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("SCENE"), name);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (write(file, "\n", 1) != 1) abort();
    return file;
}

static void meet(void) {
    int file = sign("arrivals");
    is_in_a_crowd = lseek(file, 0, SEEK_CUR) <= 2;
    while (lseek(file, 0, SEEK_END) < 2) usleep(1000);
    close(file);
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size) {
    cl_int status = driver->clGetDeviceInfo(device, name, room, value, size);
    if (status != CL_SUCCESS || !value) return status;
    if (name == CL_DEVICE_TYPE && pretends("gpu")) *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && pretends("modest")) *(size_t *)value = 256;
    return status;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *status) {
    if (!pretends("gpu") && !pretends("modest")) meet();
    if (is_in_a_crowd && pretends("refuse")) {
        *status = CL_DEVICE_NOT_AVAILABLE;
        return NULL;
    }
    return driver->clCreateContext(properties, count, devices, notify, data, status);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void (*notify)(cl_program, void *), void *data) {
    close(sign("builds"));
    return driver->clBuildProgram(program, count, devices, options, notify, data);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
    if (is_in_a_crowd && pretends("kill")) raise(SIGKILL);
    while (is_in_a_crowd && (pretends("hang") || pretends("slow"))) pause();
    if (pretends("slow")) sleep(1);
    return driver->clWaitForEvents(count, events);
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
    ours.clCreateContext = create_context;
    ours.clBuildProgram = build;
    ours.clWaitForEvents = wait_for_events;
    *own_count = count < sizeof ours / sizeof(void *) ? count : sizeof ours / sizeof(void *);
    *own = &ours;
    return CL_SUCCESS;
}

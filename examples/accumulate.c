/* Dispatches two multiply-and-accumulate kernels twice each, and prints the sums. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

static const char *source =
    "kernel void multiply_add(global const int *a, global const int *b, global int *sum) {\n"
    "    size_t i = get_global_id(0);\n"
    "    sum[i] += a[i] * b[i];\n"
    "}\n"
    "kernel void add_constants(int factor, global int *sum) {\n"
    "    sum[get_global_id(0)] += CONSTANT * factor;\n"
    "}\n";

static cl_context context;
static cl_command_queue queue;

static cl_mem buffer(cl_int first, cl_int second, cl_int third) {
    cl_int values[] = {first, second, third};
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
}

static cl_int dispatch(cl_kernel kernel) {
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){3}, NULL, 0, NULL, NULL);
}

static cl_int print(cl_mem sum) {
    cl_int values[3], status = clEnqueueReadBuffer(queue, sum, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    if (status == CL_SUCCESS) printf("%d %d %d\n", values[0], values[1], values[2]);
    return status;
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 1;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, "-DCONSTANT=2", NULL, NULL)) return 1;

    cl_kernel kernel = clCreateKernel(program, "multiply_add", NULL);
    cl_mem args[] = {buffer(2, 2, 2), buffer(1, 2, 3), buffer(0, 0, 0)};
    for (int i = 0; i < 3; i++) clSetKernelArg(kernel, i, sizeof(cl_mem), &args[i]);
    if (dispatch(kernel) || dispatch(kernel) || print(args[2])) return 1;

    kernel = clCreateKernel(program, "add_constants", NULL);
    cl_mem sum = buffer(0, 0, 0);
    clSetKernelArg(kernel, 1, sizeof sum, &sum);
    for (cl_int factor = 2; factor <= 3; factor++) {
        if (clSetKernelArg(kernel, 0, sizeof factor, &factor) || dispatch(kernel)) return 1;
    }
    return print(sum) != CL_SUCCESS;
}

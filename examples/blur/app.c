/* An ordinary OpenCL application: it blurs a picture of rings, and counts the bright pixels.
 * It reads its kernels from the folder `kernels` beside its source. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 128, HEIGHT = 96, PIXELS = WIDTH * HEIGHT };

static cl_int status;
#define CHECK(call) do { call; if (status) { fprintf(stderr, "line %d: OpenCL error %d\n", __LINE__, status); exit(1); } } while (0)

static cl_program build(cl_context context, cl_device_id device) {
    static char text[1 << 16];
    char path[4096], options[4096];
    const char *source = text, *slash = strrchr(__FILE__, '/');
    int folder = slash ? slash + 1 - __FILE__ : 0;
    snprintf(path, sizeof path, "%.*skernels/blur.cl", folder, __FILE__);
    snprintf(options, sizeof options, "-I %.*skernels", folder, __FILE__);
    FILE *file = fopen(path, "rb");
    if (!file || !fread(text, 1, sizeof text - 1, file)) perror(path), exit(1);
    fclose(file);
    cl_program program;
    CHECK(program = clCreateProgramWithSource(context, 1, &source, NULL, &status));
    CHECK(status = clBuildProgram(program, 1, &device, options, NULL, NULL));
    return program;
}

int main(void) {
    static float picture[PIXELS];
    static unsigned char bright[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        int x = i % WIDTH - 50, y = i / WIDTH - 40;
        picture[i] = (x * x + y * y) / 300 % 2 ? 0.1f : 0.4f + 0.006f * (i / WIDTH);
    }

    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    CHECK(status = clGetPlatformIDs(1, &platform, NULL));
    CHECK(status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    CHECK(context = clCreateContext(NULL, 1, &device, NULL, NULL, &status));
    CHECK(queue = clCreateCommandQueue(context, device, 0, &status));
    cl_program program = build(context, device);

    cl_mem src, dst, mask;
    CHECK(src = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof picture, picture, &status));
    CHECK(dst = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof picture, NULL, &status));
    CHECK(mask = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof bright, NULL, &status));

    cl_kernel blur, threshold;
    CHECK(blur = clCreateKernel(program, "blur", &status));
    clSetKernelArg(blur, 0, sizeof src, &src);
    clSetKernelArg(blur, 1, sizeof dst, &dst);
    clSetKernelArg(blur, 2, sizeof(cl_int), &(cl_int){WIDTH});
    clSetKernelArg(blur, 3, sizeof(cl_int), &(cl_int){HEIGHT});
    CHECK(status = clEnqueueNDRangeKernel(queue, blur, 2, NULL, (size_t[]){WIDTH, HEIGHT}, NULL, 0, NULL, NULL));

    CHECK(threshold = clCreateKernel(program, "threshold", &status));
    clSetKernelArg(threshold, 0, sizeof dst, &dst);
    clSetKernelArg(threshold, 1, sizeof mask, &mask);
    clSetKernelArg(threshold, 2, sizeof(cl_float), &(cl_float){0.35f});
    CHECK(status = clEnqueueNDRangeKernel(queue, threshold, 1, NULL, (size_t[]){PIXELS}, NULL, 0, NULL, NULL));

    CHECK(status = clEnqueueReadBuffer(queue, mask, CL_TRUE, 0, sizeof bright, bright, 0, NULL, NULL));
    int count = 0;
    for (int i = 0; i < PIXELS; i++) count += bright[i] != 0;
    printf("%d of %d pixels are bright\n", count, PIXELS);
    return 0;
}

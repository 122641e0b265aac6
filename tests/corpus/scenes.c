/* Applications for single tests. Unlike the cases of the other programs, not all of these can be replayed. */
#include "harness.h"

static void no_kernel(void) {}

static void crash(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    cl_kernel k = target(SRC(kernel void target(global const uint *in, global uint *out) {
        out[(ulong)in[0] << 16] = 1;
    }), NULL);
    bind_job(k);
    launch(k, 1);
    OK(clFinish(queue));
}

/* Dispatches 0 to 6: fill, scale, scale, scale (half the size), shift, scale, shift. A transfer follows each.
 * With DRIFT set, `shift` adds that much more. With EXTRA set, another kernel runs first. */
static void sequence(void) {
    char options[64];
    snprintf(options, sizeof options, "-DDRIFT=%s", getenv("DRIFT") ?: "0");
    cl_program program = build(source(SRC(
        kernel void extra(global float *data) { data[get_global_id(0)] = 9; }
        kernel void fill(global float *data) { data[get_global_id(0)] = get_global_id(0); }
        kernel void scale(global float *data) { data[get_global_id(0)] *= 2; }
        kernel void shift(global float *data) { data[get_global_id(0)] += 1 + DRIFT; })), options);
    cl_mem data = buffer(CL_MEM_READ_WRITE, BYTES, NULL);
    const char *names[] = {"extra", "fill", "scale", "scale", "scale", "shift", "scale", "shift"};
    for (size_t i = getenv("EXTRA") ? 0 : 1; i < COUNT(names); i++) {
        cl_kernel k = kernel(program, names[i]);
        ARG(k, 0, i ? data : buffer(CL_MEM_READ_WRITE, BYTES, NULL));
        launch(k, i == 4 ? N / 2 : N);
        printf("%g\n", *(float *)download(data, BYTES));
    }
}

/* Prints the answers that the layer could change. They must be the same with and without it. */
static void queries(void) {
    cl_program program = build(source(SCALE), "-DFACTOR=3");
    cl_kernel k = kernel(program, "target");
    cl_mem src = buffer(CL_MEM_HOST_NO_ACCESS, 2 * BYTES, NULL), dst = buffer(0, BYTES, NULL), part = sub_buffer(src, 0, BYTES);
    cl_mem picture = image(CL_MEM_READ_ONLY, (cl_image_format){CL_RGBA, CL_FLOAT},
                           (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4}, NULL);
    size_t global = N, size;
    cl_event event;
    ARG(k, 0, part);
    ARG(k, 1, dst);
    OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &global, NULL, 0, NULL, &event));
    OK(clFinish(queue));
    cl_mem objects[] = {src, dst, part, picture};
#define SHOW(call, ...) do { \
        char answer[256] = {0}; \
        size = 0; \
        printf("%s %d", #__VA_ARGS__, call(__VA_ARGS__, sizeof answer, answer, &size)); \
        EACH(at, size) printf(" %x", answer[at]); \
        puts(""); \
    } while (0)
    EACH(i, COUNT(objects)) SHOW(clGetMemObjectInfo, objects[i], CL_MEM_FLAGS);
    EACH(i, COUNT(objects)) SHOW(clGetMemObjectInfo, objects[i], CL_MEM_MAP_COUNT);
    SHOW(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS);
    SHOW(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    SHOW(clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT);
    SHOW(clGetKernelArgInfo, k, 0, CL_KERNEL_ARG_NAME);
    SHOW(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
    SHOW(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY);
    SHOW(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE);
    printf("%d\n", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof size, &size, NULL));
    clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, BYTES, NULL, &err);
    printf("%d\n", err);
    clCreateBuffer(context, 0, 0, NULL, &err);
    printf("%d\n", err);
}

/* A new buffer in memory that the allocator has used before, which the kernel leaves alone. */
static void recycled(void) {
    cl_kernel k = target(SRC(kernel void target(global uint *out) {}), NULL);
    cl_mem dirty[64];
    EACH(i, 64) download(dirty[i] = upload(noise(BYTES), BYTES), BYTES);
    EACH(i, 64) OK(clReleaseMemObject(dirty[i]));
    ARG(k, 0, buffer(CL_MEM_READ_WRITE, BYTES, NULL));
    launch(k, 1);
    OK(clFinish(queue));
}

static void pipe_argument(void) {
    REQUIRE(version() >= 20 && DEVICE_INFO(cl_uint, CL_DEVICE_MAX_PIPE_ARGS), "pipes");
    cl_kernel k = target(SRC(kernel void target(write_only pipe int out) { int one = 1; write_pipe(out, &one); }), "-cl-std=CL2.0");
    ARG(k, 0, NEW(clCreatePipe(context, 0, sizeof(int), N, NULL, &err)));
    launch(k, 1);
    OK(clFinish(queue));
}

static void system_pointer(void) {
    REQUIRE(version() >= 20 && DEVICE_INFO(cl_bitfield, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, "system SVM");
    cl_kernel k = target(SCALE, "-DFACTOR=3");
    EACH(i, 2) OK(clSetKernelArgSVMPointer(k, i, noise(BYTES)));
    launch(k, N);
    OK(clFinish(queue));
}

static void device_enqueue(void) {
    REQUIRE(version() >= 20 && DEVICE_INFO(cl_uint, CL_DEVICE_MAX_ON_DEVICE_QUEUES), "device-side enqueue");
    cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
    NEW(clCreateCommandQueueWithProperties(context, device, list, &err));
    cl_kernel k = target(SRC(kernel void target(global uint *in, global uint *out) {
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ out[0] = in[0]; });
    }), "-cl-std=CL2.0");
    bind_job(k);
    launch(k, 1);
    OK(clFinish(queue));
}

static const struct test_case cases[] = {
    CASE(no_kernel), CASE(crash), CASE(sequence), CASE(queries), CASE(recycled),
    CASE(pipe_argument), CASE(system_pointer), CASE(device_enqueue),
};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

/* Kernels that are launched many times, or in groups that the device's limits decide. */
#include "harness.h"

#define ADD SRC(kernel void target(global uint *x, uint step, uint amount) { x[get_global_id(0)] += amount; })

static cl_kernel adder(void) {
    cl_kernel k = target(ADD, "");
    ARG(k, 0, upload(noise(BYTES), BYTES));
    return k;
}

static void add(cl_kernel k, cl_uint step, cl_uint amount) {
    ARG(k, 1, step);
    ARG(k, 2, amount);
    launch(k, N);
}

static void two_values(void) {
    cl_kernel k = adder();
    EACH(i, 6) add(k, 0, 1 + i / 2 % 2);
    OK(clFinish(queue));
}

/* Buffers take turns all along, and the value changes only at the very end. */
static void late_value(void) {
    cl_kernel k = adder();
    cl_mem buffers[] = {upload(noise(BYTES), BYTES), upload(noise(BYTES), BYTES)};
    EACH(i, 2001) {
        ARG(k, 0, buffers[i % 2]);
        add(k, 0, i < 2000 ? 1 : 2);
    }
    OK(clFinish(queue));
}

static void counter_then_value(void) {
    cl_kernel k = adder();
    EACH(i, 60) add(k, i, i < 50 ? 1 : 2);
    OK(clFinish(queue));
}

/* The first two launches find nothing to copy. */
static void idle_at_first(void) {
    cl_kernel k = target(SRC(kernel void target(global uint *x) { x[1] = x[0]; }), "");
    cl_mem x = upload((cl_uint[]){0, 0}, 8);
    ARG(k, 0, x);
    EACH(i, 6) {
        if (i == 2) OK(clEnqueueWriteBuffer(queue, x, CL_TRUE, 0, 4, &(cl_uint){7}, 0, NULL, NULL));
        launch(k, 1);
    }
    OK(clFinish(queue));
}

static void always_idle(void) {
    cl_kernel k = adder();
    EACH(i, 40) add(k, i, 0);
    OK(clFinish(queue));
}

/* Only what no kernel can see differs: the buffer, the padding of a struct, and the fourth lane of a 3-vector. */
static void chance_differences(void) {
    cl_kernel k = target(SRC(typedef struct { char a; int b; } pair;
        kernel void target(global uint *x, pair p, int3 v) { x[get_global_id(0)] += p.a + p.b + v.z; }), "");
    EACH(i, 4) {
        ARG(k, 0, upload(noise(BYTES), BYTES));
        ARG(k, 1, ((cl_uchar8){{1, i, i, i, 2}}));
        ARG(k, 2, ((cl_int4){{1, 2, 3, i}}));
        launch(k, N);
    }
    OK(clFinish(queue));
}

static void two_samplers(void) {
    cl_kernel k = target(SRC(kernel void target(read_only image2d_t in, sampler_t s, global float *x) {
        x[0] += 1 + read_imagef(in, s, (float2)(1.2f, 1.2f)).x; }), "");
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    ARG(k, 0, image(CL_MEM_COPY_HOST_PTR, (cl_image_format){CL_RGBA, CL_UNORM_INT8}, desc, noise(64)));
    ARG(k, 2, upload(&(float){0}, 4));
    EACH(i, 4) {
        ARG(k, 1, NEW(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, i < 3 ? CL_FILTER_NEAREST : CL_FILTER_LINEAR, &err)));
        launch(k, 1);
    }
    OK(clFinish(queue));
}

/* `other`, and three times `target`. $EXTRA puts a kernel in front, $OPTIONS changes the program, $RUNS the three,
 * and $CRASH makes `target` crash. */
static void evolving(void) {
    cl_program program = build(source(ADD SRC(kernel void other(global uint *x) { x[0]++; }
        kernel void extra(global uint *x) { x[1]++; })), getenv("OPTIONS"));
    cl_mem x = upload(noise(BYTES), BYTES);
    EACH(i, 2) {
        if (i == 0 && !getenv("EXTRA")) continue;
        cl_kernel k = kernel(program, i == 0 ? "extra" : "other");
        ARG(k, 0, x);
        launch(k, 1);
    }

    cl_kernel k = kernel(program, "target");
    ARG(k, 0, getenv("CRASH") ? NULL : x);
    EACH(i, atoi(getenv("RUNS") ?: "3")) add(k, 0, 1);
    OK(clFinish(queue));
}

static void launch_in_groups_of(cl_kernel k, size_t local) {
    ARG(k, 1, 0u);
    ARG(k, 2, 1u);
    OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &(size_t){N}, &local, 0, NULL, NULL));
    OK(clFinish(queue));
}

/* Prints the largest group that any query allows or suggests, and launches such groups. */
static void largest_groups(void) {
    cl_kernel k = adder();
    size_t sizes[8] = {DEVICE_INFO(size_t, CL_DEVICE_MAX_WORK_GROUP_SIZE)}, largest = 0;
    OK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, 3 * sizeof *sizes, &sizes[1], NULL));
    OK(clGetKernelWorkGroupInfo(k, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof *sizes, &sizes[4], NULL));
    OK(clGetKernelWorkGroupInfo(k, NULL, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof *sizes, &sizes[5], NULL));
    if (device_says(CL_DEVICE_EXTENSIONS, "cl_khr_suggested_local_work_size")) {
        ARG(k, 1, 0u);
        ARG(k, 2, 1u);
        OK(EXT(clGetKernelSuggestedLocalWorkSizeKHR)(queue, k, 1, NULL, &(size_t){1 << 20}, &sizes[6]));
    }
    if (device_says(CL_DEVICE_EXTENSIONS, "cl_intel_subgroups"))
        OK(clGetKernelSubGroupInfo(k, device, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof *sizes, &(size_t){16},
                                   sizeof *sizes, &sizes[7], NULL));

    EACH(i, COUNT(sizes)) if (sizes[i] > largest) largest = sizes[i];
    printf("%zu\n", largest);
    launch_in_groups_of(k, largest < N ? largest : N);
}

static void fixed_groups(void) { launch_in_groups_of(adder(), 128); }

int main(int argc, char **argv) {
    const struct test_case cases[] = {
        CASE(two_values), CASE(late_value), CASE(counter_then_value), CASE(idle_at_first), CASE(always_idle),
        CASE(chance_differences), CASE(two_samplers), CASE(evolving), CASE(largest_groups), CASE(fixed_groups),
    };
    return run_cases(argc, argv, cases, COUNT(cases));
}

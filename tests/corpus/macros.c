/* Programs whose declarations hang on macros of the device's compiler. Not all of these can be replayed. */
#include "harness.h"

/* PoCL keeps argument info for a build without any option. */
#define NO_ARG_INFO "-DUNUSED"

/* Writes the double that VALUE gives. */
static void type_by_vendor_macro(void) {
    require_extension("cl_khr_fp64");
    cl_kernel k = target("#if __clang_major__ > 3\n#define real double\n#else\n#define real float\n#endif\n"
                         SRC(kernel void target(global real *out, real value) { *out = value; }), NO_ARG_INFO);
    ARG(k, 0, upload(&(double){0}, sizeof(double)));
    ARG(k, 1, atof(getenv("VALUE") ?: "1"));
    launch(k, 1);
    OK(clFinish(queue));
}

static void sample(const char *text) {
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1};
    float pixels[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    cl_mem picture = image(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, (cl_image_format){CL_RGBA, CL_FLOAT}, desc, pixels);
    cl_mem out = upload(&(float){0}, sizeof(float));

    cl_kernel k = target(text, NO_ARG_INFO);
    ARG(k, 0, out);
    ARG(k, 1, picture);
    ARG(k, 2, NEW(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, &err)));
    launch(k, 1);
    expect_buffer(out, &pixels[4], sizeof(float));
}

#define SAMPLING(type) SRC(kernel void target(global float *out, read_only image2d_t in, type s) { \
    *out = read_imagef(in, s, (int2)(7, 0)).x; })

static void sampler_behind_macro(void) {
    sample("#ifndef __clang__\n" SRC(kernel void target(global float *out, global float *in, long width) {})
           "#else\n" SAMPLING(sampler_t) "#endif\n");
}

static void sampler_behind_typedef(void) { sample("typedef sampler_t sampling;\n" SAMPLING(sampling)); }

static void variable_behind_macro(void) {
    REQUIRE(version() >= 30 && DEVICE_INFO(size_t, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE), "program-scope variables");
    cl_program program = build(source("#ifdef __opencl_c_program_scope_global_variables\n" SRC(
        global int state;
        kernel void set(int value) { state = value; }
        kernel void target(global int *out) { *out = ++state; }) "#endif\n"), "-cl-std=CL3.0");
    cl_kernel set = kernel(program, "set"), k = kernel(program, "target");
    cl_mem out = upload(&(int){0}, sizeof(int));
    ARG(set, 0, 41);
    ARG(k, 0, out);
    launch(set, 1);
    launch(k, 1);
    expect_buffer(out, &(int){42}, sizeof(int));
}

/* Has a variable and launches a kernel from the device, but only from OpenCL C 2.0 on. */
static void run_by_version(const char *options) {
    REQUIRE(version() >= 20 && DEVICE_INFO(cl_uint, CL_DEVICE_MAX_ON_DEVICE_QUEUES), "device-side enqueue");
    cl_queue_properties on_device = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    NEW(clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, on_device, 0}, &err));

    cl_kernel k = target("#if __OPENCL_C_VERSION__ >= 200 && defined(__opencl_c_device_enqueue)\n" SRC(
        global int launches;
        kernel void target(global int *out) {
            launches++;
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ *out = 1; });
        }) "#else\n" SRC(kernel void target(global int *out) { *out = 1; }) "#endif\n", options);
    ARG(k, 0, upload(&(int){0}, sizeof(int)));
    launch(k, 1);
    OK(clFinish(queue));
}

static void enqueue_compiled_in(void) { run_by_version("-cl-std=CL3.0"); }
static void enqueue_compiled_out(void) { run_by_version(NULL); }

static const struct test_case cases[] = {
    CASE(type_by_vendor_macro), CASE(sampler_behind_macro), CASE(sampler_behind_typedef),
    CASE(variable_behind_macro), CASE(enqueue_compiled_in), CASE(enqueue_compiled_out),
};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

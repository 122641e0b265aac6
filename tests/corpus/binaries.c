/* Programs that reach their kernels through device binaries. Each has a source or SPIR-V that a capture should hold. */
#include "harness.h"

struct binary { size_t size; const unsigned char *bytes; };

/* Reads the binary of a program with one device, and releases the program. */
static struct binary take_binary(cl_program program) {
    struct binary binary;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary.size, &binary.size, NULL));
    REQUIRE(binary.size, "this kind of binary");
    binary.bytes = malloc(binary.size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.bytes, &binary.bytes, NULL));
    OK(clReleaseProgram(program));
    return binary;
}

static cl_program load(struct binary binary) {
    return NEW(clCreateProgramWithBinary(context, 1, &device, &binary.size, &binary.bytes, NULL, &err));
}

static cl_program reload(cl_program program) { return load(take_binary(program)); }
static void run(cl_program program, cl_uint factor) { run_job(kernel(program, "target"), factor); }

static cl_program compile(const char *text, const char *options) {
    cl_program program = source(text);
    OK(clCompileProgram(program, 1, &device, options, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_program link_with(const char *options, cl_uint count, const cl_program *inputs) {
    return NEW(clLinkProgram(context, 1, &device, options, count, inputs, NULL, NULL, &err));
}

/* Each of two binaries has its own options, and those of its second build do nothing. */
static void two_variants(void) {
    struct binary first = take_binary(build(source(SCALE), "-DFACTOR=3"));
    struct binary second = take_binary(build(source(SCALE), "-DFACTOR=5"));
    run(build(load(first), "-DFACTOR=99"), 3);
    run(build(load(second), NULL), 5);
}

static void another_context(void) {
    struct binary binary = take_binary(build(source(SCALE), "-DFACTOR=7"));
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
    open_device();
    run(build(load(binary), NULL), 7);
}

/* The binary is that of the first build, and the program has been built again since. */
static void rebuilt_since(void) {
    cl_program program = build(source(SCALE), "-DFACTOR=9");
    OK(clRetainProgram(program));
    struct binary binary = take_binary(program);
    build(program, "-DFACTOR=11");
    run(build(load(binary), NULL), 9);
    run(build(reload(program), NULL), 11);
}

static void binary_of_a_binary(void) {
    cl_program loaded = build(reload(build(source(SCALE), "-DFACTOR=13")), NULL);
    run(build(reload(loaded), NULL), 13);
}

#define CALLER "uint factor(void);\n#define FACTOR factor()\n" SCALE
#define CALLEE "uint factor(void) { return VALUE; }\n"

static void linked_executable(void) {
    cl_program units[] = {compile(CALLER, NULL), compile(CALLEE, "-DVALUE=15")};
    run(build(reload(link_with(NULL, 2, units)), NULL), 15);
}

static void compiled_objects(void) {
    cl_program units[] = {reload(compile(CALLER, NULL)), reload(compile(CALLEE, "-DVALUE=17"))};
    run(link_with(NULL, 2, units), 17);
}

static void loaded_library(void) {
    cl_program callee = compile(CALLEE, "-DVALUE=19");
    cl_program units[] = {compile(CALLER, NULL), reload(link_with("-create-library", 1, &callee))};
    run(link_with(NULL, 2, units), 19);
}

/* A library goes into no link, and is built into an executable by itself. */
static void built_library(void) {
    cl_program unit = compile(SCALE, "-DFACTOR=21");
    cl_program library = reload(link_with("-create-library", 1, &unit));
    REQUIRE(clBuildProgram(library, 1, &device, NULL, NULL, NULL) == CL_SUCCESS, "building a library");
    cl_kernel k = clCreateKernel(library, "target", &err);
    REQUIRE(k, "kernels of a built library");
    run_job(k, 21);
}

static void specialized_spirv(void) {
    cl_uint factors[] = {23, 25};
    struct binary binaries[2];
    EACH(i, 2) {
        cl_program program = spirv("spec_constant.spv");
        OK(clSetProgramSpecializationConstant(program, 7, sizeof *factors, &factors[i]));
        binaries[i] = take_binary(build(program, NULL));
    }
    EACH(i, 2) run(build(load(binaries[i]), NULL), factors[i]);
}

/* One program has a binary for each of two devices. */
static void two_devices(void) {
    cl_device_id devices[2];
    cl_uint count;
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count));
    REQUIRE(count >= 2, "two devices");
    context = NEW(clCreateContext(NULL, 2, devices, NULL, NULL, &err));
    cl_program built = source(SCALE);
    OK(clBuildProgram(built, 0, NULL, "-DFACTOR=27", NULL, NULL));

    size_t sizes[2];
    OK(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    const unsigned char *bytes[2] = {malloc(sizes[0]), malloc(sizes[1])};
    OK(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof bytes, bytes, NULL));

    cl_program loaded = NEW(clCreateProgramWithBinary(context, 2, devices, sizes, bytes, NULL, &err));
    OK(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    EACH(i, 2) {
        device = devices[i];
        queue = new_queue(0);
        run(loaded, 27);
    }
}

static const struct test_case cases[] = {
    CASE(two_variants), CASE(another_context), CASE(rebuilt_since), CASE(binary_of_a_binary), CASE(linked_executable),
    CASE(compiled_objects), CASE(loaded_library), CASE(built_library), CASE(specialized_spirv), CASE(two_devices),
};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

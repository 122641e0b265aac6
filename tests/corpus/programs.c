/* More ways to make a program. As in cases.c, the dispatch under test is the kernel `target`. */
#include "harness.h"

static void put(const char *dir, const char *name, const char *text) { write_file(dir, name, text, strlen(text)); }

/* Works in a fresh folder with these subfolders. */
static char *enter_temp_dir(const char *first, const char *second) {
    char *dir = temp_dir();
    CHECK(chdir(dir) == 0 && mkdir(first, 0700) == 0 && mkdir(second, 0700) == 0);
    return dir;
}

/* Removes the headers, and then runs. */
static void run_without(const char *dir, cl_kernel k, cl_uint factor) {
    char *command;
    CHECK(chdir("/") == 0 && asprintf(&command, REMOVE_FOLDER, dir) > 0 && system(command) == 0);
    run_job(k, factor);
}

/* A relative -I, a header that climbs out of it, and `#pragma once` on a header that is reached two ways. */
static void include_relative(void) {
    char *dir = enter_temp_dir("src", "common");
    put("src", "a.h", "#include \"../common/b.h\"\n#define FACTOR (base + 2)\n");
    put("common", "b.h", "#pragma once\nconstant uint base = 3;\n");
    run_without(dir, target("#include <a.h>\n#include <b.h>\n" SCALE, "-I src -Icommon"), 5);
}

/* A folder with a blank and an accent in its name. */
static void include_quoted(void) {
    char *dir = enter_temp_dir("my caf\xc3\xa9", "other");
    put("my caf\xc3\xa9", "a.h", "#define FACTOR 7\n");
    cl_program program = source("#include \"a.h\"\n" SCALE);
    REQUIRE(clBuildProgram(program, 1, &device, "-I \"my caf\xc3\xa9\"", NULL, NULL) == CL_SUCCESS, "quoted include paths");
    run_without(dir, kernel(program, "target"), 7);
}

/* An absolute path that macros put together, and a choice that only the device's compiler can make. */
static void include_computed(void) {
    char *dir = enter_temp_dir("one", "two"), *options;
    put("one", "pick.h", "#include \"near.h\"\n");
    put("one", "near.h", "#define FACTOR 9\n");
    put("two", "pick.h", "#define FACTOR 1\n");
    CHECK(asprintf(&options, "-D ROOT=%s", dir) > 0);
    run_without(dir, target("#define S(x) #x\n#define XS(x) S(x)\n"
                            "#if __OPENCL_VERSION__ >= 100\n#define WHICH one\n#else\n#define WHICH two\n#endif\n"
                            "#include XS(ROOT/WHICH/pick.h)\n" SCALE, options), 9);
}

/* The working folder and -I both have the header. Whichever the driver takes, the replay must take too. */
static void include_shadowed(void) {
    char *dir = enter_temp_dir("src", "other"), *command;
    put(".", "a.h", "#define FACTOR 11\n");
    put("src", "a.h", "#define FACTOR 13\n");
    cl_kernel k = target("#include \"a.h\"\n" SCALE, "-I src");
    CHECK(chdir("/") == 0 && asprintf(&command, REMOVE_FOLDER, dir) > 0 && system(command) == 0);
    struct job job = bind_job(k);
    launch(k, N);
    verified(download(job.dst, BYTES), BYTES);
}

/* A program is built again with other options and a changed header. */
static void rebuild(void) {
    not_on_oclgrind("a second build");
    char *dir = enter_temp_dir("src", "other");
    put("src", "a.h", "#define FACTOR (EXTRA + 1)\n");
    cl_program program = build(source("#include \"a.h\"\n" SCALE), "-I src -DEXTRA=1");
    OK(clReleaseKernel(kernel(program, "target")));
    put("src", "a.h", "#define FACTOR (EXTRA + 10)\n");
    cl_kernel k = kernel(build(program, "-I src -DEXTRA=5"), "target");
    CHECK(clBuildProgram(program, 1, &device, "-I src -DEXTRA=6", NULL, NULL) != CL_SUCCESS);
    run_without(dir, k, 15);
}

static cl_program compiled(const char *text) {
    cl_program unit = source(text);
    OK(clCompileProgram(unit, 1, &device, NULL, 0, NULL, NULL, NULL, NULL));
    return unit;
}

/* Two units make a library, and all the inputs are released before the dispatch. */
static void library(void) {
    cl_program parts[] = {compiled("uint base(void) { return 10; }"), compiled("uint base(void); uint factor(void) { return base() + 7; }")};
    cl_program units[] = {compiled("uint factor(void);\n#define FACTOR factor()\n" SCALE),
                          NEW(clLinkProgram(context, 1, &device, "-create-library", 2, parts, NULL, NULL, &err))};
    cl_program program = NEW(clLinkProgram(context, 1, &device, NULL, 2, units, NULL, NULL, &err));
    EACH(i, 2) { OK(clReleaseProgram(parts[i])); OK(clReleaseProgram(units[i])); }
    run_job(kernel(program, "target"), 17);
}

static void CL_CALLBACK announce(cl_program program, void *place) { __atomic_store_n((cl_program *)place, program, __ATOMIC_SEQ_CST); }

/* The program is known only from the link's callback. */
static void link_callback(void) {
    cl_program unit = compiled("#define FACTOR 19\n" SCALE), program = NULL;
    NEW(clLinkProgram(context, 1, &device, NULL, 1, &unit, announce, &program, &err));
    while (!__atomic_load_n(&program, __ATOMIC_SEQ_CST)) usleep(1000);
    run_job(kernel(program, "target"), 19);
}

/* The application has released the program, and gets it back from a kernel. */
static void program_from_kernel(void) {
    cl_program program = build(source(SCALE), "-DFACTOR=21");
    cl_kernel first = kernel(program, "target");
    OK(clReleaseProgram(program));
    OK(clGetKernelInfo(first, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    cl_kernel second = clCreateKernel(program, "target", &err);
    REQUIRE(err == CL_SUCCESS, "a program that its kernels keep alive");
    run_job(second, 21);
}

/* A binary need not say what its parameters are, and three of these look alike. */
static void binary_ambiguous(void) {
    cl_program first = build(source(SRC(
        kernel void target(global const uint *in, global uint *out, global uint *none, local uint *pair, ulong number) {
            uint i = get_global_id(0);
            pair[i % 2] = in[i];
            out[i] = pair[i % 2] * (none ? 1 : (uint)number) + i;
        })), "-w");
    size_t global = N, group = 2;
    cl_kernel k = kernel(build(binary_without_source(first), "-w"), "target");
    struct job job = bind_job(k);
    EACH(i, 2) OK(clSetKernelArg(k, 2 + i, 8, NULL));
    ARG(k, 4, (cl_ulong)(uintptr_t)job.src);
    OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &global, &group, 0, NULL, NULL));
    expect_job(job, (uintptr_t)job.src);
}

/* The kernel changes a variable that it reads, so each dispatch depends on all the earlier ones. */
static void variable_accumulates(void) {
    REQUIRE(version() >= 20 && DEVICE_INFO(size_t, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE), "program-scope variables");
    cl_kernel k = target(SRC(
        global uint calls[1024];
        kernel void target(global const uint *in, global uint *out) {
            uint i = get_global_id(0);
            out[i] = in[i] * ++calls[i] + i;
        }), modern_c());
    EACH(i, 3) run_job(k, i + 1);
}

/* A padded struct, from SPIR-V with no argument info. */
static void spirv_structs(void) {
    cl_kernel k = kernel(build(spirv("structs.spv"), NULL), "target");
    struct { cl_uchar tag; cl_float3 at; } *items = calloc(N, sizeof *items);
    cl_mem data = upload(items, N * sizeof *items);
    ARG(k, 0, data);
    ARG(k, 1, 0.5f);
    launch(k, N);
    EACH(i, N) items[i].at.y = i * 0.5f;
    expect_buffer(data, items, N * sizeof *items);
}

static const struct test_case cases[] = {
    CASE(include_relative), CASE(include_quoted), CASE(include_computed), CASE(include_shadowed), CASE(rebuild),
    CASE(library), CASE(link_callback), CASE(program_from_kernel), CASE(binary_ambiguous),
    CASE(variable_accumulates), CASE(spirv_structs),
};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

/* An application with a kernel cache in its working folder. It builds k.cl into k.bin, and runs only k.bin. */
#include "harness.h"

static char *read_file(const char *name, size_t *size) {
    struct stat status;
    FILE *file = fopen(name, "rb");
    CHECK(file && fstat(fileno(file), &status) == 0);
    *size = status.st_size;
    char *bytes = calloc(*size + 1, 1);
    CHECK(fread(bytes, 1, *size, file) == *size && fclose(file) == 0);
    return bytes;
}

/* Fills the cache, and runs nothing. */
static void fill(void) {
    size_t size;
    cl_program program = build(source(read_file("k.cl", &size)), "-I include");
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    write_file(".", "k.bin", binary, size);
}

/* Runs the cached kernel, which must be the stock workload with a factor of 3. */
static void use(void) {
    size_t size;
    const unsigned char *binary = (unsigned char *)read_file("k.bin", &size);
    cl_program program = NEW(clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &err));
    run_job(kernel(build(program, NULL), "target"), 3);
}

static void fill_and_use(void) {
    fill();
    use();
}

/* Between two builds, other.cl takes the place of k.cl. The first binary is left in first.bin. */
static void fill_twice_and_use(void) {
    fill();
    CHECK(rename("k.bin", "first.bin") == 0 && rename("other.cl", "k.cl") == 0);
    fill_and_use();
}

static const struct test_case cases[] = {CASE(fill), CASE(use), CASE(fill_and_use), CASE(fill_twice_and_use)};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

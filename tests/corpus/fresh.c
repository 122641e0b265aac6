/* fresh FILE ITEMS BUFFER...
 *
 * Runs the kernel `k` of FILE over ITEMS work-items. Each BUFFER is an argument of 1,024 words: `f` for one that is
 * never written, `z` for zeros that the application writes, and `r` for 0, 1, 2 and so on. The variable OPTIONS
 * holds the build options. Several files with commas between them, sources or SPIR-V, are linked.
 */
#include "harness.h"

static cl_mem argument(char kind) {
    if (kind == 'f') return buffer(CL_MEM_READ_WRITE, BYTES, NULL);

    cl_uint words[N] = {0};
    if (kind == 'r') EACH(i, N) words[i] = i;
    return upload(words, BYTES);
}

static cl_program load(const char *name) {
    char *text = calloc(1, 1 << 16);
    FILE *file = fopen(name, "rb");
    CHECK(file);
    size_t size = fread(text, 1, (1 << 16) - 1, file);
    return strstr(name, ".spv") ? NEW(clCreateProgramWithIL(context, text, size, &err)) : source(text);
}

static cl_program link_all(char *names) {
    cl_program units[8];
    cl_uint count = 0;
    for (char *name = strtok(names, ","); name && count < COUNT(units); name = strtok(NULL, ",")) {
        units[count] = load(name);
        OK(clCompileProgram(units[count++], 1, &device, getenv("OPTIONS"), 0, NULL, NULL, NULL, NULL));
    }
    return NEW(clLinkProgram(context, 1, &device, NULL, count, units, NULL, NULL, &err));
}

int main(int argc, char **argv) {
    if (argc < 3) QUIT(USAGE, "usage: fresh FILE ITEMS BUFFER...");

    open_device();
    cl_program program = strchr(argv[1], ',') ? link_all(argv[1]) : build(load(argv[1]), getenv("OPTIONS"));
    cl_kernel k = kernel(program, "k");
    for (int index = 3; index < argc; index++) ARG(k, index - 3, argument(argv[index][0]));
    launch(k, atoi(argv[2]));
    OK(clFinish(queue));
    return RIGHT;
}

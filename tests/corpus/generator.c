/* An application that makes its programs at run time, as the file `plan` says. Each line is one launch:
 *
 *   FILE[+FILE...] KERNEL GLOBAL[/LOCAL[+OFFSET]] ARG[,ARG...] [BUILD OPTIONS]
 *
 * An argument is a uint, `[N]` for a new buffer of the floats 1 to N, or `<N>` for N floats of local memory.
 * With $RELOAD, each program is loaded from its binary.
 */
#include "harness.h"

static cl_program joined(char *files) {
    char *text = NULL;
    size_t size;
    FILE *whole = open_memstream(&text, &size);
    for (char *name; (name = strsep(&files, "+"));) {
        FILE *piece = fopen(name, "rb");
        CHECK(piece);
        for (int byte; (byte = fgetc(piece)) != EOF;) fputc(byte, whole);
        fclose(piece);
    }
    fclose(whole);
    return source(text);
}

static cl_program reloaded(cl_program built) {
    size_t size;
    OK(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    return build(NEW(clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &err)), NULL);
}

static void set_argument(cl_kernel k, cl_uint index, const char *text) {
    if (*text == '[') {
        size_t count = atoi(text + 1);
        float *values = malloc(count * sizeof *values);
        EACH(i, count) values[i] = i + 1;
        ARG(k, index, upload(values, count * sizeof *values));
    } else if (*text == '<') {
        OK(clSetKernelArg(k, index, atoi(text + 1) * sizeof(float), NULL));
    } else {
        ARG(k, index, (cl_uint)atoi(text));
    }
}

static void follow(char *line) {
    char *files = strsep(&line, " ");
    char *name = strsep(&line, " ");
    char *sizes = strsep(&line, " ");
    char *args = strsep(&line, " ");

    cl_program program = build(joined(files), line);
    cl_kernel k = kernel(getenv("RELOAD") ? reloaded(program) : program, name);
    cl_uint index = 0;
    for (char *arg; (arg = strsep(&args, ","));) set_argument(k, index++, arg);

    size_t global, local, offset = 0;
    int has_local = sscanf(sizes, "%zu/%zu+%zu", &global, &local, &offset) >= 2;
    OK(clEnqueueNDRangeKernel(queue, k, 1, offset ? &offset : NULL, &global, has_local ? &local : NULL, 0, NULL, NULL));
    OK(clFinish(queue));
}

int main(void) {
    open_device();
    FILE *plan = fopen("plan", "r");
    CHECK(plan);
    for (char line[1024]; fgets(line, sizeof line, plan);) follow(strtok(line, "\n"));
    puts("all launched");
    return RIGHT;
}

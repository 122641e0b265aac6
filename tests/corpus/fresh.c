/* fresh FILE ITEMS BUFFER...
 *
 * Runs the kernel `k` of FILE over ITEMS work-items. Each BUFFER is an argument of 1,024 words: `f` for one that is
 * never written, `z` for zeros that the application writes, and `r` for 0, 1, 2 and so on. The variable OPTIONS
 * holds the build options.
 */
#include "harness.h"

static cl_mem argument(char kind) {
    if (kind == 'f') return buffer(CL_MEM_READ_WRITE, BYTES, NULL);

    cl_uint words[N] = {0};
    if (kind == 'r') EACH(i, N) words[i] = i;
    return upload(words, BYTES);
}

int main(int argc, char **argv) {
    if (argc < 3) QUIT(USAGE, "usage: fresh FILE ITEMS BUFFER...");
    static char text[1 << 16];
    FILE *file = fopen(argv[1], "rb");
    CHECK(file && fread(text, 1, sizeof text - 1, file) > 0);

    open_device();
    cl_kernel k = kernel(build(source(text), getenv("OPTIONS")), "k");
    for (int index = 3; index < argc; index++) ARG(k, index - 3, argument(argv[index][0]));
    launch(k, atoi(argv[2]));
    OK(clFinish(queue));
    return RIGHT;
}

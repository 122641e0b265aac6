/* Builds k.cl with the options in $OPTIONS, runs its kernel on four ints, and prints them.
 * `linked` offers each file of the folder embedded/ as an embedded header. */
#include "harness.h"
#include <glob.h>

static cl_program source_in(const char *path) {
    char *text = NULL;
    size_t room = 0;
    FILE *file = fopen(path, "r");
    CHECK(file && getdelim(&text, &room, 0, file) > 0);
    fclose(file);
    return source(text);
}

static void print_results(cl_program program) {
    cl_int results[] = {-1, -1, -1, -1};
    cl_mem out = upload(results, sizeof results);
    cl_kernel k = kernel(program, "target");
    ARG(k, 0, out);
    launch(k, 1);

    cl_int *got = download(out, sizeof results);
    printf("results: %d %d %d %d\n", got[0], got[1], got[2], got[3]);
}

static void built(void) { print_results(build(source_in("k.cl"), getenv("OPTIONS"))); }

static void linked(void) {
    glob_t files = {0};
    cl_program headers[8];
    const char *names[8];
    glob("embedded/*", 0, NULL, &files);
    size_t count = files.gl_pathc;
    CHECK(count <= COUNT(headers));
    EACH(i, count) {
        headers[i] = source_in(files.gl_pathv[i]);
        names[i] = strchr(files.gl_pathv[i], '/') + 1;
    }

    cl_program unit = source_in("k.cl");
    OK(clCompileProgram(unit, 1, &device, getenv("OPTIONS"), count, count ? headers : NULL, count ? names : NULL, NULL, NULL));
    print_results(NEW(clLinkProgram(context, 1, &device, "", 1, &unit, NULL, NULL, &err)));
}

int main(int argc, char **argv) {
    static const struct test_case cases[] = {CASE(built), CASE(linked)};
    return run_cases(argc, argv, cases, COUNT(cases));
}

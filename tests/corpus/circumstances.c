/* Applications that make it hard for the layer to reach clreplay, or that watch their signals. */
#include "harness.h"
#include <fcntl.h>

static cl_kernel scale(void) { return target(SCALE, "-DFACTOR=3"); }

static void out_of_descriptors(void) {
    cl_kernel k = scale();
    run_job(k, 3);

    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){128, 128}) == 0);
    while (open("/dev/null", O_RDONLY) >= 0) {}
    run_job(k, 3);
}

static void closes_descriptors(void) {
    cl_kernel k = scale();
    run_job(k, 3);

    for (int descriptor = 3; descriptor < 1024; descriptor++) close(descriptor);
    run_job(k, 3);
}

static void become_nobody(void) { REQUIRE(setgid(65534) == 0 && setuid(65534) == 0, "root"); }

static void drops_root(void) {
    cl_kernel k = scale();
    run_job(k, 3);

    become_nobody();
    run_job(k, 3);
}

static void drops_root_first(void) {
    become_nobody();
    clGetPlatformIDs(0, NULL, &(cl_uint){0});
}

static void removes_the_session(void) {
    cl_kernel k = scale();
    run_job(k, 3);

    CHECK(system("rm -r \"$CLREPLAY_SESSION\"") == 0);
    run_job(k, 3);
}

static void forgets_the_session(void) {
    unsetenv("CLREPLAY_SESSION");
    setenv("TMPDIR", ".", 1);
    open_device();
    run_job(scale(), 3);
}

static void wait_for_file(const char *name) {
    while (access(name, F_OK) != 0) usleep(2000);
}

/* Dispatches, makes the file `ready`, and dispatches again once the file `go` is there. */
static void serves(void) {
    cl_kernel k = scale();
    run_job(k, 3);

    write_file(".", "ready", "", 0);
    wait_for_file("go");
    run_job(k, 3);
}

/* Writes to the file `count` how often SIGTERM came before SIGUSR1. Each time it makes the file `got`. */
static void counts_signals(void) {
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGTERM);
    sigaddset(&watched, SIGUSR1);
    CHECK(sigprocmask(SIG_BLOCK, &watched, NULL) == 0);
    write_file(".", "ready", "", 0);

    char count = '0';
    while (sigwaitinfo(&watched, NULL) == SIGTERM) {
        count++;
        write_file(".", "got", "", 0);
    }

    /* Of two pending signals, the lower one is taken first. */
    sigpending(&watched);
    count += sigismember(&watched, SIGTERM);
    write_file(".", "count", &count, 1);
}

static const struct test_case cases[] = {
    CASE(out_of_descriptors), CASE(closes_descriptors), CASE(drops_root), LAUNCHER(drops_root_first),
    CASE(removes_the_session), LAUNCHER(forgets_the_session), CASE(serves), LAUNCHER(counts_signals),
};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

/* Applications that fork, run short of memory, or use a queue that blocks. Each prints "done" at its end. */
#include "harness.h"

#define INCREMENT SRC(kernel void target(global uint *x) { x[get_global_id(0)] += 1; })

static cl_uint first_of(cl_mem mem) { return *(cl_uint *)download(mem, sizeof(cl_uint)); }

/* ---- forks ---- */

static cl_kernel shared_kernel;
static cl_mem shared_buffer;
static int stop;

static void *keep_dispatching(void *unused) {
    while (!__atomic_load_n(&stop, __ATOMIC_SEQ_CST)) {
        launch(shared_kernel, N);
        OK(clFinish(queue));
    }
    return unused;
}

/* The specification lets threads share these calls, and some drivers take no lock of their own in them. */
static void *keep_asking(void *mem) {
    while (!__atomic_load_n(&stop, __ATOMIC_SEQ_CST)) flags_of(mem);
    return NULL;
}

static void child_exits(void) { exit(RIGHT); }
static void child_execs(void) { execlp("true", "true", (char *)NULL); }
static void child_calls_opencl(void) { _exit(flags_of(shared_buffer) ? RIGHT : WRONG); }

static void fork_beside(void *(*work)(void *), void (*child)(void)) {
    shared_kernel = target(INCREMENT, NULL);
    ARG(shared_kernel, 0, shared_buffer = buffer(CL_MEM_READ_WRITE, BYTES, NULL));
    launch(shared_kernel, N);
    OK(clFinish(queue));

    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, shared_buffer) == 0);
    EACH(i, 60) {
        int status;
        if (fork() == 0) {
            alarm(60);
            child();
        }
        CHECK(wait(&status) > 0 && status == 0);
    }
    __atomic_store_n(&stop, 1, __ATOMIC_SEQ_CST);
    CHECK(pthread_join(thread, NULL) == 0);
    puts("done");
}

static void fork_and_exit(void) { fork_beside(keep_dispatching, child_exits); }
static void fork_and_exec(void) { fork_beside(keep_dispatching, child_execs); }
static void fork_and_call(void) { fork_beside(keep_asking, child_calls_opencl); }

/* For a driver without threads, which still works in a child. */
static void fork_and_dispatch(void) {
    cl_kernel k = target(SCALE, "-DFACTOR=3");
    run_job(k, 3);
    int status;
    if (fork() == 0) {
        run_job(k, 3);
        exit(RIGHT);
    }
    CHECK(wait(&status) > 0 && status == 0);
    puts("done");
}

/* ---- memory ---- */

/* Lowers a limit to what `field` of statm counts, and `spare` bytes more. */
static void leave(int resource, int field, size_t spare) {
    size_t pages = 0;
    FILE *usage = fopen("/proc/self/statm", "r");
    EACH(i, field + 1) CHECK(fscanf(usage, "%zu", &pages) == 1);
    fclose(usage);

    struct rlimit limit;
    CHECK(getrlimit(resource, &limit) == 0);
    limit.rlim_cur = pages * getpagesize() + spare;
    CHECK(setrlimit(resource, &limit) == 0);
}

/* Dispatches once with plenty of memory, and three times with $SPARE_MIB. Then it takes half of that for itself. */
static void dispatch_under(int resource, int field) {
    size_t size = 16 << 20, spare = (size_t)atoi(getenv("SPARE_MIB") ?: "400") << 20;
    cl_uint *in = noise(size);
    cl_kernel k = target(INCREMENT, NULL);
    cl_mem mem = upload(in, size);
    ARG(k, 0, mem);
    launch(k, N);
    CHECK(first_of(mem) == in[0] + 1);

    leave(resource, field, spare);
    EACH(i, 3) launch(k, N);
    CHECK(first_of(mem) == in[0] + 4);
    CHECK(mmap(NULL, spare / 2, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    puts("done");
}

static void short_of_addresses(void) { dispatch_under(RLIMIT_AS, 0); }
static void short_of_data(void) { dispatch_under(RLIMIT_DATA, 5); }

/* A dispatch without a queue takes the loader no memory to reject, and the layer a little to plan. */
static void out_of_memory(void) {
    cl_kernel k = target(INCREMENT, NULL);
    cl_mem mem = upload(calloc(1, BYTES), BYTES);
    ARG(k, 0, mem);

    struct rlimit before;
    CHECK(getrlimit(RLIMIT_AS, &before) == 0);
    leave(RLIMIT_AS, 0, 0);
    void **taken = NULL, **block;
    for (size_t size = 1024; size >= sizeof *block; size -= sizeof *block) {
        while ((block = malloc(size))) {
            *block = taken;
            taken = block;
        }
    }
    CHECK(clEnqueueTask(NULL, k, 0, NULL, NULL) == CL_INVALID_COMMAND_QUEUE);

    CHECK(setrlimit(RLIMIT_AS, &before) == 0);
    launch(k, 1);
    CHECK(first_of(mem) == 1);
    puts("done");
}

static void large_source(void) {
    size_t size = 24 << 20;
    char *text = memset(calloc(size + 1, 1), ' ', size);
    leave(RLIMIT_AS, 0, size + size / 2);
    source(text);
    puts("done");
}

/* ---- queues that block ---- */

/* Intel's queues that run each command on the enqueuing thread. What follows a kernel overwrites its output. */
static void run_on_this_thread(void) {
    require_extension("cl_intel_exec_by_local_thread");
    queue = NEW(clCreateCommandQueue(context, device, CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL, &err));
    cl_kernel k = target(SCALE, "-DFACTOR=5");
    EACH(i, 3) {
        struct job job = bind_job(k);
        launch(k, N);
        expect_job(job, 5);
        OK(clEnqueueWriteBuffer(queue, job.dst, CL_TRUE, 0, BYTES, job.in, 0, NULL, NULL));
    }
    OK(clReleaseCommandQueue(queue));
    puts("done");
}

static void CL_CALLBACK ignore(cl_event event, cl_int state, void *data) { (void)event, (void)state, (void)data; }

static void run_on_this_thread_beside_a_callback(void) {
    cl_event pending = user_event();
    OK(clSetEventCallback(pending, CL_COMPLETE, ignore, NULL));
    run_on_this_thread();
    OK(clSetUserEventStatus(pending, CL_COMPLETE));
}

/* ---- rejected calls ---- */

static void reject(cl_kernel k) {
    CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, (size_t[]){1 << 20}, (size_t[]){1 << 20}, 0, NULL, NULL) != 0);
}

static void only_rejected(void) {
    cl_kernel k = target(INCREMENT, NULL);
    CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, (size_t[]){N}, NULL, 0, NULL, NULL) == CL_INVALID_KERNEL_ARGS);
    ARG(k, 0, upload(noise(BYTES), BYTES));
    reject(k);
    puts("done");
}

static void rejected_between_variable_updates(void) {
    REQUIRE(DEVICE_INFO(size_t, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE), "program-scope variables");
    cl_kernel k = target(SRC(global uint runs; kernel void target(global uint *x) { x[0] = ++runs; }), "-cl-std=CL2.0");
    cl_mem mem = upload(noise(BYTES), BYTES);
    ARG(k, 0, mem);
    launch(k, 1);
    reject(k);
    launch(k, 1);
    CHECK(first_of(mem) == 2);
    puts("done");
}

static const struct test_case cases[] = {
    CASE(fork_and_exit), CASE(fork_and_exec), CASE(fork_and_call), CASE(fork_and_dispatch),
    CASE(short_of_addresses), CASE(short_of_data), CASE(out_of_memory), CASE(large_source),
    CASE(run_on_this_thread), CASE(run_on_this_thread_beside_a_callback),
    CASE(only_rejected), CASE(rejected_between_variable_updates),
};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

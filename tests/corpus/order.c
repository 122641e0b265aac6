/* More ways to order commands and processes. As in cases.c, the dispatch under test is the kernel `target`. */
#include "harness.h"

static const size_t GLOBAL = N;

/* The application's event keeps its type and its times, and the capture is whole when a wait on it returns. */
static void gated_event(void) {
    queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_kernel k = target(SCALE, "-DFACTOR=3");
    struct job job = bind_job(k);
    cl_event gate = user_event(), done;
    OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &GLOBAL, NULL, 1, &gate, &done));
    OK(clRetainEvent(done));
    OK(clReleaseEvent(done));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &done));
    cl_command_type type;
    cl_ulong start, end;
    OK(clGetEventInfo(done, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    OK(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    OK(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    CHECK(type == CL_COMMAND_NDRANGE_KERNEL && end >= start);
    verified(scaled(job.in, 3), BYTES);
    _exit(RIGHT);
}

/* Many dispatches pile up behind one user event, and their objects are released before any has run. */
static void gated_chain(void) {
    cl_kernel k = target(SCALE, "-DFACTOR=5");
    cl_uint *want = noise(BYTES), got[N];
    cl_mem data = upload(want, BYTES);
    cl_event gate = user_event();
    EACH(i, 2) ARG(k, i, data);
    EACH(i, 20) {
        OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &GLOBAL, NULL, i == 0, i ? NULL : &gate, NULL));
        verified(want = scaled(want, 5), BYTES);
    }
    OK(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, BYTES, got, 0, NULL, NULL));
    OK(clEnqueueFillBuffer(queue, data, "x", 1, 0, BYTES, 0, NULL, NULL));
    OK(clReleaseKernel(k));
    OK(clReleaseMemObject(data));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    expect(got, want, BYTES);
}

/* In an out-of-order queue, a later dispatch must finish before the application lets an earlier one start. */
static void later_runs_first(void) {
    not_on_oclgrind("commands that overtake");
    REQUIRE(!device_says(CL_DEVICE_VENDOR, "NVIDIA"), "commands that overtake");
    cl_command_queue unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel k = target(SCALE, "-DFACTOR=7");
    cl_event gate = user_event(), done;
    struct job first = bind_job(k);
    OK(clEnqueueNDRangeKernel(unordered, k, 1, NULL, &GLOBAL, NULL, 1, &gate, NULL));
    struct job second = bind_job(k);
    OK(clEnqueueNDRangeKernel(unordered, k, 1, NULL, &GLOBAL, NULL, 0, NULL, &done));
    OK(clWaitForEvents(1, &done));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(unordered));
    expect_job(first, 7);
    expect_job(second, 7);
}

struct later { cl_kernel k; int enqueued; };

static void CL_CALLBACK enqueue_later(cl_event event, cl_int state, void *data) {
    struct later *later = data;
    (void)event, (void)state;
    launch(later->k, N);
    __atomic_store_n(&later->enqueued, 1, __ATOMIC_SEQ_CST);
}

static void CL_CALLBACK note_type(cl_event event, cl_int state, void *place) {
    cl_command_type type = state;
    clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    __atomic_store_n((cl_command_type *)place, type, __ATOMIC_SEQ_CST);
}

/* A callback asks about an event that the application has already released. */
static void callback_after_release(void) {
    not_on_oclgrind("calls from callbacks");
    cl_kernel k = target(SCALE, "-DFACTOR=27");
    struct job job = bind_job(k);
    cl_event gate = user_event(), done;
    cl_command_type type = 0;
    OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &GLOBAL, NULL, 1, &gate, &done));
    OK(clSetEventCallback(done, CL_COMPLETE, note_type, &type));
    OK(clReleaseEvent(done));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    expect_job(job, 27);
    while (!__atomic_load_n(&type, __ATOMIC_SEQ_CST)) usleep(1000);
    CHECK(type == CL_COMMAND_NDRANGE_KERNEL);
}

/* The dispatch is made on the driver's own thread, where nothing may block. */
static void from_callback(void) {
    not_on_oclgrind("calls from callbacks");
    struct later later = {target(SCALE, "-DFACTOR=9"), 0};
    struct job job = bind_job(later.k);
    cl_command_queue side = new_queue(0);
    pthread_t thread;
    cl_event slow = slow_event(&thread), written;
    OK(clEnqueueWriteBuffer(side, job.src, CL_FALSE, 0, BYTES, job.in = noise(BYTES), 1, &slow, &written));
    OK(clSetEventCallback(written, CL_COMPLETE, enqueue_later, &later));
    OK(clFlush(side));
    while (!__atomic_load_n(&later.enqueued, __ATOMIC_SEQ_CST)) usleep(1000);
    pthread_join(thread, NULL);
    expect_job(job, 9);
}

/* The kernel waits for the host, which answers only after the enqueue has returned. */
static void waits_for_host(void) {
    REQUIRE(version() >= 20 && DEVICE_INFO(cl_bitfield, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_ATOMICS, "SVM atomics");
    volatile cl_uint *flag = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0);
    cl_kernel wait = kernel(build(source(SRC(kernel void hold(volatile global uint *flag) { while (!*flag); })), NULL), "hold");
    cl_kernel k = target(SCALE, "-DFACTOR=11");
    struct job job = bind_job(k);
    *flag = 0;
    OK(clSetKernelArgSVMPointer(wait, 0, (void *)flag));
    launch(wait, 1);
    launch(k, N);
    *flag = 1;
    expect_job(job, 11);
}

/* Rejected calls keep their errors, and use up no selection. One waits for an event that never completes. */
static void rejected_first(void) {
    cl_kernel k = target(SCALE, "-DFACTOR=13");
    size_t huge = 1 << 30;
    cl_event never = user_event(), untouched = NULL;
    struct job job = bind_job(k);
    CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &GLOBAL, &huge, 1, &never, &untouched) != CL_SUCCESS);
    CHECK(clEnqueueNDRangeKernel(queue, k, 0, NULL, &GLOBAL, NULL, 0, NULL, NULL) == CL_INVALID_WORK_DIMENSION);
    CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &GLOBAL, &huge, 0, NULL, NULL) != CL_SUCCESS && !untouched);
    launch(k, N);
    expect_job(job, 13);
}

/* Every device of every platform, each in a context of its own. */
static void every_device(void) {
    cl_platform_id platforms[8];
    cl_device_id devices[8];
    cl_uint platform_count, count;
    OK(clGetPlatformIDs(COUNT(platforms), platforms, &platform_count));
    EACH(p, platform_count) EACH(again, 2) {
        OK(clGetDeviceIDs(platform = platforms[p], CL_DEVICE_TYPE_ALL, COUNT(devices), devices, &count));
        device = devices[again % count];
        context = NEW(clCreateContext(NULL, 1, &device, NULL, NULL, &err));
        queue = new_queue(0);
        run_job(target(SCALE, "-DFACTOR=15"), 15);
    }
}

struct meddler { cl_mem data; int stop; };

static void *meddle(void *arg) {
    struct meddler *meddler = arg;
    for (cl_uint i = 0; !__atomic_load_n(&meddler->stop, __ATOMIC_SEQ_CST); i++) {
        OK(clEnqueueFillBuffer(queue, meddler->data, &i, sizeof i, 0, BYTES, 0, NULL, NULL));
        if (i % 16 == 0) OK(clFinish(queue));
    }
    return NULL;
}

/* Another thread keeps overwriting the kernel's memory through the same queue. No write may fall between the
 * kernel and its snapshots. */
static void shared_queue(void) {
    not_on_oclgrind("concurrent calls");
    cl_kernel k = target(SCALE, "-DFACTOR=17");
    struct meddler meddler = {upload(noise(BYTES), BYTES), 0};
    pthread_t thread;
    EACH(i, 2) ARG(k, i, meddler.data);
    CHECK(pthread_create(&thread, NULL, meddle, &meddler) == 0);
    EACH(i, 30) launch(k, N);
    __atomic_store_n(&meddler.stop, 1, __ATOMIC_SEQ_CST);
    pthread_join(thread, NULL);
    OK(clFinish(queue));
}

/* A command buffer with two dispatches and a copy between them, run twice. */
static void command_chain(void) {
    require_extension("cl_khr_command_buffer");
    typedef cl_int (*copy_fn)(cl_command_buffer_khr, ...);
    cl_name_version extensions[256] = {0};
    int takes_properties = 0;
    OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof extensions, extensions, NULL));
    EACH(i, COUNT(extensions)) takes_properties |= !strcmp(extensions[i].name, "cl_khr_command_buffer") && extensions[i].version >= CL_MAKE_VERSION(0, 9, 5);
    cl_kernel k = target(SCALE, "-DFACTOR=19");
    struct job job = bind_job(k);
    cl_command_buffer_khr commands = NEW(EXT(clCreateCommandBufferKHR)(1, &queue, NULL, &err));
    copy_fn copy = (copy_fn)extension_function("clCommandCopyBufferKHR");
    cl_sync_point_khr first, copied;
    size_t zero = 0, size = BYTES;
    OK(EXT(clCommandNDRangeKernelKHR)(commands, NULL, NULL, k, 1, NULL, &GLOBAL, NULL, 0, NULL, &first, NULL));
    OK(takes_properties ? copy(commands, NULL, NULL, job.dst, job.src, zero, zero, size, 1, &first, &copied, NULL)
                        : copy(commands, NULL, job.dst, job.src, zero, zero, size, 1, &first, &copied, NULL));
    OK(EXT(clCommandNDRangeKernelKHR)(commands, NULL, NULL, k, 1, NULL, &GLOBAL, NULL, 1, &copied, NULL, NULL));
    OK(EXT(clFinalizeCommandBufferKHR)(commands));
    EACH(i, 2) {
        cl_event done;
        OK(EXT(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, &done));
        OK(clWaitForEvents(1, &done));
        OK(clReleaseEvent(done));
        OK(clFinish(queue));
        verified(job.in = scaled(job.in, 19), BYTES);
        expect_job(job, 19);
    }
    OK(EXT(clReleaseCommandBufferKHR)(commands));
}

/* The process is replaced right after its wait, and the new program dispatches too. */
static void exec_after_wait(void) {
    run_job(target(SCALE, "-DFACTOR=21"), 21);
    unsetenv("EXPECT_DIR");
    CHECK(execl(beside_program(EXECUTABLE("cases")), "cases", "plain", (char *)NULL) != -1);
}

/* Four processes capture into one folder at once, as the ranks of an MPI job do. */
static void ranks(void) {
    EACH(rank, 4) if (fork() == 0) {
        char number[] = {'0' + rank, 0};
        if (rank % 2) setenv("OMPI_COMM_WORLD_RANK", number, 1);
        if (rank) unsetenv("EXPECT_DIR");
        open_device();
        run_job(target(SCALE, "-DFACTOR=23"), 23);
        exit(RIGHT);
    }
    int status;
    EACH(rank, 4) CHECK(wait(&status) > 0 && status == 0);
}

/* The child of a process that has captured ends without any of the layer's threads. */
static void fork_after_dispatch(void) {
    cl_kernel k = target(SCALE, "-DFACTOR=25");
    run_job(k, 25);
    int status;
    if (fork() == 0) _exit(RIGHT);
    CHECK(wait(&status) > 0 && status == 0);
    run_job(k, 25);
}

static const struct test_case cases[] = {
    CASE(gated_event), CASE(gated_chain), CASE(later_runs_first), CASE(from_callback), CASE(waits_for_host),
    CASE(callback_after_release), CASE(rejected_first), LAUNCHER(every_device), CASE(shared_queue), CASE(command_chain),
    CASE(exec_after_wait), LAUNCHER(ranks), CASE(fork_after_dispatch),
};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

/* Whole runs for `check`: each has one mistake that no single dispatch shows, or only looks as if it had.
 *
 * A case whose name starts with `sound_` has none. No case verifies its results.
 */
#include "harness.h"
#include <math.h>

#define KERNELS SRC( \
    kernel void produce(global uint *data) { data[get_global_id(0)] = get_global_id(0) + 7; } \
    kernel void clear(global uint *data) { data[get_global_id(0)] = 0; } \
    kernel void consume(global uint *in, global uint *out) { out[get_global_id(0)] = in[get_global_id(0)] + 1; } \
    kernel void every_other(global uint *data, int start) { data[2 * get_global_id(0) + start] += 1; } \
    kernel void mirror(global uint *in, global uint *out) { out[get_global_id(0)] = in[get_global_id(0) ^ 1]; } \
    kernel void poke(global uint *data, long at) { data[at] = 1; } \
    kernel void spin(volatile global uint *data, uint until) { while (data[0] != until) data[1]++; })

static cl_kernel named(const char *name) {
    static cl_program program;
    if (!program) program = build(source(KERNELS), "");
    return kernel(program, name);
}

static cl_mem filled(void) { return upload(noise(BYTES), BYTES); }

/* Runs a kernel over a part of its buffers. `second` and `after` may be NULL. */
static cl_event run_part(cl_command_queue on, const char *name, cl_mem first, cl_mem second, size_t start, size_t count, cl_event after) {
    cl_kernel k = named(name);
    cl_event event;
    ARG(k, 0, first);
    if (second) ARG(k, 1, second);
    OK(clEnqueueNDRangeKernel(on, k, 1, &start, &count, NULL, !!after, after ? &after : NULL, &event));
    OK(clFlush(on));
    return event;
}

static cl_event produce(cl_command_queue on, cl_mem data) { return run_part(on, "produce", data, NULL, 0, N, NULL); }
static cl_event consume(cl_command_queue on, cl_mem data, cl_event after) { return run_part(on, "consume", data, filled(), 0, N, after); }

static void write_part(cl_command_queue on, cl_mem data, size_t start, size_t size) {
    OK(clEnqueueWriteBuffer(on, data, CL_FALSE, start, size, noise(size), 0, NULL, NULL));
}

static void finish(cl_command_queue other) {
    OK(clFinish(queue));
    OK(clFinish(other));
}

/* ---- queues ---- */

#define TWO_QUEUES(name, ...) static void name(void) { \
    cl_command_queue other = new_queue(0); cl_mem data = filled(); __VA_ARGS__; finish(other); }

TWO_QUEUES(kernel_then_kernel, produce(queue, data); consume(other, data, NULL))
TWO_QUEUES(kernel_then_write, consume(queue, data, NULL); write_part(other, data, 64, 4))
TWO_QUEUES(kernel_then_read, produce(other, data); download(data, BYTES))
TWO_QUEUES(write_then_copy,
    write_part(queue, data, 0, BYTES);
    OK(clEnqueueCopyBuffer(other, data, filled(), 0, 0, BYTES, 0, NULL, NULL)))
TWO_QUEUES(zeros_over_zeros,
    data = buffer(CL_MEM_READ_WRITE, BYTES, NULL);
    run_part(queue, "clear", data, NULL, 0, N, NULL);
    consume(other, data, NULL))
TWO_QUEUES(through_a_sub_buffer,
    run_part(queue, "produce", sub_buffer(data, BYTES / 2, BYTES / 2), NULL, 0, N / 2, NULL);
    consume(other, data, NULL))
TWO_QUEUES(unmap_then_kernel,
    void *mapped = NEW(clEnqueueMapBuffer(queue, data, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, &err));
    OK(clEnqueueUnmapMemObject(queue, data, mapped, 0, NULL, NULL));
    consume(other, data, NULL))
TWO_QUEUES(user_event_set_too_early,
    cl_event gate = user_event();
    consume(other, data, gate);
    produce(queue, data);
    OK(clSetUserEventStatus(gate, CL_COMPLETE)))

static void queue_made_later(void) {
    cl_mem data = filled();
    consume(queue, data, NULL);
    cl_command_queue other = new_queue(0);
    write_part(other, data, 64, 4);
    finish(other);
}

static void out_of_order(void) {
    cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem data = filled();
    produce(loose, data);
    consume(loose, data, NULL);
    finish(loose);
}

static void wake(cl_event event, cl_int state, void *pipe_end) {
    (void)event, (void)state;
    CHECK(write((intptr_t)pipe_end, "", 1) == 1);
}

/* Each way to order a consumer after its producer, on a buffer of its own. */
static void sound_orders(void) {
    cl_command_queue other = new_queue(0), loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem data = filled();
    consume(other, data, produce(queue, data));

    cl_event event = produce(queue, data = filled());
    OK(clWaitForEvents(1, &event));
    consume(other, data, NULL);

    produce(queue, data = filled());
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    OK(clEnqueueBarrierWithWaitList(other, 1, &event, NULL));
    consume(other, data, NULL);

    produce(queue, data = filled());
    download(filled(), BYTES);
    consume(other, data, NULL);

    event = produce(queue, data = filled());
    for (cl_int state = CL_QUEUED; state != CL_COMPLETE;) OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    consume(other, data, NULL);

    int ends[2];
    CHECK(pipe(ends) == 0);
    OK(clSetEventCallback(produce(queue, data = filled()), CL_COMPLETE, wake, (void *)(intptr_t)ends[1]));
    CHECK(read(ends[0], &(char){0}, 1) == 1);
    consume(other, data, NULL);

    produce(loose, data = filled());
    OK(clEnqueueBarrierWithWaitList(loose, 0, NULL, NULL));
    consume(loose, data, NULL);
    finish(loose);

    cl_event gate = user_event();
    consume(other, data = filled(), gate);
    produce(queue, data);
    OK(clFinish(queue));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    finish(other);
}

TWO_QUEUES(sound_readers, consume(queue, data, NULL); consume(other, data, NULL); download(data, BYTES))
TWO_QUEUES(sound_halves,
    run_part(queue, "produce", data, NULL, 0, N / 2, NULL);
    run_part(other, "produce", data, NULL, N / 2, N / 2, NULL))
TWO_QUEUES(sound_interleaved,
    cl_kernel k = named("every_other");
    ARG(k, 0, data);
    EACH(start, 2) {
        ARG(k, 1, (cl_int)start);
        OK(clEnqueueNDRangeKernel(start ? other : queue, k, 1, NULL, &(size_t){N / 2}, NULL, 0, NULL, NULL));
    })
TWO_QUEUES(sound_pipeline,
    run_part(queue, "consume", data, filled(), 0, N / 2, NULL);
    write_part(other, data, BYTES / 2, BYTES / 2))

static void once_in_place(void) {
    cl_mem one = filled(), other = filled();
    EACH(step, 9) run_part(queue, "mirror", one, step == 4 ? one : other, 0, N, NULL);
    OK(clFinish(queue));
}

/* ---- memory that nobody wrote ---- */

static void unwritten_later(void) {
    EACH(step, 20) consume(queue, step == 13 ? buffer(CL_MEM_READ_WRITE, BYTES, NULL) : filled(), NULL);
    OK(clFinish(queue));
}

/* A kernel fills the first `count` words of a new buffer, and another reads them all. */
static void fill_and_consume(const char *filler, size_t count) {
    cl_mem data = buffer(CL_MEM_READ_WRITE, BYTES, NULL);
    run_part(queue, filler, data, NULL, 0, count, NULL);
    consume(queue, data, NULL);
    OK(clFinish(queue));
}

static void unwritten_by_a_kernel(void) { fill_and_consume("produce", N - 1); }
static void sound_zeros(void) { fill_and_consume("clear", N); }

static void sound_pinned(void) {
    cl_mem data = filled(), pinned = buffer(CL_MEM_ALLOC_HOST_PTR, BYTES, NULL);
    void *host = NEW(clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, &err));
    produce(queue, data);
    OK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, BYTES, host, 0, NULL, NULL));
}

static void unwritten_download(void) {
    produce(queue, filled());
    download(buffer(CL_MEM_READ_WRITE, BYTES, NULL), BYTES);
}

/* ---- NaNs ---- */

/* Runs `k(in, out)` 30 times on four floats. The first of them is negative in step 21 alone. */
static void take_roots(cl_kernel k) {
    EACH(step, 30) {
        cl_float in[4] = {step == 21 ? -1 : 1, step % 2, step % 3, step % 5};
        ARG(k, 0, upload(in, sizeof in));
        ARG(k, 1, upload(noise(64), 64));
        launch(k, 4);
    }
    OK(clFinish(queue));
}

#define ROOTS(type, statement) \
    "typedef struct { int count; double mean; } pair;\n" \
    "kernel void target(global const float *in, global " #type " *out) {\n" \
    "    int i = get_global_id(0);\n    " #statement "\n}\n"

static void nan_in_floats(void) { take_roots(target(ROOTS(float, out[i] = sqrt(in[i]);), "")); }
static void nan_in_a_struct(void) { take_roots(target(ROOTS(pair, out[i].mean = sqrt((double)in[i]);), "")); }
static void nan_in_bytes(void) { take_roots(target(ROOTS(uchar, ((global float *)out)[i] = sqrt(in[i]);), "")); }
static void nan_among_intended(void) { take_roots(target(ROOTS(float, out[i] = in[i] == 0 ? NAN : sqrt(in[i]);), "")); }
static void sound_integers(void) { take_roots(target(ROOTS(int, out[i] = in[i] < 0 ? 0xffc00000 : -1;), "")); }

static void nan_in_a_binary(void) {
    const char *options = "-cl-kernel-arg-info";
    cl_program built = build(source(ROOTS(float, out[i] = sqrt(in[i]);)), options);
    take_roots(kernel(build(binary_without_source(built), options), "target"));
}

/* ---- calls that fail ---- */

static void rejected(void) {
    cl_kernel k = named("produce");
    ARG(k, 0, filled());
    launch(k, N);
    size_t huge = 1 << 20;
    EACH(attempt, 3) CHECK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &huge, &huge, 0, NULL, NULL) != CL_SUCCESS);
    OK(clFinish(queue));
}

#define BROKEN "kernel void target(global int *out) {\n    out[0] = no_such_name;\n}\n"

static void build_fails(void) { target(BROKEN, "-DLEVEL=3"); }

static void header_fails(void) {
    write_file(".", "broken.h", "\n" BROKEN, strlen(BROKEN) + 1);
    target("#include \"broken.h\"\n", "-I .");
}

static void built(cl_program program, void *data) { (void)program, (void)data; }

static void build_probes(void) {
    clBuildProgram(source(BROKEN), 0, NULL, "", built, NULL);
    produce(queue, filled());
    OK(clFinish(queue));
}

static void link_fails(void) {
    cl_program unit = source("int missing(void); kernel void target(global int *out) { out[0] = missing(); }");
    OK(clCompileProgram(unit, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    NEW(clLinkProgram(context, 0, NULL, "", 1, &unit, NULL, NULL, &err));
}

static void compiler_dies(void) { target("#pragma clang __debug crash\n" BROKEN, ""); }

/* ---- ends ---- */

static void poke_often(long steps, long stray_step) {
    cl_kernel k = named("poke");
    ARG(k, 0, filled());
    for (long step = 0; step < steps; step++) {
        ARG(k, 1, (cl_long)(step == stray_step ? 1L << 45 : step % N));
        launch(k, 1);
    }
    OK(clFinish(queue));
}

static void kernel_crashes(void) { poke_often(60, 41); }
static void sound_long_run(void) { poke_often(getenv("STEPS") ? atol(getenv("STEPS")) : 300, -1); }

static void host_crashes(void) {
    poke_often(1, -1);
    abort();
}

static void kernel_hangs(void) {
    cl_kernel k = named("spin");
    ARG(k, 0, filled());
    ARG(k, 1, (cl_uint)0);
    launch(k, 1);
    OK(clFinish(queue));
}

static void no_kernel(void) {}

int main(int argc, char **argv) {
    static const struct test_case cases[] = {
        CASE(kernel_then_kernel), CASE(kernel_then_write), CASE(kernel_then_read), CASE(write_then_copy),
        CASE(zeros_over_zeros), CASE(through_a_sub_buffer), CASE(unmap_then_kernel), CASE(user_event_set_too_early),
        CASE(out_of_order), CASE(sound_orders), CASE(sound_readers), CASE(sound_halves), CASE(sound_interleaved),
        CASE(sound_pipeline), CASE(unwritten_later), CASE(unwritten_download), CASE(nan_in_floats),
        CASE(nan_in_a_struct), CASE(nan_in_bytes), CASE(nan_among_intended), CASE(nan_in_a_binary),
        CASE(sound_integers), CASE(rejected), CASE(build_fails), CASE(header_fails), CASE(build_probes),
        CASE(link_fails), CASE(compiler_dies), CASE(kernel_crashes), CASE(sound_long_run), CASE(host_crashes),
        CASE(kernel_hangs), CASE(queue_made_later), CASE(no_kernel), CASE(unwritten_by_a_kernel), CASE(sound_zeros),
        CASE(sound_pinned), CASE(once_in_place),
    };
    return run_cases(argc, argv, cases, COUNT(cases));
}

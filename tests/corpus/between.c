/* Two dispatches of `target` on the same buffers, and the ways in which its input can change between them. */
#include "harness.h"

static cl_kernel k;
static cl_mem out;

static void first_dispatch(cl_mem in) {
    k = target(SCALE, "-DFACTOR=3");
    out = upload(noise(BYTES), BYTES);
    ARG(k, 0, in);
    ARG(k, 1, out);
    launch(k, N);
    OK(clFinish(queue));
}

static void second_dispatch(const cl_uint *input) {
    launch(k, N);
    expect_buffer(out, scaled(input, 3), BYTES);
}

static void nothing(void) {
    cl_uint *input = noise(BYTES);
    first_dispatch(upload(input, BYTES));
    second_dispatch(input);
}

static void a_write(void) {
    cl_mem in = upload(noise(BYTES), BYTES);
    first_dispatch(in);
    cl_uint *input = noise(BYTES);
    OK(clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, BYTES, input, 0, NULL, NULL));
    second_dispatch(input);
}

static void another_kernel(void) {
    cl_uint *input = noise(BYTES);
    cl_mem in = upload(input, BYTES);
    cl_kernel other = kernel(build(source(SRC(kernel void other(global uint *x) { x[get_global_id(0)] *= 5; })), NULL), "other");
    ARG(other, 0, in);
    first_dispatch(in);
    launch(other, N);
    EACH(i, N) input[i] *= 5;
    second_dispatch(input);
}

/* A wait list of no events must be NULL, but PoCL runs the kernel, and the layer does not capture it. */
static void a_malformed_dispatch(void) {
    cl_uint *input = noise(BYTES);
    cl_mem in = upload(input, BYTES);
    cl_kernel other = kernel(build(source(SRC(kernel void other(global uint *x) { x[0] = 5; })), NULL), "other");
    ARG(other, 0, in);
    first_dispatch(in);
    cl_event none[1];
    if (clEnqueueTask(queue, other, 0, none, NULL) == CL_SUCCESS) input[0] = 5;
    second_dispatch(input);
}

/* The write is enqueued before both dispatches, and runs between them. */
static void an_earlier_write_on_another_queue(void) {
    cl_uint *input = noise(BYTES);
    cl_mem in = upload(noise(BYTES), BYTES);
    cl_event go = user_event(), written;
    OK(clEnqueueWriteBuffer(new_queue(0), in, CL_FALSE, 0, BYTES, input, 1, &go, &written));
    first_dispatch(in);
    OK(clSetUserEventStatus(go, CL_COMPLETE));
    OK(clWaitForEvents(1, &written));
    second_dispatch(input);
}

/* These three break the specification, and work on a CPU. */
static void a_store_into_lent_memory(void) {
    cl_uint *lent = memcpy(aligned_alloc(4096, BYTES), noise(BYTES), BYTES);
    first_dispatch(buffer(CL_MEM_USE_HOST_PTR, BYTES, lent));
    lent[7]++;
    second_dispatch(lent);
}

static void store_after_unmapping(cl_mem in, cl_mem mapped) {
    cl_uint *stale = NEW(clEnqueueMapBuffer(queue, mapped, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, &err));
    OK(clEnqueueUnmapMemObject(queue, mapped, stale, 0, NULL, NULL));
    first_dispatch(in);
    stale[7]++;
    second_dispatch(stale);
}

static void a_store_through_an_old_map(void) {
    cl_mem in = upload(noise(BYTES), BYTES);
    store_after_unmapping(in, in);
}

static void a_store_through_an_old_map_of_a_part(void) {
    cl_mem in = upload(noise(2 * BYTES), 2 * BYTES);
    store_after_unmapping(in, sub_buffer(in, 0, BYTES));
}

/* The new buffer is likely to get the old one's handle. */
static void a_new_buffer(void) {
    cl_mem in = upload(noise(BYTES), BYTES);
    first_dispatch(in);
    OK(clReleaseMemObject(in));
    cl_uint *input = noise(BYTES);
    ARG(k, 0, upload(input, BYTES));
    second_dispatch(input);
}

static const struct test_case cases[] = {
    CASE(nothing), CASE(a_write), CASE(another_kernel), CASE(an_earlier_write_on_another_queue), CASE(a_store_into_lent_memory),
    CASE(a_store_through_an_old_map), CASE(a_store_through_an_old_map_of_a_part), CASE(a_new_buffer), CASE(a_malformed_dispatch),
};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

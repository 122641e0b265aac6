/* Dispatches that use an object which the application has released, and which another object keeps alive. */
#include "harness.h"

static const cl_image_format WORDS = {CL_R, CL_UNSIGNED_INT32};

static void CL_CALLBACK count_destruction(cl_mem mem, void *count) {
    (void)mem;
    __atomic_fetch_add((int *)count, 1, __ATOMIC_SEQ_CST);
}

static void scale_into(cl_mem src, cl_mem dst, const cl_uint *in) {
    cl_kernel k = target(SCALE, "-DFACTOR=3");
    ARG(k, 0, src);
    ARG(k, 1, dst);
    launch(k, N);
    expect_buffer(dst, scaled(in, 3), BYTES);
    OK(clReleaseKernel(k));
}

static cl_uint references_to(cl_mem mem) {
    cl_uint count;
    OK(clGetMemObjectInfo(mem, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL));
    return count;
}

/* Prints what the application can see of the parent's life. */
static void parent_of_sub_buffer(void) {
    static int destroyed;
    cl_uint *in = noise(2 * BYTES);
    cl_mem parent = upload(in, 2 * BYTES), part = sub_buffer(parent, BYTES, BYTES);
    OK(clSetMemObjectDestructorCallback(parent, count_destruction, &destroyed));
    printf("references: %u and %u\n", references_to(parent), references_to(part));
    OK(clReleaseMemObject(parent));

    scale_into(part, upload(noise(BYTES), BYTES), in + N);
    printf("destroyed: %d\n", destroyed);
    OK(clReleaseMemObject(part));
    while (!__atomic_load_n(&destroyed, __ATOMIC_SEQ_CST)) usleep(1000);
}

static void unreadable_parent(void) {
    cl_uint *in = noise(2 * BYTES);
    cl_mem parent = buffer(CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, 2 * BYTES, in);
    cl_mem part = sub_buffer(parent, BYTES, BYTES);
    OK(clReleaseMemObject(parent));
    scale_into(part, upload(noise(BYTES), BYTES), in + N);
}

/* The kernel reads the half of `low` that `high` does not cover, and writes the half of `high` that `low` does not. */
static void parent_of_overlapping_sub_buffers(void) {
    cl_uint *in = noise(4 * BYTES);
    cl_mem parent = upload(in, 4 * BYTES);
    cl_mem low = sub_buffer(parent, BYTES, 2 * BYTES), high = sub_buffer(parent, 2 * BYTES, 2 * BYTES);
    OK(clReleaseMemObject(parent));

    cl_kernel k = target(SRC(kernel void target(global const uint *low, global uint *high) {
        uint i = get_global_id(0);
        high[1024 + i] = low[i] + low[1024 + i] - high[i];
    }), NULL);
    ARG(k, 0, low);
    ARG(k, 1, high);
    launch(k, N);
    memcpy(in + 3 * N, in + N, BYTES);
    expect_buffer(high, in + 2 * N, 2 * BYTES);
}

static void copy_from_image(const char *text, cl_mem words, cl_mem also, const cl_uint *want) {
    cl_kernel k = target(text, NULL);
    cl_mem out = upload(noise(BYTES), BYTES);
    ARG(k, 0, words);
    ARG(k, 1, also);
    ARG(k, 2, out);
    launch(k, N);
    expect_buffer(out, want, BYTES);
}

#define FROM_LINE SRC(kernel void target(read_only image1d_buffer_t line, global uint *also, global uint *out) { \
    int i = get_global_id(0); out[i] = read_imageui(line, i).x; })

static cl_mem line_over(cl_mem mem) {
    return image(CL_MEM_READ_ONLY, WORDS, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, N, .buffer = mem}, NULL);
}

static void buffer_under_image(void) {
    not_on_oclgrind("an image that keeps its buffer alive");
    cl_uint *in = noise(BYTES);
    cl_mem under = upload(in, BYTES), line = line_over(under);
    OK(clReleaseMemObject(under));
    copy_from_image(FROM_LINE, line, NULL, in);
}

/* Only the released sub-buffer knows where the image lies in the other argument. */
static void sub_buffer_under_image(void) {
    require_extension("cl_khr_image2d_from_buffer");
    cl_uint *in = noise(2 * BYTES);
    cl_mem whole = upload(in, 2 * BYTES), part = sub_buffer(whole, BYTES, BYTES), line = line_over(part);
    OK(clReleaseMemObject(part));
    copy_from_image(FROM_LINE, line, whole, in + N);
}

static void buffer_under_padded_image(void) {
    enum { WIDTH = 256, HEIGHT = N / WIDTH, PITCH = 2 * WIDTH };
    require_extension("cl_khr_image2d_from_buffer");
    cl_uint *in = noise(2 * BYTES), want[N];
    EACH(i, N) want[i] = in[i / WIDTH * PITCH + i % WIDTH];

    cl_mem under = upload(in, 2 * BYTES), half = sub_buffer(under, BYTES, BYTES);
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, WIDTH, HEIGHT, .image_row_pitch = PITCH * 4, .buffer = under};
    cl_mem plane = image(CL_MEM_READ_ONLY, WORDS, desc, NULL);
    OK(clReleaseMemObject(under));
    copy_from_image(SRC(kernel void target(read_only image2d_t plane, global uint *also, global uint *out) {
        int i = get_global_id(0);
        out[i] = read_imageui(plane, (int2)(i % 256, i / 256)).x;
    }), plane, half, want);
}

static void buffer_over_svm(void) {
    cl_uint *in = noise(2 * BYTES), *svm = svm_upload(in, 2 * BYTES);
    scale_into(buffer(CL_MEM_USE_HOST_PTR, 2 * BYTES, svm), upload(noise(BYTES), BYTES), in);
}

static void buffer_inside_svm(void) {
    cl_uint *in = noise(2 * BYTES), *svm = svm_upload(in, 2 * BYTES);
    scale_into(buffer(CL_MEM_USE_HOST_PTR, BYTES, svm + N), upload(noise(BYTES), BYTES), in + N);
}

static void parent_over_svm(void) {
    cl_uint *in = noise(2 * BYTES), *svm = svm_upload(in, 2 * BYTES);
    cl_mem parent = buffer(CL_MEM_USE_HOST_PTR, 2 * BYTES, svm), part = sub_buffer(parent, BYTES, BYTES);
    OK(clReleaseMemObject(parent));
    scale_into(part, upload(noise(BYTES), BYTES), in + N);
}

static void program_and_sampler(void) {
    cl_program program = build(source(SRC(kernel void target(read_only image1d_t line, sampler_t s, global uint *out) {
        int i = get_global_id(0);
        out[i] = read_imageui(line, s, i).x;
    })), NULL);
    cl_kernel k = kernel(program, "target");
    OK(clReleaseProgram(program));

    cl_uint *in = noise(BYTES);
    cl_mem out = upload(noise(BYTES), BYTES);
    cl_sampler sampler = NEW(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &err));
    ARG(k, 0, image(CL_MEM_COPY_HOST_PTR, WORDS, (cl_image_desc){CL_MEM_OBJECT_IMAGE1D, .image_width = N}, in));
    ARG(k, 1, sampler);
    ARG(k, 2, out);
    launch(k, N);
    OK(clReleaseSampler(sampler));
    expect_buffer(out, in, BYTES);
}

static void context_of_queue(void) {
    cl_kernel k = target(SCALE, "-DFACTOR=5");
    struct job job = bind_job(k);
    OK(clReleaseContext(context));
    launch(k, N);
    expect_job(job, 5);
}

static void device_of_queue(void) {
    cl_device_id parts[1024];
    cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    REQUIRE(clCreateSubDevices(device, equally, COUNT(parts), parts, NULL) == CL_SUCCESS, "sub-devices");
    device = parts[0];
    context = NEW(clCreateContext(NULL, 1, &device, NULL, NULL, &err));
    queue = new_queue(0);

    cl_kernel k = target(SCALE, "-DFACTOR=7");
    struct job job = bind_job(k);
    OK(clReleaseDevice(device));
    launch(k, N);
    expect_job(job, 7);
}

static void all_before_the_kernel_runs(void) {
    cl_kernel k = target(SCALE, "-DFACTOR=9");
    struct job job = bind_job(k);
    cl_command_queue other = new_queue(0);
    cl_event go = user_event(), done;
    OK(clEnqueueNDRangeKernel(other, k, 1, NULL, (size_t[]){N}, NULL, 1, &go, &done));
    OK(clReleaseKernel(k));
    OK(clReleaseMemObject(job.src));
    OK(clReleaseContext(context));

    OK(clSetUserEventStatus(go, CL_COMPLETE));
    OK(clWaitForEvents(1, &done));
    expect_job(job, 9);
}

static const struct test_case cases[] = {
    CASE(parent_of_sub_buffer), CASE(unreadable_parent), CASE(parent_of_overlapping_sub_buffers),
    CASE(buffer_under_image), CASE(sub_buffer_under_image), CASE(buffer_under_padded_image), CASE(buffer_over_svm),
    CASE(buffer_inside_svm), CASE(parent_over_svm), CASE(program_and_sampler), CASE(context_of_queue),
    CASE(device_of_queue), CASE(all_before_the_kernel_runs),
};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

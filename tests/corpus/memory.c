/* More ways to hold memory. As in cases.c, the dispatch under test is the kernel `target`. */
#include "harness.h"

/* Two sub-buffers overlap, and their parent is no argument. */
static void sub_buffers_overlap(void) {
    cl_kernel k = target(SRC(kernel void target(global uint *a, global uint *b) {
        uint i = get_global_id(0);
        a[i + 1024] *= 3;
        b[i] = b[i] * 5 + i;
    }), NULL);
    cl_uint *all = noise(4 * BYTES);
    cl_mem parent = upload(all, 4 * BYTES), b = sub_buffer(parent, 2 * BYTES, 2 * BYTES);
    ARG(k, 0, sub_buffer(parent, BYTES, 2 * BYTES));
    ARG(k, 1, b);
    launch(k, N);
    expect_buffer(b, scaled(all + 2 * N, 15), BYTES);
}

/* Larger than a chunk, a transfer window and the limit for zero-filling by copy, and closed to the host. */
static void large_unreadable(void) {
    enum { SIZE = (130 << 20) + 4 };
    cl_kernel k = target(SRC(kernel void target(global uint *big, global uint *out) {
        uint i = get_global_id(0);
        out[i] = big[i * 33280] = i * 7;
    }), NULL);
    not_on_oclgrind("speed");
    cl_mem big = buffer(CL_MEM_HOST_NO_ACCESS, SIZE, NULL), out = upload(noise(BYTES), BYTES);
    ARG(k, 0, big);
    ARG(k, 1, out);
    launch(k, N);
    cl_uint want[N];
    EACH(i, N) want[i] = i * 7;
    expect_buffer(out, want, BYTES);
}

/* Every format that the device can write, each in a dispatch of its own. */
static void image_formats(void) {
    REQUIRE(DEVICE_INFO(cl_bool, CL_DEVICE_IMAGE_SUPPORT), "images");
    not_on_oclgrind("the usual pixel sizes");
    cl_image_format formats[512];
    cl_uint count;
    OK(clGetSupportedImageFormats(context, CL_MEM_WRITE_ONLY, CL_MEM_OBJECT_IMAGE2D, COUNT(formats), formats, &count));
    cl_kernel k = target(SRC(kernel void target(write_only image2d_t out, int kind) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        if (kind == 0) write_imagef(out, at, (float4)(at.x, at.y, 3, 4) / 8);
        if (kind == 1) write_imagei(out, at, (int4)(at.x, -at.y, 3, 4));
        if (kind == 2) write_imageui(out, at, (uint4)(at.x, at.y, 3, 4));
    }), NULL);
    EACH(i, count) {
        cl_uint order = formats[i].image_channel_order, type = formats[i].image_channel_data_type;
        if (order == CL_DEPTH || order > CL_ABGR || type > CL_UNORM_INT_101010_2) continue;
        cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 7, .image_height = 5};
        cl_mem out = image(CL_MEM_WRITE_ONLY, formats[i], desc, NULL);
        size_t origin[3] = {0}, region[] = {7, 5, 1}, pixel;
        char got[7 * 5 * 16];
        ARG(k, 0, out);
        ARG(k, 1, (cl_int)(type < CL_SIGNED_INT8 || type > CL_UNSIGNED_INT32 ? 0 : type < CL_UNSIGNED_INT8 ? 1 : 2));
        OK(clEnqueueNDRangeKernel(queue, k, 2, NULL, region, NULL, 0, NULL, NULL));
        OK(clEnqueueReadImage(queue, out, CL_TRUE, origin, region, 0, 0, got, 0, NULL, NULL));
        OK(clGetImageInfo(out, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL));
        verified(got, 7 * 5 * pixel);
    }
}

static const cl_image_format RGBA8 = {CL_RGBA, CL_UNSIGNED_INT8};

/* Reads texel i at `coord`. `also` is passed too, and left alone. */
static void run_texels(const char *type, const char *coord, cl_mem texels, cl_mem also, const cl_uint *in) {
    char *text;
    CHECK(asprintf(&text, SRC(kernel void target(read_only %s in, global uint *out, global const uint *also) {
        int i = get_global_id(0);
        out[i] = as_uint(convert_uchar4(read_imageui(in, %s))) * 3 + i;
    }), type, coord) > 0);
    cl_kernel k = target(text, NULL);
    cl_mem out = upload(noise(BYTES), BYTES);
    ARG(k, 0, texels);
    ARG(k, 1, out);
    ARG(k, 2, also);
    launch(k, N);
    expect_buffer(out, scaled(in, 3), BYTES);
}

/* The host may not read the image. */
static void image_no_access(void) {
    cl_uint *in = noise(BYTES);
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 16};
    cl_mem texels = image(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, RGBA8, desc, in);
    run_texels("image2d_t", "(int2)(i % 64, i / 64)", texels, NULL, in);
}

/* An image and the buffer under it are both arguments. */
static void image_and_its_buffer(void) {
    cl_uint *in = noise(2 * BYTES);
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = N, .buffer = upload(in, 2 * BYTES)};
    run_texels("image1d_buffer_t", "i", image(CL_MEM_READ_ONLY, RGBA8, desc, NULL), desc.buffer, in);
}

static void run_2d_over_buffer(int pass_buffer) {
    require_extension("cl_khr_image2d_from_buffer");
    cl_uint *rows = noise(2 * BYTES), in[N];
    EACH(i, N) in[i] = rows[i / 256 * 512 + i % 256];
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 256, .image_height = 4,
                          .image_row_pitch = 2048, .buffer = upload(rows, 2 * BYTES)};
    cl_mem texels = image(CL_MEM_READ_ONLY, RGBA8, desc, NULL);
    run_texels("image2d_t", "(int2)(i % 256, i / 256)", texels, pass_buffer ? desc.buffer : NULL, in);
}

/* A 2D image with padded rows over a buffer, alone and beside that buffer. */
static void image_2d_over_buffer(void) { run_2d_over_buffer(0); }
static void image_2d_and_its_buffer(void) { run_2d_over_buffer(1); }

/* Pointers into the middle of SVM, inside a struct that is passed by value. */
static void svm_in_struct(void) {
    cl_uint *in = noise(2 * BYTES), *src = svm_upload(in, 2 * BYTES), *dst = svm_upload(noise(BYTES), BYTES);
    cl_kernel k = target(SRC(
        typedef struct { uint factor; ulong in, out; } job;
        kernel void target(job j) {
            uint i = get_global_id(0);
            ((global uint *)j.out)[i] = ((global uint *)j.in)[i] * j.factor + i;
        }), NULL);
    struct { cl_uint factor; void *in, *out; } job = {11, src + 100, dst};
    ARG(k, 0, job);
    OK(clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, 2 * sizeof(void *), (void *[]){src + 100, dst}));
    launch(k, N);
    expect_svm(dst, scaled(in + 100, 11), BYTES);
}

/* The kernel stores pointers, one of them past the end. They must compare equal at other addresses. */
static void svm_stores_pointers(void) {
    cl_uint *values = svm_upload(noise(BYTES), BYTES), *want[N];
    void *table = svm_upload(noise(sizeof want), sizeof want);
    cl_kernel k = target(SRC(kernel void target(global uint *values, global ulong *table) {
        uint i = get_global_id(0);
        table[i] = (ulong)(values + i + 1);
    }), NULL);
    OK(clSetKernelArgSVMPointer(k, 0, values));
    OK(clSetKernelArgSVMPointer(k, 1, table));
    launch(k, N);
    EACH(i, N) want[i] = values + i + 1;
    expect_svm(table, want, sizeof want);
}

/* Two arguments in one allocation, and numbers that only look like its address. */
static void svm_arena(void) {
    cl_uint *in = noise(3 * BYTES), *arena = svm_upload(in, 3 * BYTES);
    memcpy(in + N, &arena, sizeof arena);
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, arena, in, 3 * BYTES, 0, NULL, NULL));
    cl_kernel k = target(SCALE, "-DFACTOR=13");
    OK(clSetKernelArgSVMPointer(k, 0, arena + N));
    OK(clSetKernelArgSVMPointer(k, 1, arena + 2 * N));
    launch(k, N);
    expect_svm(arena + 2 * N, scaled(in + N, 13), BYTES);
}

/* The host writes and reads fine-grained SVM with no call at all. */
static void svm_fine(void) {
    REQUIRE(version() >= 20 && DEVICE_INFO(cl_bitfield, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER, "fine SVM");
    cl_uint *in = noise(BYTES), *data = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0);
    memcpy(data, in, BYTES);
    cl_kernel k = target(SCALE, "-DFACTOR=17");
    EACH(i, 2) OK(clSetKernelArgSVMPointer(k, i, data));
    launch(k, N);
    OK(clFinish(queue));
    expect(data, scaled(in, 17), BYTES);
    memset(data, 0, BYTES);
}

/* A table in host USM leads to shared USM that no argument and no list names. */
static void usm_indirect(void) {
    require_extension("cl_intel_unified_shared_memory");
    cl_uint *in = noise(BYTES), *data = NEW(EXT(clSharedMemAllocINTEL)(context, device, NULL, BYTES, 0, &err));
    cl_uint **table = NEW(EXT(clHostMemAllocINTEL)(context, NULL, 64, 0, &err));
    OK(EXT(clMemBlockingFreeINTEL)(context, NEW(EXT(clSharedMemAllocINTEL)(context, device, NULL, BYTES, 0, &err))));
    table[1] = memcpy(data, in, BYTES);
    cl_kernel k = target(SRC(kernel void target(global ulong *table) {
        uint i = get_global_id(0);
        ((global uint *)table[1])[i] = ((global uint *)table[1])[i] * 19 + i;
    }), NULL);
    OK(EXT(clSetKernelArgMemPointerINTEL)(k, 0, table));
    OK(clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof(cl_bool), &(cl_bool){CL_TRUE}));
    launch(k, N);
    OK(clFinish(queue));
    expect(data, scaled(in, 19), BYTES);
}

/* An argument is set again as another kind of thing, and a call that fails changes nothing. */
static void argument_set_again(void) {
    cl_kernel k = target(SCALE, "-DFACTOR=23");
    OK(clSetKernelArg(k, 0, sizeof(cl_mem), NULL));
    bind_job(k);
    struct job job = bind_job(k);
    CHECK(clSetKernelArg(k, 1, 3, "abc") != CL_SUCCESS && clSetKernelArg(k, 9, sizeof job.src, &job.src) != CL_SUCCESS);
    launch(k, N);
    expect_job(job, 23);
}

static const struct test_case cases[] = {
    CASE(sub_buffers_overlap), CASE(large_unreadable), CASE(argument_set_again),
    CASE(image_formats), CASE(image_no_access), CASE(image_and_its_buffer), CASE(image_2d_over_buffer),
    CASE(image_2d_and_its_buffer),
    CASE(svm_in_struct), CASE(svm_stores_pointers), CASE(svm_arena), CASE(svm_fine), CASE(usm_indirect),
};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

/* Each case leaves some bytes unwritten, and then runs `target`. All that it writes is zeros, which only the calls
 * tell from the zeros that a capture starts new memory with. */
#include "harness.h"

enum { SIZE = 4096, WIDTH = 64, HEIGHT = 16 };
static char zeros[SIZE];

static const char *const KERNELS = SRC(
    kernel void target(global uchar *data) { data[0] = 1; }
    kernel void clear(global uchar *data) { data[get_global_id(0)] = 0; }
    kernel void look(global const uchar *data, global uchar *copy) { copy[0] = data[0]; }
    kernel void cheat(global const uchar *data) { ((global uchar *)data)[9] = 1; });

static cl_kernel named(const char *name) {
    static cl_program program;
    if (!program) program = build(source(KERNELS), "-cl-kernel-arg-info");
    return kernel(program, name);
}

static cl_mem fresh(void) { return buffer(CL_MEM_READ_WRITE, SIZE, NULL); }

static void run_on(cl_kernel k, cl_mem mem) {
    ARG(k, 0, mem);
    launch(k, 1);
}

static void finish_with(cl_mem mem) {
    run_on(named("target"), mem);
    OK(clFinish(queue));
}

static void write_to(cl_command_queue on, cl_mem mem, size_t offset, size_t size) {
    OK(clEnqueueWriteBuffer(on, mem, CL_FALSE, offset, size, zeros, 0, NULL, NULL));
}

static void map(cl_mem mem, cl_map_flags flags, size_t offset, size_t size) {
    void *mapped = NEW(clEnqueueMapBuffer(queue, mem, CL_TRUE, flags, offset, size, 0, NULL, NULL, &err));
    OK(clEnqueueUnmapMemObject(queue, mem, mapped, 0, NULL, NULL));
}

static cl_mem picture(cl_image_desc desc) {
    return image(CL_MEM_READ_WRITE, (cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, desc, NULL);
}

static cl_mem fresh_picture(void) {
    return picture((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT});
}

static void untouched(void) { finish_with(fresh()); }
static void from_host(void) { finish_with(upload(zeros, SIZE)); }
static void lent(void) { finish_with(buffer(CL_MEM_USE_HOST_PTR, SIZE, zeros)); }

static void by_range(void) {
    cl_mem mem = fresh();
    write_to(queue, mem, 0, 100);
    OK(clEnqueueFillBuffer(queue, mem, zeros, 4, 200, 100, 0, NULL, NULL));
    OK(clEnqueueCopyBuffer(queue, upload(zeros, SIZE), mem, 8, 400, 100, 0, NULL, NULL));
    map(mem, CL_MAP_WRITE, 600, 100);
    map(mem, CL_MAP_READ, 800, 100);
    download(mem, SIZE);
    finish_with(mem);
}

static void by_rectangle(void) {
    cl_mem mem = fresh();
    size_t start[3] = {0}, origin[] = {10, 1, 0}, later[] = {0, 0, 1}, region[] = {20, 2, 1};
    OK(clEnqueueWriteBufferRect(queue, mem, CL_TRUE, origin, start, region, 100, 0, 0, 0, zeros, 0, NULL, NULL));
    OK(clEnqueueCopyBufferRect(queue, upload(zeros, SIZE), mem, start, later, region, 0, 0, 50, 1000, 0, NULL, NULL));
    finish_with(mem);
}

static void through_sub_buffers(void) {
    cl_mem mem = fresh();
    write_to(queue, sub_buffer(mem, 2048, 1024), 0, 100);
    write_to(queue, mem, 1000, 124);
    finish_with(sub_buffer(mem, 1024, 2048));
}

static void image_rows(void) {
    cl_mem mem = fresh_picture();
    size_t origin[] = {0, 1, 0}, rows[] = {WIDTH, 2, 1}, corner[] = {WIDTH - 1, HEIGHT - 1, 0}, pixel[] = {1, 1, 1};
    OK(clEnqueueWriteImage(queue, mem, CL_TRUE, origin, rows, 0, 0, zeros, 0, NULL, NULL));
    OK(clEnqueueFillImage(queue, mem, zeros, corner, pixel, 0, NULL, NULL));

    run_on(target(SRC(kernel void target(write_only image2d_t out) { write_imageui(out, (int2)0, (uint4)1); }), ""), mem);
    OK(clFinish(queue));
}

static void from_an_image(void) {
    cl_mem mem = fresh();
    size_t start[3] = {0}, region[] = {5, 2, 1};
    OK(clEnqueueCopyImageToBuffer(queue, fresh_picture(), mem, start, region, 16, 0, NULL, NULL));
    finish_with(mem);
}

static void through_an_image(void) {
    cl_mem mem = fresh();
    cl_mem view = picture((cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = SIZE / 4, .buffer = mem});
    size_t start[3] = {0}, region[] = {SIZE / 4, 1, 1};
    OK(clEnqueueWriteImage(queue, view, CL_TRUE, start, region, 0, 0, zeros, 0, NULL, NULL));
    finish_with(mem);
}

/* The last `clear` comes after the layer has learnt to pass that kernel over. */
static void by_an_earlier_kernel(void) {
    cl_kernel clear = named("clear"), last = named("target");
    cl_mem mem = fresh(), other = fresh();
    EACH(i, 3) run_on(clear, other);
    run_on(clear, mem);
    run_on(last, mem);
    OK(clFinish(queue));
}

static void only_given_to_a_kernel(void) {
    cl_mem mem = fresh();
    ARG(named("clear"), 0, mem);
    finish_with(mem);
}

static void only_read_by_a_kernel(void) {
    cl_mem mem = fresh();
    cl_kernel look = named("look");
    ARG(look, 1, fresh());
    run_on(look, mem);
    finish_with(mem);
}

/* The specification forbids this, and drivers allow it. */
static void read_only_and_cleared(void) {
    cl_mem mem = buffer(CL_MEM_READ_ONLY, BYTES, NULL);
    run_on(named("clear"), mem);
    finish_with(mem);
}

static void behind_a_cast(void) {
    cl_mem mem = fresh();
    run_on(named("cheat"), mem);
    finish_with(mem);
}

static void do_nothing(void *args) { (void)args; }

static void by_a_native_kernel(void) {
    REQUIRE(DEVICE_INFO(cl_bitfield, CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL, "native kernels");
    cl_mem mem = fresh(), args = mem;
    const void *slot = &args;
    OK(clEnqueueNativeKernel(queue, do_nothing, &args, sizeof args, 1, &mem, &slot, 0, NULL, NULL));
    finish_with(mem);
}

/* Of two writes that are enqueued after the kernel, the one on the other queue runs before it. */
static void overtaken(void) {
    cl_command_queue other = new_queue(0);
    cl_kernel k = named("target");
    cl_event go = user_event();
    cl_mem mem = fresh();
    ARG(k, 0, mem);
    OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &(size_t){1}, NULL, 1, &go, NULL));

    write_to(other, mem, 0, 100);
    OK(clFinish(other));
    write_to(queue, mem, 200, 100);
    OK(clSetUserEventStatus(go, CL_COMPLETE));
    OK(clFinish(queue));
}

/* The kernel also runs by itself, on an argument that it got after it was recorded. */
static void by_a_command_buffer(void) {
    require_extension("cl_khr_command_buffer");
    cl_mem mem = fresh();
    cl_kernel clear = named("clear");
    ARG(clear, 0, sub_buffer(mem, 1024, 1024));

    cl_command_buffer_khr commands = NEW(EXT(clCreateCommandBufferKHR)(1, &queue, NULL, &err));
    OK(EXT(clCommandNDRangeKernelKHR)(commands, NULL, NULL, clear, 1, NULL, &(size_t){1024}, NULL, 0, NULL, NULL, NULL));
    OK(EXT(clFinalizeCommandBufferKHR)(commands));
    ARG(clear, 0, sub_buffer(mem, 3072, 1024));
    OK(EXT(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL));
    launch(clear, 1024);
    finish_with(mem);
}

static void by_an_unknown_command(void) {
    cl_mem mem = fresh();
    OK(((cl_int(*)(cl_command_queue))extension_function("clEnqueueScribbleVENDOR"))(queue));
    finish_with(mem);
}

static char *fresh_svm(void) {
    REQUIRE(version() >= 20 && DEVICE_INFO(cl_bitfield, CL_DEVICE_SVM_CAPABILITIES), "SVM");
    return clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
}

static void run_on_svm(cl_kernel k, void *svm) {
    OK(clSetKernelArgSVMPointer(k, 0, svm));
    launch(k, 1);
    OK(clFinish(queue));
}

static void svm_by_range(void) {
    char *svm = fresh_svm();
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, svm, zeros, 100, 0, NULL, NULL));
    OK(clEnqueueSVMMemFill(queue, svm + 200, zeros, 4, 100, 0, NULL, NULL));
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, svm + 400, 100, 0, NULL, NULL));
    OK(clEnqueueSVMUnmap(queue, svm + 400, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, upload(zeros, SIZE), CL_TRUE, 0, 100, svm + 600, 0, NULL, NULL));
    run_on_svm(named("target"), svm);
}

/* The host writes with no map, which only works where it shares the device's memory. */
static void svm_without_a_map(void) {
    char *svm = fresh_svm();
    svm[9] = 1;
    run_on_svm(named("target"), svm);
}

static void fine_grained_svm(void) {
    REQUIRE(DEVICE_INFO(cl_bitfield, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER, "fine-grained SVM");
    run_on_svm(named("target"), clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, SIZE, 0));
}

static void svm_by_an_earlier_kernel(void) {
    cl_kernel clear = named("clear"), last = named("target");
    char *svm = fresh_svm(), *other = fresh_svm();
    EACH(i, 3) run_on_svm(clear, other);
    run_on_svm(clear, svm + 100);
    run_on_svm(last, svm);
}

static const struct test_case CASES[] = {
    CASE(untouched), CASE(from_host), CASE(lent), CASE(by_range), CASE(by_rectangle), CASE(through_sub_buffers),
    CASE(image_rows), CASE(from_an_image), CASE(through_an_image), CASE(by_an_earlier_kernel),
    CASE(only_given_to_a_kernel), CASE(only_read_by_a_kernel), CASE(behind_a_cast), CASE(by_a_native_kernel),
    CASE(overtaken), CASE(by_a_command_buffer), CASE(by_an_unknown_command), CASE(svm_by_range),
    CASE(svm_without_a_map), CASE(fine_grained_svm), CASE(svm_by_an_earlier_kernel), CASE(read_only_and_cleared),
};

int main(int argc, char **argv) { return run_cases(argc, argv, CASES, COUNT(CASES)); }

/* Each case uses a function that it fetches by address, or an extension, around one dispatch of `target`. Then it runs
 * `plain`, which has nothing to do with either. Most need the driver of tests/cli/support/vendor.c. */
#include "harness.h"

#define CORE(name) ((__typeof__(&name))extension_function(#name))
/* Calls a function that the headers may not declare. All its arguments must fit a register. */
#define CALL(result, name, ...) ((result(*)(void *, ...))extension_function(#name))(__VA_ARGS__)

enum { PRIVATE_ADDRESS = 0x5000, DEVICE_ADDRESS = 0x5001, DEVICE_POINTERS = 0x5002, SVM_INDIRECT_ACCESS = 0x11BB };
enum { BATCH_SIZE_ARM = 0x41E5, UNKNOWN_PARAMETER = 0x7777 };

static const char *const COUNTING = SRC(kernel void target(global uint *data, ulong n) { data[get_global_id(0)] += n; });

static cl_kernel counting(void) {
    cl_kernel k = target(COUNTING, "");
    ARG(k, 0, upload(noise(BYTES), BYTES));
    ARG(k, 1, (cl_ulong)1);
    return k;
}

static void finish_with(cl_kernel k) {
    launch(k, N);
    OK(clFinish(queue));

    cl_kernel plain = kernel(build(source(SRC(kernel void plain(global uint *data) { data[0]++; })), ""), "plain");
    ARG(plain, 0, upload(noise(BYTES), BYTES));
    launch(plain, 1);
    OK(clFinish(queue));
}

static void finish_on(cl_mem mem) {
    cl_kernel k = counting();
    ARG(k, 0, mem);
    finish_with(k);
}

static void finish_after_exec_info(cl_uint name, size_t size, const void *value) {
    cl_kernel k = counting();
    OK(clSetKernelExecInfo(k, name, size, value));
    finish_with(k);
}

static void core_by_address(void) {
    const char *text = COUNTING;
    cl_program program = NEW(CORE(clCreateProgramWithSource)(context, 1, &text, NULL, &err));
    OK(CORE(clBuildProgram)(program, 1, &device, "", NULL, NULL));
    cl_kernel k = NEW(CORE(clCreateKernel)(program, "target", &err));
    cl_mem mem = NEW(CORE(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, BYTES, noise(BYTES), &err));
    OK(CORE(clSetKernelArg)(k, 0, sizeof mem, &mem));
    OK(CORE(clSetKernelArg)(k, 1, sizeof(cl_ulong), &(cl_ulong){5}));
    OK(CORE(clEnqueueNDRangeKernel)(queue, k, 1, NULL, &(size_t){N}, NULL, 0, NULL, NULL));
    OK(clFinish(queue));
}

static void constant_by_address(void) {
    cl_program program = spirv("spec_constant.spv");
    OK(CORE(clSetProgramSpecializationConstant)(program, 7, sizeof(cl_uint), &(cl_uint){99}));
    run_job(kernel(build(program, ""), "target"), 99);
}

static void by_groups(void) {
    OK(CALL(cl_int, clEnqueueNDCountKernelINTEL, queue, counting(), 1, NULL, &(size_t){N / 4}, &(size_t){4}, 0, NULL, NULL));
    OK(clFinish(queue));
}

static cl_program with_a_variable(cl_kernel *k) {
    const char *text = SRC(global uint factor = 1; kernel void target(global uint *data) { data[get_global_id(0)] *= factor; });
    cl_program program = build(source(text), modern_c());
    *k = kernel(program, "target");
    ARG(*k, 0, upload(noise(BYTES), BYTES));
    return program;
}

static void variable_written(void) {
    cl_kernel k;
    cl_program program = with_a_variable(&k);
    OK(CALL(cl_int, clEnqueueWriteGlobalVariableINTEL, queue, program, "factor", CL_TRUE, sizeof(cl_uint), (size_t)0,
            &(cl_uint){3}, 0, NULL, NULL));
    finish_with(k);
}

static void variable_pointed_to(void) {
    cl_kernel k;
    cl_uint *factor;
    OK(CALL(cl_int, clGetDeviceGlobalVariablePointerINTEL, device, with_a_variable(&k), "factor", NULL, &factor));
    *factor = 3;
    finish_with(k);
}

static void host_pipe(void) {
    cl_kernel k = counting();
    cl_program program;
    OK(clGetKernelInfo(k, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    OK(CALL(cl_int, clEnqueueWriteHostPipeINTEL, queue, program, "pipe", CL_TRUE, "", (size_t)1, 0, NULL, NULL));
    finish_with(k);
}

static cl_mem with_device_address(void) {
    cl_mem_properties properties[] = {PRIVATE_ADDRESS, CL_TRUE, 0};
    return NEW(clCreateBufferWithProperties(context, properties, CL_MEM_READ_WRITE, BYTES, NULL, &err));
}

static void device_address(void) { finish_on(with_device_address()); }

static void device_address_as_a_number(void) {
    cl_ulong address;
    OK(clGetMemObjectInfo(with_device_address(), DEVICE_ADDRESS, sizeof address, &address, NULL));
    cl_kernel k = counting();
    ARG(k, 1, address + 8);
    finish_with(k);
}

static cl_mem imported_memory(void) {
    return NEW(CALL(cl_mem, clImportMemoryARM, context, (cl_mem_flags)CL_MEM_READ_WRITE, NULL, noise(BYTES), (size_t)BYTES, &err));
}

static void imported(void) { finish_on(imported_memory()); }
static void part_of_imported(void) { finish_on(sub_buffer(imported_memory(), 0, BYTES)); }

static void arm_svm(void) {
    cl_kernel k = counting();
    void *svm = CALL(void *, clSVMAllocARM, context, (cl_mem_flags)CL_MEM_READ_WRITE, (size_t)BYTES, 0);
    OK(CALL(cl_int, clSetKernelArgSVMPointerARM, k, 0, svm));
    finish_with(k);
}

static void unified_svm(void) {
    cl_kernel k = counting();
    OK(clSetKernelArgSVMPointer(k, 0, NEW(CALL(void *, clSVMAllocWithPropertiesKHR, context, NULL, 0, (size_t)BYTES, &err))));
    finish_with(k);
}

static void device_pointers(void) { finish_after_exec_info(DEVICE_POINTERS, sizeof(cl_ulong), &(cl_ulong){4096}); }
static void indirect_svm(void) { finish_after_exec_info(SVM_INDIRECT_ACCESS, sizeof(cl_bool), &(cl_bool){CL_TRUE}); }
static void unknown_parameter(void) { finish_after_exec_info(UNKNOWN_PARAMETER, sizeof queue, &queue); }
static void scheduling_hint(void) { finish_after_exec_info(BATCH_SIZE_ARM, sizeof(cl_uint), &(cl_uint){4}); }

static void plane(void) {
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2 * N, .image_height = 2};
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    desc.buffer = image(CL_MEM_READ_WRITE, format, desc, NULL);
    desc.image_width = N;

    cl_kernel k = target(SRC(kernel void target(write_only image2d_t out) { write_imageui(out, (int2)0, (uint4)1); }), "");
    ARG(k, 0, image(CL_MEM_READ_WRITE, format, desc, NULL));
    finish_with(k);
}

/* Of two command buffers, the first holds a vendor's command. */
static void unknown_command(void) {
    require_extension("cl_khr_command_buffer");
    EACH(i, 2) {
        cl_command_buffer_khr commands = NEW(EXT(clCreateCommandBufferKHR)(1, &queue, NULL, &err));
        if (i == 0) OK(CALL(cl_int, clCommandScribbleVENDOR, commands));
        OK(EXT(clCommandNDRangeKernelKHR)(commands, NULL, NULL, counting(), 1, NULL, &(size_t){N}, NULL, 0, NULL, NULL, NULL));
        OK(EXT(clFinalizeCommandBufferKHR)(commands));
        OK(EXT(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL));
        OK(clFinish(queue));
    }
}

/* The kernel may follow pointers to two allocations, after a free of the smaller one that the driver rejects. */
static void rejected_free(void) {
    void *svm[] = {svm_upload(noise(16), 16), svm_upload(noise(32), 32)};
    CHECK(clEnqueueSVMFree(queue, 1, svm, NULL, NULL, 1, NULL, NULL) == CL_INVALID_EVENT_WAIT_LIST);
    finish_after_exec_info(CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof svm, svm);
}

static const struct test_case CASES[] = {
    CASE(core_by_address), CASE(constant_by_address), CASE(by_groups), CASE(variable_written), CASE(variable_pointed_to),
    CASE(host_pipe), CASE(device_address), CASE(device_address_as_a_number), CASE(imported), CASE(part_of_imported),
    CASE(arm_svm), CASE(unified_svm), CASE(device_pointers), CASE(indirect_svm), CASE(unknown_parameter),
    CASE(scheduling_hint), CASE(plane), CASE(unknown_command), CASE(rejected_free),
};

int main(int argc, char **argv) { return run_cases(argc, argv, CASES, COUNT(CASES)); }

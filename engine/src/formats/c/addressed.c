/* Where each SVM or USM allocation is now, and where it was in the application. */
static struct { unsigned char *now; size_t size; uint64_t then; int is_usm; } addressed[ALLOCATIONS];

enum kind { SVM, USM_HOST, USM_DEVICE, USM_SHARED };

/* A function of cl_intel_unified_shared_memory, or NULL if the device lacks that. */
static void *usm_function(const char *name) {
    static char extensions[1 << 16];
    cl_platform_id platform;
    OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    OK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
    return strstr(extensions, "cl_intel_unified_shared_memory") ? clGetExtensionFunctionAddressForPlatform(platform, name) : NULL;
}

/* SVM stands in for USM on a device that has none. */
static void allocate(int index, enum kind kind, size_t size, uint64_t then) {
    void *(*on_host)(cl_context, const cl_ulong *, size_t, cl_uint, cl_int *) = usm_function("clHostMemAllocINTEL");
    void *(*on_device)(cl_context, cl_device_id, const cl_ulong *, size_t, cl_uint, cl_int *) =
        usm_function(kind == USM_SHARED ? "clSharedMemAllocINTEL" : "clDeviceMemAllocINTEL");
    addressed[index].is_usm = kind != SVM && on_device;
    addressed[index].size = size;
    addressed[index].then = then;
    if (!addressed[index].is_usm) addressed[index].now = clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0);
    else if (kind == USM_HOST) addressed[index].now = on_host(context, NULL, size, 0, &status);
    else addressed[index].now = on_device(context, device, NULL, size, 0, &status);
    if (!addressed[index].now) FAIL("cannot allocate %zu bytes of SVM or USM", size);
}

/* Copies the whole of an allocation, to it or from it. */
static cl_int copy(int index, void *to, const void *from) {
    __typeof__(&clEnqueueSVMMemcpy) enqueue = addressed[index].is_usm ? usm_function("clEnqueueMemcpyINTEL") : (void *)clEnqueueSVMMemcpy;
    return enqueue(queue, CL_TRUE, to, from, addressed[index].size, 0, NULL, NULL);
}

MAY_BE_UNUSED static cl_int set_pointer(cl_kernel kernel, cl_uint argument, int index, size_t offset) {
    __typeof__(&clSetKernelArgSVMPointer) set =
        addressed[index].is_usm ? usm_function("clSetKernelArgMemPointerINTEL") : (void *)clSetKernelArgSVMPointer;
    return set(kernel, argument, addressed[index].now + offset);
}

/* Tells the driver of all that stored pointers may lead into. */
static void declare_reachable(cl_kernel kernel) {
    enum { INDIRECT_HOST_ACCESS = 0x4200, USM_PTRS = 0x4203 };
    for (int is_usm = 0; is_usm < 2; is_usm++) {
        void *pointers[ALLOCATIONS];
        size_t count = 0;
        for (size_t i = 0; i < ALLOCATIONS; i++)
            if (addressed[i].now && addressed[i].is_usm == is_usm) pointers[count++] = addressed[i].now;
        if (!count) continue;
        /* Intel's CPU runtime refuses a list of USM pointers without these three. */
        for (cl_uint access = INDIRECT_HOST_ACCESS; is_usm && access < USM_PTRS; access++)
            clSetKernelExecInfo(kernel, access, sizeof(cl_bool), &(cl_bool){CL_TRUE});
        OK(clSetKernelExecInfo(kernel, is_usm ? USM_PTRS : CL_KERNEL_EXEC_INFO_SVM_PTRS, count * sizeof *pointers, pointers));
    }
}

/* Turns stored pointers into today's addresses. With `expected`, it turns back those that differ from it. */
MAY_BE_UNUSED static void move_pointers(void *memory, size_t size, const unsigned char *expected) {
    unsigned char *bytes = memory;
    for (size_t at = 0; at + 8 <= size; at += 8) {
        uint64_t word, nearest = UINT64_MAX;
        if (expected && !memcmp(bytes + at, expected + at, 8)) continue;
        memcpy(&word, bytes + at, 8);
        for (size_t i = 0; i < ALLOCATIONS; i++) {
            uint64_t now = (uintptr_t)addressed[i].now, offset = word - (expected ? now : addressed[i].then);
            if (!addressed[i].then || offset > addressed[i].size || offset >= nearest) continue;
            uint64_t moved = (expected ? addressed[i].then : now) + offset;
            memcpy(bytes + at, &moved, 8);
            nearest = offset;
        }
    }
}

/* What only an application for Windows does. As in the corpus, the dispatch under test is the kernel `target`. */
#include "harness.h"

static void plain(void) { run_job(target(SCALE, "-DFACTOR=3"), 3); }

static void overwrite(void *place, void *function) {
    DWORD rights;
    CHECK(VirtualProtect(place, sizeof function, PAGE_READWRITE, &rights));
    *(void **)place = function;
}

/* ---- the loader's layer ---- */

static BOOL WINAPI tell_of_medium_integrity(HANDLE token, TOKEN_INFORMATION_CLASS kind, void *out, DWORD room, DWORD *size) {
    BOOL answered = GetTokenInformation(token, kind, out, room, size);
    if (answered && kind == TokenIntegrityLevel) {
        *GetSidSubAuthority(((TOKEN_MANDATORY_LABEL *)out)->Label.Sid, 0) = SECURITY_MANDATORY_MEDIUM_RID;
    }
    return answered;
}

/* Under Wine and on hosted runners, each process is elevated. This one's loader takes it for an ordinary one. */
static void not_elevated(void) {
    char *loader = (char *)GetModuleHandleA("OpenCL.dll");
    IMAGE_NT_HEADERS *headers = (void *)(loader + ((IMAGE_DOS_HEADER *)loader)->e_lfanew);
    IMAGE_DATA_DIRECTORY imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
    void **functions = (void **)(loader + imports.VirtualAddress);
    void *real = GetProcAddress(GetModuleHandleA("advapi32"), "GetTokenInformation");
    EACH(i, imports.Size / sizeof *functions) if (functions[i] == real) overwrite(&functions[i], tell_of_medium_integrity);
    open_device();
    plain();
}

/* ---- libraries ---- */

static void plugin(void) {
    HMODULE library = LoadLibraryA("plugin.dll");
    CHECK(library);
    ((void (*)(void))GetProcAddress(library, "work"))();
    CHECK(FreeLibrary(library));
}

/* Loads copies of the loader under other names, as Python packages bring them, and returns the last. */
static HMODULE load_copies(int count) {
    char path[MAX_PATH], name[MAX_PATH];
    HMODULE copy = NULL;
    CHECK(GetModuleFileNameA(GetModuleHandleA("OpenCL.dll"), path, sizeof path));
    EACH(i, count) {
        snprintf(name, sizeof name, ".\\OpenCL-%d.dll", (int)i);
        CHECK(CopyFileA(path, name, FALSE) && (copy = LoadLibraryA(name)));
    }
    return copy;
}

#define FOUND_IN(library, name) ((__typeof__(&name))GetProcAddress(library, #name))

static cl_kernel idle_kernel_of(HMODULE loader) {
    return NEW(FOUND_IN(loader, clCreateKernel)(build(source("kernel void other(void) {}"), NULL), "other", &err));
}

static void second_loader(void) {
    HMODULE copy = load_copies(1);
    OK(FOUND_IN(copy, clEnqueueNDRangeKernel)(queue, idle_kernel_of(copy), 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
    plain();
}

static void task_in_eighth_loader(void) {
    HMODULE copy = load_copies(7);
    OK(FOUND_IN(copy, clEnqueueTask)(queue, idle_kernel_of(copy), 0, NULL, NULL));
    plain();
}

static void unused_loaders(void) {
    load_copies(7);
    plain();
}

static void ninth_loader(void) {
    load_copies(8);
    plain();
}

/* ---- child processes ---- */

static PROCESS_INFORMATION start(const char *name, DWORD flags, void *environment) {
    char *line;
    PROCESS_INFORMATION child;
    CHECK(asprintf(&line, "\"%s\" %s", beside_program("situations.exe"), name) > 0);
    CHECK(CreateProcessA(NULL, line, NULL, NULL, FALSE, flags, environment, NULL, &(STARTUPINFOA){sizeof(STARTUPINFOA)}, &child));
    return child;
}

static void expect_success(PROCESS_INFORMATION child) {
    DWORD status;
    CHECK(WaitForSingleObject(child.hProcess, INFINITE) == WAIT_OBJECT_0);
    CHECK(GetExitCodeProcess(child.hProcess, &status) && status == RIGHT);
}

static void child_through_shell(void) { CHECK(system("situations plain") == 0); }

static void child_outside_the_job(void) { expect_success(start("plain", CREATE_BREAKAWAY_FROM_JOB, NULL)); }

static void child_suspended(void) {
    PROCESS_INFORMATION child = start("plain", CREATE_SUSPENDED, NULL);
    CHECK(ResumeThread(child.hThread) == 1);
    expect_success(child);
}

static void child_with_own_environment(void) {
    char *variables;
    CHECK(asprintf(&variables, "PATH=%s%cSystemRoot=%s%c", getenv("PATH"), 0, getenv("SystemRoot"), 0) > 0);
    expect_success(start("plain", 0, variables));
}

static void child_left_behind(void) { start("plain", 0, NULL); }

/* ---- ends ---- */

static void crash(void) {
    plain();
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    *(volatile int *)NULL = 1;
}

static void status_256(void) {
    plain();
    ExitProcess(256);
}

/* The kernel is still held back when its enqueue returns, and nobody waits for it. */
static void exit_without_waiting(void) {
    cl_kernel k = target(SCALE, "-DFACTOR=5");
    bind_job(k);
    cl_event gate = user_event();
    OK(clEnqueueNDRangeKernel(queue, k, 1, NULL, &(size_t){N}, NULL, 1, &gate, NULL));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

/* Wine's own handler ends a process with the status 0. */
static BOOL WINAPI end_as_windows_does(DWORD event) { ExitProcess(STATUS_CONTROL_C_EXIT); }

static void never_end(void) {
    CHECK(SetConsoleCtrlHandler(end_as_windows_does, TRUE));
    plain();
    write_file(".", "ready", "", 0);
    Sleep(INFINITE);
}

/* Presses Ctrl-C in the console of the process that PROCESS names. */
static void press_ctrl_c(void) {
    FreeConsole();
    CHECK(AttachConsole(atoi(getenv("PROCESS"))) && SetConsoleCtrlHandler(NULL, TRUE));
    CHECK(GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0));
}

/* ---- Direct3D ---- */

static cl_mem CL_API_CALL share_buffer(cl_context shared, cl_mem_flags flags, ID3D11Buffer *resource, cl_int *status) {
    return (*(cl_icd_dispatch **)shared)->clCreateBuffer(shared, flags | CL_MEM_COPY_HOST_PTR, BYTES, resource, status);
}

static int hand_overs;

static cl_int CL_API_CALL hand_over(cl_command_queue used, cl_uint count, const cl_mem *objects, cl_uint waits,
                                    const cl_event *wait_list, cl_event *event) {
    CHECK(used == queue && count == 1 && objects && !waits && !wait_list && !event);
    hand_overs++;
    return CL_SUCCESS;
}

/* The driver is given the functions of cl_khr_d3d11_sharing. They take plain memory for a resource. */
static void direct3d(void) {
    cl_icd_dispatch *driver = *(cl_icd_dispatch **)context;
    overwrite(&driver->clCreateFromD3D11BufferKHR, share_buffer);
    overwrite(&driver->clEnqueueAcquireD3D11ObjectsKHR, hand_over);
    overwrite(&driver->clEnqueueReleaseD3D11ObjectsKHR, hand_over);

    cl_kernel k = target(SCALE, "-DFACTOR=7");
    struct job job = bind_job(k);
    job.in = noise(BYTES);
    cl_mem shared = NEW(EXT(clCreateFromD3D11BufferKHR)(context, CL_MEM_READ_ONLY, (void *)job.in, &err));
    ARG(k, 0, shared);
    OK(EXT(clEnqueueAcquireD3D11ObjectsKHR)(queue, 1, &shared, 0, NULL, NULL));
    launch(k, N);
    OK(EXT(clEnqueueReleaseD3D11ObjectsKHR)(queue, 1, &shared, 0, NULL, NULL));
    expect_job(job, 7);
    CHECK(hand_overs == 2);
}

static void not_elevated_direct3d(void) {
    not_elevated();
    direct3d();
}

/* ---- a program of the test's choice ---- */

static char *text_of(const char *name) {
    char *text = calloc(1, 1 << 16);
    FILE *file = fopen(name, "rb");
    CHECK(file && fread(text, 1, 1 << 15, file) < 1 << 15);
    return text;
}

/* Builds k.cl of the working folder with options.txt, and runs it on an input and an output. */
static void from_files(void) {
    cl_kernel k = target(text_of("k.cl"), text_of("options.txt"));
    bind_job(k);
    launch(k, N);
    OK(clFinish(queue));
}

static const struct test_case cases[] = {
    CASE(plain), LAUNCHER(not_elevated), LAUNCHER(plugin),
    CASE(second_loader), CASE(task_in_eighth_loader), CASE(unused_loaders), CASE(ninth_loader),
    LAUNCHER(child_through_shell), LAUNCHER(child_outside_the_job), LAUNCHER(child_suspended),
    LAUNCHER(child_with_own_environment), LAUNCHER(child_left_behind),
    CASE(crash), CASE(status_256), CASE(exit_without_waiting), CASE(never_end), LAUNCHER(press_ctrl_c),
    CASE(direct3d), LAUNCHER(not_elevated_direct3d), CASE(from_files),
};

int main(int argc, char **argv) { return run_cases(argc, argv, cases, COUNT(cases)); }

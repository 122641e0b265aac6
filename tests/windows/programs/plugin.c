/* A DLL that uses OpenCL. With EARLY set, it does so as it is loaded. */
#include "harness.h"

__declspec(dllexport) void work(void) {
    open_device();
    run_job(target(SCALE, "-DFACTOR=9"), 9);
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved) {
    if (reason == DLL_PROCESS_ATTACH && getenv("EARLY")) work();
    return TRUE;
}

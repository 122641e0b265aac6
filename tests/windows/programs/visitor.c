/* Loads OpenCL.dll, asks whether it has a function, and frees it, as a program does that may not want OpenCL. Then it
 * uses OpenCL after all, from another address. */
#define main use_opencl
#include "dlopen_app.c"
#undef main

int main(void) {
    HMODULE loader = LoadLibraryW(L"OpenCL.dll");
    CHECK(loader && GetProcAddress(loader, "clGetPlatformIDs") && FreeLibrary(loader));
    CHECK(!GetModuleHandleW(L"OpenCL.dll"));
    CHECK(VirtualAlloc(loader, 4096, MEM_RESERVE, PAGE_NOACCESS) == loader);
    return use_opencl();
}

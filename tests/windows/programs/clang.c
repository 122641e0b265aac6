/* Stands for LLVM's clang.exe under Wine. It runs the clang inside zig.exe, which lies beside it and lacks only the
 * headers of OpenCL C. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(void) {
    static char line[1 << 15];
    char folder[MAX_PATH];
    GetModuleFileNameA(NULL, folder, sizeof folder);
    *strrchr(folder, '\\') = 0;

    const char *own = GetCommandLineA();
    const char *arguments = own[0] == '"' ? strchr(own + 1, '"') + 1 : own + strcspn(own, " ");
    snprintf(line, sizeof line, "\"%s\\zig.exe\" clang -isystem \"%s\\include\" %s", folder, folder, arguments);

    DWORD status = 1;
    PROCESS_INFORMATION clang;
    if (CreateProcessA(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &(STARTUPINFOA){sizeof(STARTUPINFOA)}, &clang)) {
        WaitForSingleObject(clang.hProcess, INFINITE);
        GetExitCodeProcess(clang.hProcess, &status);
    }
    return status;
}

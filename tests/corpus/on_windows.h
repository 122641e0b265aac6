/* What the programs take from POSIX, for MinGW. A case that needs fork is skipped. */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <process.h>

#define NO_FORK ({ fputs("skipped: needs fork\n", stderr); exit(77); -1; })
#define fork() NO_FORK
#define wait(status) (*(status) = NO_FORK)
#define mkdir(path, mode) _mkdir(path)
#define setenv(name, value, overwrite) _putenv_s(name, value)
#define unsetenv(name) _putenv_s(name, "")
#define pread(file, bytes, size, offset) (lseek(file, offset, SEEK_SET), read(file, bytes, size))
#define execl(...) ({ exit(_spawnl(_P_WAIT, __VA_ARGS__)); -1; })
#define dlopen(name, flags) LoadLibraryA(name)
#define dlsym(library, name) (void *)GetProcAddress(library, name)

/* Whole pages. Unlike the C library's aligned memory, no case may free them. */
#define aligned_alloc(alignment, size) VirtualAlloc(NULL, (size) ?: 1, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE)

#define EXECUTABLE(name) name ".exe"
#define LOADER "OpenCL.dll"
#define REMOVE_FOLDER "rmdir /s /q \"%s\""

static inline char *beside_program(const char *name) {
    char self[4096], *path;
    GetModuleFileNameA(NULL, self, sizeof self);
    return asprintf(&path, "%.*s\\%s", (int)(strrchr(self, '\\') - self), self, name) > 0 ? path : NULL;
}

static inline char *temp_dir(void) {
    char *path = _tempnam(NULL, "cl-case-");
    return _mkdir(path) == 0 ? path : NULL;
}

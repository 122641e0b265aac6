/* Preloaded into every command of a scene. Whatever a process writes to its standard error about a Rust panic is also
 * appended to the file that PANIC_LOG names, wherever that standard error leads. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char MARK[] = "panicked at";

static void append_to_log(const void *bytes, size_t size) {
    const char *path = getenv("PANIC_LOG");
    if (!path) return;

    int log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (log < 0) return;

    syscall(SYS_write, log, bytes, size);
    close(log);
}

ssize_t write(int file, const void *bytes, size_t size) {
    if (file == STDERR_FILENO && memmem(bytes, size, MARK, strlen(MARK))) append_to_log(bytes, size);
    return syscall(SYS_write, file, bytes, size);
}

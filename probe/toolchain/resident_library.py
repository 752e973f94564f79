"""The library that is preloaded into a resident. The host compiler, which nvcc needs anyway, builds it."""

#: A fork's descriptor for what it makes.
OUTPUT = 200
COMPILE, QUIT, FORKED = b"c", b"q", b"f"

#: A fork answers with the files that were looked for, a NUL, all its output and a NUL; or if it fails, with less.
SOURCE = r"""
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int input = -1, client = -1, printed = -1;
static off64_t position;

static void require(bool holds)
{
    if (!holds)
        _exit(1);
}

static int descriptor(const char* variable)
{
    return getenv(variable) ? atoi(getenv(variable)) : -1;
}

static bool isNamedBy(const char* variable, const char* path)
{
    return getenv(variable) && strcmp(getenv(variable), path) == 0;
}

static char block[1 << 16];

static void sendFile(int file)
{
    ssize_t size = 0;
    for (off_t at = 0; file >= 0 && (size = pread(file, block, sizeof block, at)) != 0; at += size)
        require(size > 0 && write(client, block, size) == size);
}

static void answer(int status, void*)
{
    require(status == 0 && fflush(NULL) == 0 && fcntl(client, F_SETFL, 0) == 0);
    sendFile(descriptor("TILESCOPE_RESIDENT_LOG"));
    require(write(client, "", 1) == 1);
    sendFile(printed);
    sendFile(OUTPUT);
    require(write(client, "", 1) == 1);
    _exit(0);
}

static bool hasOneThread()
{
    DIR* tasks = opendir("/proc/self/task");
    int count = 0;
    while (dirent* task = tasks ? readdir(tasks) : NULL)
        count += task->d_name[0] != '.';
    return tasks && closedir(tasks) == 0 && count == 1;
}

// Returns only in a fork, with what the worker has sent as `input`.
static void serve()
{
    pollfd listener = {descriptor("TILESCOPE_RESIDENT_SOCKET"), POLLIN, 0};
    require(hasOneThread());
    signal(SIGCHLD, SIG_IGN);
    for (;; close(client)) {
        char order = 0;
        require(poll(&listener, 1, IDLE_SECONDS * 1000) == 1 && (client = accept(listener.fd, NULL, NULL)) >= 0);
        if (read(client, &order, 1) == 1 && order == 'c' && fork() == 0)
            break;
        require(order != 'q');
    }
    signal(SIGCHLD, SIG_DFL);
    close(listener.fd);
    input = syscall(SYS_memfd_create, "input", 0);
    require(write(client, "f", 1) == 1 && dup2(syscall(SYS_memfd_create, "output", 0), OUTPUT) == OUTPUT);
    for (ssize_t size; (size = read(client, block, sizeof block)) != 0;)
        require(size > 0 && write(input, block, size) == size);
    require(lseek(input, 0, SEEK_SET) == 0 && on_exit(answer, NULL) == 0);

    // From here on, the only news on the socket is that the worker has gone.
    pollfd worker = {client, 0, 0};
    require(fcntl(client, F_SETOWN, getpid()) == 0 && fcntl(client, F_SETSIG, SIGKILL) == 0
            && fcntl(client, F_SETFL, O_ASYNC) == 0 && poll(&worker, 1, 0) == 0);
}

// cicc reads one file as a stream, and stops at its end.

static ssize_t readInput(void*, char* buffer, size_t most)
{
    ssize_t size = read(input, buffer, most);
    if (size == 0 && client < 0) {
        serve();
        size = read(input, buffer, most);
    }
    require(size >= 0);
    position += size;
    return size;
}

static int tell(void*, off64_t* offset, int whence)
{
    require(whence == SEEK_CUR && *offset == 0);
    *offset = position;
    return 0;
}

extern "C" FILE* fopen(const char* path, const char* mode)
{
    if (!isNamedBy("TILESCOPE_RESIDENT_STREAM", path))
        return ((FILE* (*)(const char*, const char*))dlsym(RTLD_NEXT, "fopen"))(path, mode);
    require(input < 0 && (input = open(path, O_RDONLY)) >= 0);
    const cookie_io_functions_t functions = {readInput, NULL, tell, NULL};
    return fopencookie(NULL, "r", functions);
}

// The preprocessor reads whole files, and stops as it opens the last.

static void note(const char* path)
{
    struct stat file = {};
    stat(path, &file);
    const long long changed = file.st_ctim.tv_sec * 1000000000LL + file.st_ctim.tv_nsec;
    require(dprintf(descriptor("TILESCOPE_RESIDENT_LOG"), "%llu %lld %s\n", 0ULL + file.st_ino, changed, path) > 0);
}

extern "C" int open(const char* path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const int mode = va_arg(rest, int);
    va_end(rest);
    if (isNamedBy("TILESCOPE_RESIDENT_INCLUDE", path)) {
        require(client < 0 && readlink("/proc/self/exe", block, sizeof block - 1) > 0);
        note(block);
        serve();
        require((printed = dup(1)) >= 0 && dup2(OUTPUT, 1) == 1);
        return input;
    }
    if (getenv("TILESCOPE_RESIDENT_INCLUDE") && (flags & O_ACCMODE) == O_RDONLY) {
        require(client < 0); // the log is not a fork's own
        note(path);
    }
    return openat(AT_FDCWD, path, flags, mode);
}

extern "C" int open64(const char*, int, ...) __attribute__((alias("open")));
"""

"""Keeps nvcc's compiler, cicc, stopped at the end of a kernel's headers, and forks it for each kernel.

Parsing those headers is three quarters of its time. Unlike a precompiled header, a fork is the same program in the same
state, reading the same bytes, so the PTX cannot differ. It is started by a worker, and so has a worker's confinement.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import re
import shutil
import signal
import socket
import subprocess
from collections.abc import Iterator

from .sharing import Shared, digest

MOST_RESIDENTS = 4
_IDLE_SECONDS = 900
_F_SETSIG = 10
_OUTPUT = 200
_COMPILE, _QUIT, _FORKED, _ENDED_WELL = b"c", b"q", b"f", b"\0"

#: Preloaded into cicc. It is built where it is needed, by the host compiler that nvcc needs anyway.
_LIBRARY = r"""
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static int input = -1, client = -1;
static off64_t position;

static void require(bool holds)
{
    if (!holds)
        _exit(1);
}

static void copy(int from, int to)
{
    static char block[1 << 16];
    for (ssize_t size; (size = read(from, block, sizeof block)) != 0;)
        require(size > 0 && write(to, block, size) == size);
}

static bool hasOneThread()
{
    DIR* tasks = opendir("/proc/self/task");
    int count = 0;
    while (dirent* task = tasks ? readdir(tasks) : NULL)
        count += task->d_name[0] != '.';
    return tasks && closedir(tasks) == 0 && count == 1;
}

static void answer(int status, void*)
{
    require(status == 0 && fcntl(client, F_SETFL, 0) == 0 && lseek(OUTPUT, 0, SEEK_SET) == 0);
    copy(OUTPUT, client);
    require(write(client, "", 1) == 1);
    _exit(0);
}

// Returns only in a fork, with the rest of a kernel as the input.
static void serve()
{
    pollfd listener = {atoi(getenv("TILESCOPE_CICC_SOCKET")), POLLIN, 0};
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
    require(dup2(syscall(SYS_memfd_create, "output", 0), OUTPUT) == OUTPUT && write(client, "f", 1) == 1);
    copy(client, input);
    require(lseek(input, 0, SEEK_SET) == 0 && on_exit(answer, NULL) == 0);

    // From here on, the only news on the socket is that the worker has gone.
    pollfd worker = {client, 0, 0};
    require(fcntl(client, F_SETOWN, getpid()) == 0 && fcntl(client, F_SETSIG, SIGKILL) == 0
            && fcntl(client, F_SETFL, O_ASYNC) == 0 && poll(&worker, 1, 0) == 0);
}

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
    const char* headers = getenv("TILESCOPE_CICC_INPUT");
    if (!headers || strcmp(path, headers) != 0)
        return ((FILE* (*)(const char*, const char*))dlsym(RTLD_NEXT, "fopen"))(path, mode);
    require(input < 0 && (input = open(path, O_RDONLY)) >= 0);
    const cookie_io_functions_t functions = {readInput, NULL, tell, NULL};
    return fopencookie(NULL, "r", functions);
}
"""


def end_of_headers(text: bytes) -> int:
    """Where the preprocessor's output last returns from an include; 0 if it never does."""
    end = len(text)
    while (end := text.rfind(b'" 2\n', 0, end)) >= 0:
        start = text.rfind(b"\n", 0, end) + 1
        if re.match(rb'# \d+ "', text[start:end]):
            return start
    return 0


class Cicc:
    def __init__(self, shared: Shared, command: list[str], variables: dict[str, str], host_compiler: str) -> None:
        """`command` lacks the input and the output."""
        self._shared = shared
        self._command = command
        self._variables = variables
        self._host_compiler = host_compiler

    def compile(self, headers: bytes, rest: bytes, key: str) -> bytes:
        """`key` stands for all but `rest`. A mistake in the source is an OSError too, since cicc is not heard."""
        # A fork has its parent's priority, and an edit must not get that of a sweep.
        folder = os.path.join(self._shared.place("residents"), digest(key, os.nice(0)))
        unusable = os.path.join(folder, "unusable")
        with socket.socket(socket.AF_UNIX) as link:
            with _locked(os.path.dirname(folder)):
                if os.path.exists(unusable):
                    raise ChildProcessError("cicc has not stopped after these headers before")
                is_new = not _connect(link, folder)
                if is_new:
                    self._start(folder, headers)
                    _connect(link, folder)
                link.send(_COMPILE, socket.MSG_NOSIGNAL)
                _touch(folder)
            if not _has_forked(link):
                if is_new:
                    open(unusable, "wb").close()
                raise ChildProcessError("cicc did not stop after the headers")
            link.sendall(rest, socket.MSG_NOSIGNAL)
            link.shutdown(socket.SHUT_WR)
            answer = b"".join(iter(lambda: link.recv(1 << 20), b""))
        if len(answer) < 2 or not answer.endswith(_ENDED_WELL):
            raise ChildProcessError("cicc failed")
        return answer[:-1]

    def _library(self) -> str:
        path = os.path.join(self._shared.folder, "resident.so")
        if not os.path.exists(path):
            flags = ["-x", "c++", "-shared", "-fPIC", "-w", "-fno-exceptions", "-Wl,--as-needed"]
            flags += [f"-DOUTPUT={_OUTPUT}", f"-DIDLE_SECONDS={_IDLE_SECONDS}"]
            command = [self._host_compiler, *flags, "-", "-o", path + ".new", "-ldl"]
            subprocess.run(command, input=_LIBRARY.encode(), capture_output=True, check=True)
            os.replace(path + ".new", path)
        return path

    def _start(self, folder: str, headers: bytes) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        _make_room(os.path.dirname(folder))
        os.mkdir(folder)
        source = os.path.join(folder, "headers.ii")
        with open(source, "wb") as file:
            file.write(headers)
        environment = {**os.environ.copy(), **self._variables, "TMPDIR": folder, "TILESCOPE_CICC_INPUT": source}
        environment["LD_PRELOAD"] = f"{self._library()} {environment.get('LD_PRELOAD', '')}"
        with socket.socket(socket.AF_UNIX) as listener, contextlib.ExitStack() as stack:
            listener.bind(stack.enter_context(_address(folder)))
            listener.listen(socket.SOMAXCONN)
            lifeline = os.open(f"/proc/self/fd/{self._shared.lifeline}", os.O_RDONLY | os.O_NONBLOCK)
            stack.callback(os.close, lifeline)
            fcntl.fcntl(lifeline, _F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

            def outlive_worker() -> None:
                """In this order, there is no moment at which the server's end would leave it running."""
                fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
                os.setpgid(0, 0)
                fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())

            subprocess.Popen(
                [*self._command, source, "-o", f"/proc/self/fd/{_OUTPUT}"],
                env={**environment, "TILESCOPE_CICC_SOCKET": str(listener.fileno())},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=(listener.fileno(), lifeline),
                preexec_fn=outlive_worker,
            )


@contextlib.contextmanager
def _opened(folder: str) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _locked(folder: str) -> Iterator[None]:
    with _opened(folder) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def _address(folder: str) -> Iterator[str]:
    """A socket's path may have only 107 bytes."""
    with _opened(folder) as descriptor:
        yield f"/proc/self/fd/{descriptor}/socket"


def _touch(folder: str) -> None:
    with _opened(folder) as descriptor:
        os.utime(descriptor)


def _connect(link: socket.socket, folder: str) -> bool:
    with contextlib.suppress(FileNotFoundError, ConnectionError), _address(folder) as address:
        link.connect(address)
        return True
    return False


def _has_forked(link: socket.socket) -> bool:
    with contextlib.suppress(ConnectionError):
        return link.recv(1) == _FORKED
    return False


def _make_room(residents: str) -> None:
    """Those that go first serve the workers that already wait for them."""
    for entry in sorted(os.scandir(residents), key=lambda entry: -entry.stat().st_mtime_ns)[MOST_RESIDENTS - 1 :]:
        with socket.socket(socket.AF_UNIX) as link, contextlib.suppress(ConnectionError):
            if _connect(link, entry.path):
                link.send(_QUIT, socket.MSG_NOSIGNAL)
        shutil.rmtree(entry.path, ignore_errors=True)

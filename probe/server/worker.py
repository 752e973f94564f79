"""The life of one forked child: limits, the request, and an exit that skips all clean-up."""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import fcntl
import gc
import os
import platform
import resource
import signal
import sys
import tempfile
import traceback
from typing import NoReturn

from ..base.protocol import Json, Reply, Request
from ..base.sharing import Shared
from ..dialects import Dialect, api, silence_others
from ..user_code.job import OUTPUT, Job
from ..user_code.manifest import Manifest

_WARM_HEAP_MEBIBYTES = 96
_BACKGROUND_NICENESS = 10
_PR_SET_PDEATHSIG = 1
_F_SETSIG = 10
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tie_to_server(reader: int, writer: int) -> None:
    """Has the kernel kill this worker's group, nvcc included, once the server's end of a silent pipe closes."""
    os.close(writer)
    os.setpgid(0, 0)
    with contextlib.suppress(OSError):
        own = os.open(f"/proc/self/fd/{reader}", os.O_RDONLY | os.O_NONBLOCK)  # an inherited one shares its owner
        fcntl.fcntl(own, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(own, _F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(own, fcntl.F_SETFL, os.O_ASYNC)


def run(dialect: Dialect, requests: int, replies: int, folder: str, shared: Shared, warm_for: Json | None) -> NoReturn:
    """Waits for one request, and serves it. With `warm_for`, a target, it puts the wait to use."""
    try:
        _set_up(folder)
        manifest = Manifest(dialect.installation(), folder, shared.folder)
        if warm_for is not None:
            dialect.warm_up(warm_for)
            os.ftruncate(1, 0)
            _touch_heap()
        with open(requests, "rb") as pipe:
            request = Request.decode(pipe.read())
        # RLIMIT_AS would count the gigabytes of libraries that PyTorch maps and never touches.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (request.memory_limit, request.memory_limit))
        os.nice(_BACKGROUND_NICENESS if request.is_background else 0)
        manifest.begin()
        job = Job(request, Reply(replies, request.id), manifest, folder, shared)
        try:
            job.guard.install(request.path or folder, [*request.writable, shared.folder])
            _serve(dialect, job)
        except BaseException as error:  # user code may raise SystemExit
            job.send("failed", **job.describe(error))
        job.finish()
    except BaseException:
        traceback.print_exc()  # the server reports it, along with the exit status
    finally:
        os._exit(1)


def _serve(dialect: Dialect, job: Job) -> None:
    action = job.request.action
    if action == "tools":
        python = {"name": "Python", "version": platform.python_version(), "path": sys.executable}
        job.send("tools", tools=[python, *dialect.tools()])
    elif action == "api":
        job.send("api", modules=api.describe(dialect.MODULE, dialect.LANGUAGES))
    elif action == "dry-run":
        silence_others(job)
        dialect.record_calls(job)
    else:
        dialect.compile_kernel(job)


def _touch_heap() -> None:
    """Takes the page faults of a typical compile in advance: freed memory stays with the process."""
    blocks = [b"x" * (1 << 20) for _ in range(_WARM_HEAP_MEBIBYTES)]
    blocks.clear()


def _set_up(folder: str) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        # Lowering makes and frees large solver contexts. Keeping that memory saves most of its page faults.
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    output = os.open(os.path.join(folder, OUTPUT), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)
    # TVM's handler allocates while it prints a backtrace, and may end by another signal than the one that came.
    signal.signal(signal.SIGSEGV, signal.SIG_DFL)
    faulthandler.enable(2)

    # The server removes this folder, so a killed nvcc leaves nothing behind.
    os.environ["TMPDIR"] = folder
    tempfile.tempdir = folder
    sys.dont_write_bytecode = True
    gc.set_threshold(200_000)  # tracing makes many syntax nodes and little garbage, and a worker is short-lived

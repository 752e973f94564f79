"""The life of one forked child: limits, the request, and an exit that skips all clean-up."""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import os
import platform
import resource
import signal
import sys
import tempfile
from typing import NoReturn

from . import failure
from .dialects import Dialect
from .job import Job
from .manifest import Manifest
from .protocol import Json, Reply

OUTPUT = "output.txt"
_PR_SET_PDEATHSIG = 1


def run(dialect: Dialect, request: Json, reply: Reply, folder: str) -> NoReturn:
    try:
        _confine(folder, request["memory_limit"])
        job = Job(request, reply, Manifest(dialect.installation(), folder))
        try:
            _serve(dialect, job)
        except BaseException as error:  # user code may raise SystemExit
            described = failure.describe(error)
            for skipped in job.modules.skipped[:1]:
                described["detail"] += "\nEarlier, this was passed over:\n" + failure.describe(skipped)["detail"]
            job.send("failed", **described)
        job.finish()
    finally:
        os._exit(1)


def _serve(dialect: Dialect, job: Job) -> None:
    action = job.request["action"]
    if action == "tools":
        python = {"name": "Python", "version": platform.python_version(), "path": sys.executable}
        job.send("tools", tools=[python, *dialect.tools()])
    elif action == "dry-run":
        dialect.record_calls(job)
    else:
        dialect.compile_kernel(job)


def _confine(folder: str, memory_limit: int) -> None:
    os.setpgid(0, 0)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # RLIMIT_AS would count the gigabytes of libraries that PyTorch maps and never touches.
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (memory_limit, memory_limit))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    output = os.open(os.path.join(folder, OUTPUT), os.O_WRONLY | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    faulthandler.enable(2)

    # The server removes this folder, so a killed nvcc leaves nothing behind.
    os.putenv("TMPDIR", folder)
    tempfile.tempdir = folder
    sys.dont_write_bytecode = True

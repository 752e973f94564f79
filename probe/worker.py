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
from .protocol import Json, Reply

OUTPUT = "output.txt"
_PR_SET_PDEATHSIG = 1


def run(dialect: Dialect, request: Json, reply: Reply, folder: str) -> NoReturn:
    try:
        _confine(folder, request["memory_limit"])
        try:
            _serve(dialect, request, reply)
        except BaseException as error:  # user code may raise SystemExit
            reply.send("failed", **failure.describe(error))
        finish(reply)
    finally:
        os._exit(1)


def finish(reply: Reply) -> NoReturn:
    """Ends the request. A dialect may call it from deep inside its compiler, which no exception leaves cleanly."""
    os._exit(0)


def _serve(dialect: Dialect, request: Json, reply: Reply) -> None:
    if request["action"] == "tools":
        python = {"name": "Python", "version": platform.python_version(), "path": sys.executable}
        reply.send("tools", tools=[python, *dialect.tools()])
    else:
        dialect.compile_kernel(request, reply)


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
    os.environ["TMPDIR"] = tempfile.tempdir = folder
    sys.dont_write_bytecode = True

"""Sees to it that no process outlives the link."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import time

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_GRACE_SECONDS = 2


def split_off() -> None:
    """Returns in a child with a session of its own. Whichever of the two is killed, the other ends all the rest."""
    libc = ctypes.CDLL(None)
    libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if child := os.fork():
        os.waitpid(child, 0)
        end_all()
        os._exit(0)
    os.setsid()
    libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)


def _children() -> list[int]:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def end_all() -> None:
    """The orphans of each become our children in turn. gdb gets the time to leave a process that is to live on."""
    begun = time.monotonic()
    asked: set[int] = set()
    while (children := _children()) and time.monotonic() < begun + 5 * _GRACE_SECONDS:
        is_late = time.monotonic() > begun + _GRACE_SECONDS
        for child in children if is_late else set(children) - asked:
            with contextlib.suppress(OSError):
                os.kill(child, signal.SIGKILL if is_late else signal.SIGTERM)
        asked.update(children)
        time.sleep(0.02)

"""The fork server: imports a compiler once, then runs each request in a child of its own.

A fresh child is slow at first, as it copies the pages that it touches and fills the compiler's caches.
So in a quiet moment one spare child is forked and warmed up, to take the next request.
"""

from __future__ import annotations

import contextlib
import gc
import os
import re
import select
import shutil
import signal
import sys
import tempfile
from dataclasses import dataclass, field, replace

from .. import dialects
from ..base import failure
from ..base.protocol import VERSION, Json, LineReader, Reply, Request, write_all
from ..base.sharing import Shared
from ..no_gpu import pytorch
from ..user_code import manifest
from ..user_code.job import OUTPUT
from . import worker

_OUTPUT_TAIL = 8000
_QUIET_SECONDS = 0.1
_FAULTS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)


@dataclass
class _Child:
    dialect: dialects.Dialect
    pid: int
    requests: int
    events: LineReader
    folder: str
    request_id: int | None = None  # None while it is the spare
    request: Request = field(default_factory=Request)
    stage: str = ""  # the last that it has sent

    @property
    def has_layouts(self) -> bool:
        """Until then the user is waiting, and nothing may compete with it."""
        return self.stage not in ("", "shapes")


class Server:
    def __init__(self, requests: int, replies: int, scratch: str) -> None:
        self._scratch = scratch
        self._requests = LineReader(requests)
        self._replies = replies
        self._children: dict[int, _Child] = {}
        self._spare_wanted: tuple[dialects.Dialect, Json] | None = None
        self._lifeline = os.pipe()
        self._shared = Shared(os.path.join(os.path.realpath(scratch), "shared"), self._lifeline[0])

    def run(self) -> None:
        try:
            while self._step():
                pass
        except BrokenPipeError:
            pass
        finally:
            for child in list(self._children.values()):
                self._reap(child)

    def _step(self) -> bool:
        is_quiet = len(self._children) <= 1 and all(child.has_layouts for child in self._children.values())
        wanted = self._spare_wanted if is_quiet else None
        ready, _, _ = select.select([self._requests.fd, *self._children], [], [], _QUIET_SECONDS if wanted else None)
        if wanted and not ready:
            self._spare_wanted = None
            self._fork(*wanted)
        for fd in ready:
            if fd in self._children:
                self._relay(self._children[fd])
        if self._requests.fd in ready:
            lines = self._requests.read()
            if lines is None:
                return False
            for line in lines:
                self._handle(Request.decode(line))
        return True

    def _handle(self, request: Request) -> None:
        if request.action == "cancel":
            for child in [child for child in self._children.values() if child.request_id == request.id]:
                self._reap(child)
            return

        reply = Reply(self._replies, request.id)
        try:
            if request.version != VERSION:
                raise failure.ProbeError("internal", f"The probe speaks version {VERSION} of the protocol")
            dialect = dialects.load(request.dialect)
            dialect.prepare()
            pytorch.preload(request.action == "dry-run" or "torch" in sys.modules or "import torch" in request.text)
        except Exception as error:
            reply.send("failed", **failure.describe(error))
            reply.send("done")
        else:
            if manifest.is_current(dialect.installation()):
                self._start(dialect, request, reply)
            else:
                reply.send("outdated")

    def _start(self, dialect: dialects.Dialect, request: Request, reply: Reply) -> None:
        spares = [child for child in self._children.values() if child.request_id is None and child.dialect is dialect]
        child = spares[0] if spares else self._fork(dialect, None)
        child.request_id, child.request = request.id, request
        reply.send("started", pid=child.pid)
        with contextlib.suppress(BrokenPipeError):  # if it has died, the end of its events says so
            write_all(child.requests, request.encode())
        os.close(child.requests)
        if request.expects_edits:
            self._spare_wanted = (dialect, request.target)

    def _fork(self, dialect: dialects.Dialect, warm_for: Json | None) -> _Child:
        folder = os.path.realpath(tempfile.mkdtemp(dir=self._scratch))
        os.makedirs(self._shared.folder, exist_ok=True)
        (requests_out, requests_in), (events_out, events_in) = os.pipe(), os.pipe()
        waiting = [child.requests for child in self._children.values() if child.request_id is None]
        sys.stdout.flush()
        gc.freeze()  # or the child's first collection would touch, and so copy, every page of the imports
        pid = os.fork()
        if pid == 0:
            for fd in (requests_in, events_out, self._replies, self._requests.fd, *self._children, *waiting):
                os.close(fd)
            worker.tie_to_server(*self._lifeline)
            worker.run(dialect, requests_out, events_in, folder, self._shared, warm_for)
        os.close(requests_out)
        os.close(events_in)
        # Both sides set the group, so that it exists whichever of them runs first.
        with contextlib.suppress(OSError):
            os.setpgid(pid, pid)
        self._children[events_out] = _Child(dialect, pid, requests_in, LineReader(events_out), folder)
        return self._children[events_out]

    def _relay(self, child: _Child) -> None:
        lines = child.events.read()
        if lines is not None:
            for stage in filter(None, (re.search(rb'"stage":"(\w+)"', line[:100]) for line in lines)):
                child.stage = stage.group(1).decode()
            write_all(self._replies, b"".join(line + b"\n" for line in lines))
            return
        output = _tail(os.path.join(child.folder, OUTPUT))
        code = self._reap(child)
        if child.request_id is None:
            return
        reply = Reply(self._replies, child.request_id)
        if code != 0:
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            if -code in _FAULTS and child.stage in ("shapes", "layouts") and not child.request.crash:
                # It crashed while lowering. Another worker looks for the statement, in forks that may crash.
                self._start(child.dialect, replace(child.request, crash={"message": cause, "detail": output}), reply)
                return
            reply.send("failed", kind="crash", message=cause, detail=output, frames=[])
        reply.send("done")

    def _reap(self, child: _Child) -> int:
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
        _, status = os.waitpid(child.pid, 0)
        os.close(child.events.fd)
        if child.request_id is None:
            os.close(child.requests)
        del self._children[child.events.fd]
        shutil.rmtree(child.folder, ignore_errors=True)
        return os.waitstatus_to_exitcode(status)


def _tail(path: str) -> str:
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _OUTPUT_TAIL))
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def main() -> None:
    # Compilers and user code print and read freely, so the protocol moves to descriptors of its own.
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    write_all(replies, b"\n")  # ends whatever a sitecustomize has printed
    # Tilescope removes this folder when it ends the server, and the server does when Tilescope dies.
    scratch = sys.argv[1]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with contextlib.suppress(SystemExit):
        Server(requests, replies, scratch).run()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)  # tearing PyTorch down takes a second and achieves nothing

"""The fork server: imports a compiler once, then runs each request in a child of its own."""

from __future__ import annotations

import contextlib
import json
import os
import select
import shutil
import signal
import sys
import tempfile
from dataclasses import dataclass

from . import dialects, failure, manifest, worker
from .protocol import VERSION, Json, LineReader, Reply, write_all

_OUTPUT_TAIL = 8000


@dataclass
class _Child:
    request_id: int
    pid: int
    events: LineReader
    folder: str


class Server:
    def __init__(self, requests: int, replies: int) -> None:
        self._requests = LineReader(requests)
        self._replies = replies
        self._children: dict[int, _Child] = {}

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
        ready, _, _ = select.select([self._requests.fd, *self._children], [], [])
        for fd in ready:
            if fd in self._children:
                self._relay(self._children[fd])
        if self._requests.fd in ready:
            lines = self._requests.read()
            if lines is None:
                return False
            for line in lines:
                self._handle(json.loads(line))
        return True

    def _handle(self, request: Json) -> None:
        if request["action"] == "cancel":
            for child in [child for child in self._children.values() if child.request_id == request["id"]]:
                self._reap(child)
            return

        reply = Reply(self._replies, request["id"])
        try:
            if request["version"] != VERSION:
                raise failure.ProbeError("internal", f"The probe speaks version {VERSION} of the protocol")
            dialect = dialects.load(request["dialect"])
            dialect.prepare()
        except Exception as error:
            reply.send("failed", **failure.describe(error))
            reply.send("done")
        else:
            if manifest.is_current(dialect.installation()):
                self._fork(dialect, request, reply)
            else:
                reply.send("outdated")

    def _fork(self, dialect: dialects.Dialect, request: Json, reply: Reply) -> None:
        folder = tempfile.mkdtemp(prefix="tilescope-")
        read_end, write_end = os.pipe()
        sys.stdout.flush()
        pid = os.fork()
        if pid == 0:
            for fd in (read_end, self._replies, self._requests.fd, *self._children):
                os.close(fd)
            worker.run(dialect, request, Reply(write_end, request["id"]), folder)
        os.close(write_end)
        # Both sides set the group, so that it exists whichever of them runs first.
        with contextlib.suppress(OSError):
            os.setpgid(pid, pid)
        self._children[read_end] = _Child(request["id"], pid, LineReader(read_end), folder)
        reply.send("started", pid=pid, folder=folder)

    def _relay(self, child: _Child) -> None:
        lines = child.events.read()
        if lines is not None:
            write_all(self._replies, b"".join(line + b"\n" for line in lines))
            return
        output = _tail(os.path.join(child.folder, worker.OUTPUT))
        code = self._reap(child)
        reply = Reply(self._replies, child.request_id)
        if code != 0:
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            reply.send("failed", kind="crash", message=cause, detail=output, frames=[])
        reply.send("done")

    def _reap(self, child: _Child) -> int:
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
        _, status = os.waitpid(child.pid, 0)
        os.close(child.events.fd)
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
    Server(requests, replies).run()
    os._exit(0)  # tearing PyTorch down takes a second and achieves nothing

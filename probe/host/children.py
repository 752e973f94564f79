"""The processes that Tilescope has started here, with what they print and the files in which they report."""

from __future__ import annotations

import contextlib
import fcntl
import fnmatch
import os
import signal
import struct
import subprocess
import termios
import time
from collections.abc import Callable

from ..base.protocol import Json
from .mirror import remove
from .wire import Wire

_REPORTS = ("events", "*.json", "stack", "stack-descriptor")
_PIECE = 1 << 20
_HOLD_SECONDS = 0.05


class Stream:
    """Passes bytes on without the mirror's root, which turns each path in them into the one at home."""

    def __init__(self, root: str, send: Callable[[bytes], None]) -> None:
        self._root = os.fsencode(root + "/") if root else b""
        self._send = send
        #: What may be the start of the root.
        self.held = b""
        self._since = 0.0

    def add(self, data: bytes) -> None:
        data = self.held + data
        pieces = data.split(self._root) if self._root else [data]
        length = next((n for n in range(len(self._root) - 1, 0, -1) if pieces[-1].endswith(self._root[:n])), 0)
        data = b"/".join(pieces)
        data, self.held, self._since = data[: len(data) - length], data[len(data) - length :], time.monotonic()
        if data:
            self._send(data)

    def flush(self, is_end: bool) -> None:
        if self.held and (is_end or time.monotonic() > self._since + _HOLD_SECONDS):
            self._send(self.held)
            self.held = b""


def _open_terminal() -> tuple[int, int]:
    ours, theirs = os.openpty()
    mode = termios.tcgetattr(theirs)
    mode[1] &= ~termios.OPOST
    termios.tcsetattr(theirs, termios.TCSANOW, mode)
    return ours, theirs


class Child:
    """A process, or with no program just a terminal, which a link leads to."""

    def __init__(self, wire: Wire, order: Json, root: str) -> None:
        self._wire, self._order, self._id = wire, order, order["id"]
        self._root = "" if order["is_verbatim"] else root
        self.process: subprocess.Popen[bytes] | None = None
        self.outputs: dict[int, Stream] = {}
        self._pipes: dict[str, int] = {}
        self.input: int | None = None
        self.unwritten = bytearray()
        self._closes_input = False
        self._terminal: list[int] = []
        self._reports: dict[str, tuple[int, Stream]] = {}
        #: Once Tilescope has let go of it: when it is to be killed.
        self.deadline: float | None = None

    @property
    def is_running(self) -> bool:
        return self.process is not None and self.process.returncode is None

    def start(self) -> None:
        order = self._order
        if order["scratch"]:
            os.makedirs(order["scratch"], 0o700, exist_ok=True)
        if order["terminal"] or order["window"]:
            self._terminal = list(_open_terminal())
            self.input = os.dup(self._terminal[0])
            self._listen(os.dup(self._terminal[0]), "output")
        if order["terminal"]:
            os.symlink(os.ttyname(self._terminal[1]), order["terminal"])
            return
        if order["window"]:
            fcntl.ioctl(self._terminal[1], termios.TIOCSWINSZ, struct.pack("4H", *order["window"], 0, 0))
        stream = self._terminal[1] if self._terminal else subprocess.PIPE
        self.process = subprocess.Popen(
            [order["program"], *order["arguments"]],
            cwd=order["folder"] or None,
            env={**os.environ, **order["variables"]},
            stdin=stream,
            stdout=stream,
            stderr=subprocess.STDOUT if order["merges"] else stream,
            start_new_session=True,
            preexec_fn=self._prepare,
        )
        for pipe, kind in ((self.process.stdout, "output"), (self.process.stderr, "errors"), (self.process.stdin, "")):
            if pipe:
                with pipe:
                    own = os.dup(pipe.fileno())
                os.set_blocking(own, False)
                if kind:
                    self._listen(own, kind)
                else:
                    self.input = own
        self._wire.send("started", id=self._id, pid=self.process.pid)

    def _prepare(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell has its background jobs ignore it
        if self._terminal:
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    def _listen(self, fd: int, kind: str) -> None:
        os.set_blocking(fd, False)
        self._pipes[kind] = fd
        self.outputs[fd] = Stream(self._root, lambda data: self._wire.send(kind, data, id=self._id))

    def read(self, fd: int) -> bool:
        """Returns whether there was anything."""
        try:
            data = os.read(fd, _PIECE)
        except BlockingIOError:
            return False
        except OSError:
            data = b""
        self.follow()  # gdb announces a stop, and its report must be there first
        self.outputs[fd].add(data)
        if not data:
            self.outputs.pop(fd).flush(True)
            os.close(fd)
        return bool(data)

    def drain(self) -> None:
        for fd in list(self.outputs):
            for _ in range(64):  # another process may share it, and print without end
                if not self.read(fd):
                    break

    def follow(self) -> None:
        """Sends what has been added to the reports."""
        folder = self._order["scratch"]
        for name in self._report_names():
            offset, stream = self._reports.get(name) or (0, self._report_stream(name))
            with contextlib.suppress(OSError), open(os.path.join(folder, name), "rb") as file:
                file.seek(offset)
                while data := file.read(_PIECE):
                    stream.add(data)
                self._reports[name] = (file.tell(), stream)

    def _report_names(self) -> list[str]:
        with contextlib.suppress(OSError):
            entries = os.scandir(self._order["scratch"]) if self._order["reports"] else ()
            found = [entry for entry in entries if any(fnmatch.fnmatch(entry.name, each) for each in _REPORTS)]
            return [entry.name for entry in sorted(found, key=lambda entry: entry.stat().st_mtime_ns)]
        return []

    def _report_stream(self, name: str) -> Stream:
        self._wire.send("report", id=self._id, name=name)  # an empty one is a file too
        return Stream(self._root, lambda data: self._wire.send("report", data, id=self._id, name=name))

    def tick(self) -> float | None:
        """Does what is due, and returns the seconds until more may be."""
        if self.is_running:
            self.follow()
            if self.deadline is not None and time.monotonic() >= self.deadline:
                self.signal(signal.SIGKILL, True)
        for stream in self.outputs.values():
            stream.flush(False)
        if any(stream.held for stream in self.outputs.values()):
            return _HOLD_SECONDS
        return 0.2 if self.is_running and (self._order["reports"] or self.deadline is not None) else None

    def write(self, data: bytes = b"", closes: bool = False) -> None:
        self.unwritten += data
        self._closes_input = self._closes_input or closes
        if self.input is None:
            return self.unwritten.clear()
        try:
            del self.unwritten[: os.write(self.input, self.unwritten[:_PIECE])]
        except BlockingIOError:
            pass
        except OSError:
            self.unwritten.clear()
            self._closes_input = True
        if not self.unwritten and self._closes_input:
            os.close(self.input)
            self.input = None
        elif not self.unwritten and self._order["is_paced"]:
            self._wire.send("taken", id=self._id)

    def deafen(self, kind: str) -> None:
        """Nobody is reading that stream, and the process is to find its pipe broken."""
        if (fd := self._pipes.pop(kind, None)) is not None and self.outputs.pop(fd, False):
            os.close(fd)

    def signal(self, number: int, is_for_group: bool) -> None:
        if self.process and self.is_running:
            with contextlib.suppress(OSError):
                # As a terminal would: gdb gives it to the program while that runs.
                front = os.tcgetpgrp(self._terminal[0]) if self._terminal and number == signal.SIGINT else 0
                (os.killpg if is_for_group else os.kill)(front or self.process.pid, number)

    def release(self, grace: float) -> None:
        self.deadline = time.monotonic() + grace
        self.signal(signal.SIGTERM if grace else signal.SIGKILL, True)

    def conclude(self, status: int) -> None:
        assert self.process is not None
        self.process.returncode = os.waitstatus_to_exitcode(status)
        self.follow()
        self.drain()
        for stream in (*self.outputs.values(), *(stream for _, stream in self._reports.values())):
            stream.flush(True)
        self._wire.send("ended", id=self._id, code=self.process.returncode)

    def close(self) -> None:
        for fd in (*self.outputs, *self._terminal, *([] if self.input is None else [self.input])):
            os.close(fd)
        self.outputs.clear()
        self.input = None
        if self._order["scratch"]:
            remove(self._order["scratch"])

"""The JSON lines that travel between Tilescope, the server and its workers."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from typing import Any

VERSION = 1
LONGEST_MESSAGE = 256 << 20

Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    """analysis/model/messages.cpp writes it. Each action leaves out the fields that it has no use for."""

    version: int = VERSION
    id: int = 0
    action: str = "compile"
    dialect: str = ""
    memory_limit: int = -1
    #: Nobody is waiting for it.
    is_background: bool = False
    writable: list[str] = field(default_factory=list)
    #: Those of the project, its root first.
    import_roots: list[str] = field(default_factory=list)
    requirements: list[str] = field(default_factory=list)
    path: str = ""
    #: The unsaved text of other files, by path.
    texts: dict[str, str] = field(default_factory=dict)
    target: Json = field(default_factory=dict)
    #: What `torch.cuda` is to say of it; None for a target that is no GPU.
    gpu: Json | None = None

    text: str = ""
    kernel: list[str] = field(default_factory=list)
    arguments: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    state: dict[str, str] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    target_spellings: list[str] = field(default_factory=list)
    source_kind: str = ""
    last_stage: str = ""
    expects_edits: bool = False
    #: The kernel whose autotune configurations are all that is wanted: its path, and in a dry run `FILE_NAME::PATH`.
    configured: str = ""
    #: The arguments of the launch that is meant. With `points`, each one's grid is wanted in place of configurations.
    call: dict[str, str] = field(default_factory=dict)
    points: list[dict[str, str]] = field(default_factory=list)
    #: Set by the server when it repeats a compile that has crashed, to find the statement.
    crash: Json | None = None

    argv: list[str] = field(default_factory=list)
    test: str | None = None
    #: The kernels that a dry run is for; None if it was asked for.
    wanted: list[str] | None = None
    #: In a search of the project: the kernels, as FILE::PATH, by the test that may reach them, or in a script by "".
    sought: dict[str, list[str]] = field(default_factory=dict)
    #: The same, for the tests that are tried only after those.
    remote: dict[str, list[str]] = field(default_factory=dict)
    #: By the path of a module: that of the one whose functions and classes take the place of its own.
    twins: dict[str, str] = field(default_factory=dict)

    @classmethod
    def decode(cls, line: bytes) -> Request:
        return cls(**json.loads(line))

    def encode(self) -> bytes:
        return json.dumps(vars(self)).encode() + b"\n"

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)


class TooLongError(Exception):
    """An event is past `LONGEST_MESSAGE`, and has not been sent."""


def write_all(fd: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(fd, view) :]


class Reply:
    """Sends the events of one request."""

    def __init__(self, fd: int, request_id: int) -> None:
        self._fd = fd
        self._id = request_id

    def send(self, event: str, **fields: Any) -> None:
        message = {"version": VERSION, "id": self._id, "event": event, **fields}
        line = json.dumps(message, separators=(",", ":"))
        if len(line) > LONGEST_MESSAGE:
            raise TooLongError(
                f"The compiler's output takes {len(line) >> 20} MiB, and the limit is {LONGEST_MESSAGE >> 20} MiB. "
                "Look for a huge unroll"
            )
        write_all(self._fd, line.encode() + b"\n")


class LineReader:
    """Cuts what a descriptor yields into whole lines."""

    def __init__(self, fd: int) -> None:
        self.fd = fd
        self._partial: list[bytes] = []

    def read(self) -> list[bytes] | None:
        """The lines that one read completes, or None at the end of the stream."""
        chunk = os.read(self.fd, 1 << 20)
        if not chunk:
            return None
        *lines, rest = chunk.split(b"\n")
        if lines:
            lines[0] = b"".join([*self._partial, lines[0]])
            self._partial = []
        self._partial.append(rest)
        return lines

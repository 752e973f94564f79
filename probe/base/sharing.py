"""What the workers of one server make only once. It lies in a folder that ends with the server."""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar, cast

MOST_BYTES = 64 << 20
MOST_RESULTS = 512

_Result = TypeVar("_Result")


def digest(*parts: object) -> str:
    """Of `parts`, and of the environment that a tool would get, less what names this worker's own folder."""
    own = tempfile.gettempdir()
    variables = sorted(entry for entry in os.environ.copy().items() if not entry[1].startswith(own))
    found = hashlib.sha256()
    for part in (*parts, variables):
        found.update(hashlib.sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest())
    return found.hexdigest()[:32]


@dataclass(frozen=True)
class Shared:
    folder: str
    #: The reading end of a pipe that closes with the server.
    lifeline: int

    def place(self, name: str) -> str:
        path = os.path.join(self.folder, name)
        os.makedirs(path, exist_ok=True)
        return path

    def once(self, key: str, make: Callable[[], _Result]) -> _Result:
        """Waits for a worker that is making the same. If that one fails or is cancelled, the next makes it."""
        with contextlib.ExitStack() as stack:
            try:
                results = self.place("results")
                file = stack.enter_context(open(os.path.join(results, key), "a+b", buffering=0))
                fcntl.flock(file, fcntl.LOCK_EX)
            except OSError:
                return make()
            with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):  # not made yet, or cut short
                file.seek(0)
                os.utime(file.fileno())
                return cast(_Result, pickle.loads(file.read()))
            try:
                result = make()
                with contextlib.suppress(OSError):
                    file.truncate(0)
                    file.write(pickle.dumps(result))
                return result
            finally:
                _trim(results)


def _trim(folder: str) -> None:
    """Removes the results that have gone unused longest. A worker that has one open keeps it."""
    with contextlib.suppress(OSError):  # another worker is at it
        entries = sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns)
        total = 0
        for index, entry in enumerate(entries):
            total += entry.stat().st_size
            if total > MOST_BYTES or index >= MOST_RESULTS:
                os.remove(entry.path)

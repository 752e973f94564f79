"""Which files a launch's inputs may come from. An interrupted sweep's results hold while those stay the same."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
import time
from typing import Any

from ..base import callers

#: The hidden folders of a home have the compilers' caches.
_NO_INPUTS = ("/proc/", "/sys/", os.path.expanduser("~/."), os.path.dirname(os.path.dirname(__file__)) + os.sep)


class Reading:
    def __init__(self) -> None:
        self._begun, self._opened = time.time(), set[str]()
        self._has_ended = False
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not self._has_ended and not isinstance(arguments[0], int):
            self._opened.add(os.path.abspath(os.fsdecode(arguments[0])))

    def _is_input(self, path: str) -> bool:
        """What has been written meanwhile is the run's own, such as a compiler's cache."""
        with contextlib.suppress(OSError, ValueError):
            status = os.stat(path)
            return stat.S_ISREG(status.st_mode) and status.st_ctime < self._begun
        return False

    def end(self) -> list[str]:
        self._has_ended = True
        own = (path for path in self._opened if callers.owns(path) and not path.startswith(_NO_INPUTS))
        return sorted({*callers.imported_files(), *(path for path in own if self._is_input(path))})

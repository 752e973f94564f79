"""Notes what a compile reads, so that a cached result can be checked without starting Python."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import Any

from .protocol import Json


def stamp(path: str) -> str:
    """Must agree with `stampOf` in analysis/compile/manifest.cpp."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return "absent"
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def installation(package_folder: str) -> dict[str, str]:
    """Stamps that change when the interpreter, the compiler's package or the set of installed packages does."""
    files = [getattr(module, "__dict__", {}).get("__file__") or "" for module in list(sys.modules.values())]
    if os.path.exists("/proc/self/maps"):
        with open("/proc/self/maps", encoding="utf-8", errors="replace") as maps:
            files += [line.rstrip("\n").split(maxsplit=5)[-1] for line in maps]
    paths = [file for file in files if file.startswith(package_folder) or "libtilelang" in file or "libtvm" in file]
    paths += [entry for entry in sys.path if os.path.basename(entry) in ("site-packages", "dist-packages")]
    return {path: stamp(path) for path in [sys.executable, *paths]}


def is_current(stamps: dict[str, str]) -> bool:
    return all(stamp(path) == known for path, known in stamps.items())


class Manifest:
    """From its creation on, it sees every file that Python opens and every variable that it looks up."""

    def __init__(self, stamps: dict[str, str], scratch: str) -> None:
        self._files = dict(stamps)
        self._variables: set[str] = set()
        self._ignored = (scratch, "/proc/", "/sys/", "/dev/")
        sys.addaudithook(self._audit)

        look_up = type(os.environ).__getitem__

        def noting(environment: Any, name: Any) -> Any:
            # Copying the whole environment for a child process is no dependence on all of it.
            is_read = environment is os.environ and isinstance(name, str)
            if is_read and sys._getframe(1).f_code.co_name not in ("__iter__", "copy"):
                self._variables.add(name)
            return look_up(environment, name)

        setattr(type(os.environ), "__getitem__", noting)  # noqa: B010

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int) and arguments[2] & os.O_ACCMODE == os.O_RDONLY:
            self.add([os.fsdecode(arguments[0])])

    def add(self, paths: Iterable[str]) -> None:
        for path in map(os.path.abspath, paths):
            if path not in self._files and not path.startswith(self._ignored) and not path.endswith(".pyc"):
                self._files[path] = stamp(path)

    def describe(self, script: str) -> Json:
        # The script's own text is in the key, with its comments left out.
        files = {path: known for path, known in self._files.items() if path != script}
        return {"files": files, "variables": sorted(self._variables)}

"""Notes what a compile reads, so that a cached result can be checked without starting Python."""

from __future__ import annotations

import ast
import functools
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

from ..base import callers
from ..base.protocol import Json
from ..base.stamps import ENTRIES
from ..base.stamps import stamp as stamp
from .syntax import statements

_CHANGED = "changed"
_HEADERS = (".h", ".hpp", ".cuh", ".inl", ".inc")
_HOOK = "__tilescope_untracked__"
_EVER_CHANGING = {"time", "datetime", "random", "uuid", "secrets"}
_IMPORTS_EVER_CHANGING = re.compile(rf"\b(import|from)\b[\w \t,.\\]*(\\\n[\w \t,.]*)*\b({'|'.join(_EVER_CHANGING)})\b")
_OUT_OF_SIGHT = {*callers.SPAWNS, "os.fork", "ctypes.dlopen", "sqlite3.connect"}
_MOST_ENTRIES = 1000
_stat, _listdir = os.stat, os.listdir


def installation(package_folder: str) -> dict[str, str]:
    """Stamps that change when the interpreter, the compiler's package or the set of installed packages does."""
    files = [getattr(module, "__dict__", {}).get("__file__") or "" for module in list(sys.modules.values())]
    if os.path.exists("/proc/self/maps"):
        with open("/proc/self/maps", encoding="utf-8", errors="replace") as maps:
            files += [line.rstrip("\n").split(maxsplit=5)[-1] for line in maps]
    paths = [file for file in files if file.startswith(package_folder) or "libtilelang" in file or "libtvm" in file]
    paths += [entry + ENTRIES for entry in sys.path if os.path.basename(entry) in ("site-packages", "dist-packages")]
    return {path: stamp(path) for path in [sys.executable, *paths]}


def is_current(stamps: dict[str, str]) -> bool:
    return all(stamp(path) == known for path, known in stamps.items())


class Manifest:
    """From its creation on, it sees the files that Python opens or asks about, and the variables that it looks up."""

    def __init__(self, stamps: dict[str, str], *scratch: str) -> None:
        self._files = dict(stamps)
        self._variables: set[str] = set()
        #: Those of the files and variables that the user's code has asked for.
        self._own_files: set[str] = set()
        self._own_variables: set[str] = set()
        self._is_complete = True
        self._has_read_clock = False
        self._explains_lack = False
        self._begun = 0
        self._ignored = (*scratch, "/proc/", "/sys/", "/dev/")
        sys.addaudithook(self._audit)
        for name in ("stat", "lstat", "access", "readlink"):
            setattr(os, name, self._noting_path(getattr(os, name)))

        look_up = type(os.environ).__getitem__

        def noting(environment: Any, name: Any) -> Any:
            is_user = callers.is_user()
            # A compiler copies the whole environment for a child process, which is no dependence on all of it.
            if sys._getframe(1).f_code.co_name in ("__iter__", "copy") and not is_user:
                return look_up(environment, name)
            self._variables.add(os.fsdecode(name))
            self._own_variables.update([os.fsdecode(name)] if is_user else [])
            return look_up(environment, name)

        iterate = type(os.environ).__iter__

        def listing(environment: Any) -> Any:
            self._is_complete = self._is_complete and not callers.is_user()
            return iterate(environment)

        setattr(type(os.environ), "__getitem__", noting)  # noqa: B010
        setattr(type(os.environ), "__iter__", listing)  # noqa: B010

    def _noting_path(self, ask: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(ask)
        def asked(path: Any, *args: Any, **kwargs: Any) -> Any:
            if not isinstance(path, int) and callers.is_user():
                self.add([os.fsdecode(path)], is_own=True)
            return ask(path, *args, **kwargs)

        for support in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            support.update([asked] if ask in support else [])
        return asked

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if not isinstance(arguments[0], int) and arguments[2] & os.O_ACCMODE != os.O_WRONLY:
                self.add([os.fsdecode(arguments[0])], is_own=callers.is_user())
        elif event in ("os.listdir", "os.scandir"):
            if not isinstance(arguments[0], int) and callers.is_user():
                self.add([os.fsdecode(arguments[0] or os.curdir)], is_own=True, suffix=ENTRIES)
                if event == "os.scandir":
                    self._add_entries(os.fsdecode(arguments[0] or os.curdir))
        elif event in ("os.putenv", "os.unsetenv"):
            self._variables.add(os.fsdecode(arguments[0]))  # whether that changes it rests on what it was
        elif event in _OUT_OF_SIGHT and not callers.is_compiler():
            self._is_complete = False

    def _add_entries(self, folder: str) -> None:
        """An entry can be asked for its size and times, out of our sight."""
        names = _listdir(folder) if os.path.isdir(folder) else []
        self._is_complete = self._is_complete and len(names) <= _MOST_ENTRIES
        self.add((os.path.join(folder, name) for name in names[:_MOST_ENTRIES]), is_own=True)

    @staticmethod
    def may_be_untracked(text: str) -> bool:
        return _IMPORTS_EVER_CHANGING.search(text) is not None

    def instrument(self, tree: ast.Module, scope: dict[str, Any]) -> None:
        """The clock and random numbers are read in C, so each mention of their modules is made to report itself."""
        names = {
            alias.asname or alias.name
            for node in statements(tree)
            if isinstance(node, (ast.Import, ast.ImportFrom))
            for alias in node.names
            if getattr(node, "module", alias.name) in _EVER_CHANGING
        }

        class Reporting(ast.NodeTransformer):
            def visit_Name(self, node: ast.Name) -> ast.expr:
                if node.id not in names or not isinstance(node.ctx, ast.Load):
                    return node
                return ast.copy_location(
                    ast.Call(ast.copy_location(ast.Name(_HOOK, ast.Load()), node), [node], []), node
                )

        def untracked(value: Any) -> Any:
            self._has_read_clock = True
            return value

        if names:
            Reporting().visit(tree)
            scope[_HOOK] = untracked

    def add(self, paths: Iterable[str], is_own: bool = False, suffix: str = "") -> None:
        for path in (os.path.abspath(each) + suffix for each in paths):
            if not path.startswith(self._ignored) and not path.endswith(".pyc"):
                if path not in self._files:
                    self._files[path] = _CHANGED if self._is_new(path) else stamp(path)
                self._own_files.update([path] if is_own or (callers.owns(path) and path.endswith(_HEADERS)) else [])

    def add_lacking(self, paths: Iterable[str]) -> None:
        """The request has failed for want of any of these, and so will again while there is none."""
        self.add(paths)
        self._explains_lack = True

    def begin(self) -> None:
        self._begun = time.time_ns()

    def _is_new(self, path: str) -> bool:
        """A header is listed only after nvcc has read it, and may have changed in between."""
        try:
            return stat.S_ISREG(_stat(path).st_mode) and 0 < self._begun < _stat(path).st_ctime_ns <= time.time_ns()
        except (OSError, ValueError):
            return False

    def describe(self, script: str) -> Json:
        # The script's own text is in the key, with its comments left out.
        files = {path: known for path, known in self._files.items() if path != script}
        return {
            "files": files,
            "variables": sorted(self._variables),
            "own_files": sorted(self._own_files & files.keys()),
            "own_variables": sorted(self._own_variables),
            "complete": self._is_complete and not self._has_read_clock,
            "explains_lack": self._explains_lack,
            "complete_but_for_clock": self._is_complete,
        }

"""What the user's code may change, and what it is told of the rest.

`confinement` enforces it where the kernel can. This sees what Python does, so it can name the line, and it is the
only guard where the kernel has none.
"""

from __future__ import annotations

import builtins
import contextlib
import errno
import functools
import io
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

from ..base import callers
from ..base.failure import DENIED, RefusedError
from . import confinement
from .overlay import Overlay, really_exists

#: Each compiler's cache: the variable that moves it, and where it usually is.
_CACHES = {
    "TILELANG_CACHE_DIR": "~/.tilelang/cache",
    "TRITON_CACHE_DIR": "~/.triton/cache",
    "TVM_FFI_CACHE_DIR": "~/.cache/tvm-ffi",
    "TORCH_EXTENSIONS_DIR": "~/.cache/torch_extensions",
    "CUDA_CACHE_PATH": "~/.nv/ComputeCache",
}
_DEVICES = (os.devnull, "/dev/zero")
_SEMAPHORES = "/dev/shm"
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_MOST_REPORTS = 20

#: For each audit event, the positions of the paths that it changes and of the folders that they are relative to.
_CHANGES: dict[str, tuple[tuple[int, int | None], ...]] = {
    "os.remove": ((0, 1),),
    "os.rmdir": ((0, 1),),
    "shutil.rmtree": ((0, None),),
    "os.mkdir": ((0, 2),),
    "os.rename": ((0, 2), (1, 3)),
    "os.link": ((0, 2), (1, 3)),
    "os.symlink": ((1, 2),),
    **dict.fromkeys(("os.truncate", "os.chmod", "os.chown", "os.utime", "os.setxattr", "os.removexattr"), ((0, None),)),
}
_ON_LINKS = ("os.remove", "os.rmdir", "os.rename", "os.symlink")


class Guard:
    def __init__(self, scratch: str, output: str, report: Callable[[str, callers.Frames], None]) -> None:
        self._scratch = scratch
        self._output = output
        self._report = report
        self._writable: list[str] = []
        self._overlay = Overlay(scratch)
        self._reported: set[object] = set()
        #: Where each program was started, and how long the output was by then.
        self._programs: list[tuple[int, callers.Frames]] = []

    def install(self, script: str, more: list[str]) -> None:
        """`more` are the places that the settings add."""
        places = [self._scratch, *_DEVICES, *map(os.path.expanduser, more)]
        for variable, usual in _CACHES.items():
            folder = os.path.expanduser(os.environ.get(variable) or usual)
            if os.path.isabs(folder) and os.path.isdir(folder) and not _is_under(os.path.realpath(script), folder):
                places.append(folder)
            else:
                os.environ[variable] = os.path.join(self._scratch, variable.lower())
        self._writable = [os.path.realpath(os.path.join(os.path.dirname(script), place)) for place in places]
        if confinement.version():
            shared = [] if _is_under(os.path.realpath(script), _SEMAPHORES) else [_SEMAPHORES]
            confinement.confine(self._writable + shared)
        sys.addaudithook(self._audit)
        self._overlay.install()
        builtins.open = io.open = self._opening(io.open)
        os.mkdir = self._making(os.mkdir)
        choose = vars(tempfile)["_sanitize_params"]
        vars(tempfile)["_sanitize_params"] = lambda prefix, suffix, folder: choose(
            prefix, suffix, folder if folder and self._allows(_real(folder)) else None
        )
        for name in ("chmod", "utime"):
            setattr(os, name, self._through_descriptor(getattr(os, name)))

    @property
    def has_refused(self) -> bool:
        return bool(self._reported)

    def finish(self) -> None:
        """Another program's refusals show only in what it has printed."""
        for message, frames in self._denials():
            self.note(f"A program was refused ({message[:200]})", frames)
            return

    def _denials(self) -> Iterator[tuple[str, callers.Frames]]:
        """The latest first."""
        for start, frames in reversed(self._programs):
            with io.FileIO(self._output) as file:
                file.seek(start)
                printed = file.read(1 << 16).decode(errors="replace")
            yield from ((line.strip(), frames) for line in DENIED.findall(printed))

    def note(self, message: str, frames: callers.Frames) -> None:
        """Once for each line."""
        if frames and frames[-1] not in self._reported and len(self._reported) < _MOST_REPORTS:
            self._reported.add(frames[-1])
            self._report(message, frames)

    def _allows(self, path: str) -> bool:
        is_output = path == self._output or path.startswith(("/proc/", "pipe:"))
        return is_output or any(path == place or path.startswith(place + os.sep) for place in self._writable)

    def _refuse(self, what: str) -> None:
        self.note(f"{what} was refused", callers.user_frames())
        raise RefusedError(errno.EACCES, f"{what} was refused")

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if not isinstance(arguments[0], int) and arguments[2] & _WRITING and not self._allows(_real(arguments[0])):
                self._refuse(f"Writing {os.fsdecode(arguments[0])}")
        elif event in _CHANGES:
            paths = [
                _real(arguments[position], -1 if base is None else arguments[base], event not in _ON_LINKS)
                for position, base in _CHANGES[event]
            ]
            for (position, _), path in zip(_CHANGES[event], paths):
                # If the call is going to fail anyway, its own error is the one that the code expects.
                exists = really_exists(path)
                is_futile = exists if event == "os.mkdir" else not exists and position == 0
                if not self._allows(path) and not is_futile:
                    self._pretend(event, paths)
                    self._refuse(f"Changing {path}")
        elif event == "socket.getaddrinfo":
            self._refuse("Using the network")
        elif event == "socket.__new__" and arguments[1] not in (socket.AF_UNIX, -1):  # -1 is an open descriptor's
            # Libraries make one just to see if they can, so it is not worth a report.
            raise RefusedError(errno.EACCES, "Using the network was refused")
        elif event in callers.SPAWNS and callers.is_user():
            self._programs.append((os.path.getsize(self._output), callers.user_frames()))

    def _pretend(self, event: str, paths: list[str]) -> None:
        if event in ("os.remove", "os.rmdir", "shutil.rmtree"):
            self._overlay.remove(paths[0])
        elif event == "os.mkdir":
            self._overlay.make_folder(paths[0])
        elif event == "os.rename":
            self._overlay.move(*paths)

    def _opening(self, real_open: Callable[..., Any]) -> Callable[..., Any]:
        """A file that may not be written is replaced by a copy, so the code goes on and reads back what it wrote."""

        @functools.wraps(real_open)
        def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
            writes = mode.strip("rbt") != ""
            if isinstance(file, int) or kwargs.get("opener") or not (writes or self._overlay or self._programs):
                return real_open(file, mode, *args, **kwargs)
            path = _real(file)
            if writes and not self._allows(path) and not os.path.isdir(path):
                self.note(f"Writing {os.fsdecode(file)} was refused; a scratch copy stood in", callers.user_frames())
                return real_open(self._overlay.copy_of(path, "w" not in mode), mode, *args, **kwargs)
            if callers.is_user() and any(os.path.basename(path) in message for message, _ in self._denials()):
                self._refuse(f"Reading {os.fsdecode(file)}, which a program was kept from writing,")
            return real_open(self._overlay.find(path) or file, mode, *args, **kwargs)

        return open_file

    def _making(self, mkdir: Callable[..., None]) -> Callable[..., None]:
        """The copies need no folders, so the code may go on without one."""

        @functools.wraps(mkdir)
        def make(*args: Any, **kwargs: Any) -> None:
            with contextlib.suppress(RefusedError):
                mkdir(*args, **kwargs)

        return make

    def _through_descriptor(self, change: Callable[..., None]) -> Callable[..., None]:
        """The kernel refuses these for every path, scratch files too. What stands behind a copy is left alone."""

        @functools.wraps(change)
        def changed(
            path: Any, *args: Any, dir_fd: int | None = None, follow_symlinks: bool = True, **more: Any
        ) -> None:
            if isinstance(path, int):
                return change(path, *args, **more)
            descriptor = os.open(self._overlay.find(_real(path)) or path, os.O_RDONLY | os.O_NONBLOCK, dir_fd=dir_fd)
            try:
                return change(descriptor, *args, **more)
            finally:
                os.close(descriptor)

        return changed


def _is_under(path: str, folder: str) -> bool:
    return path.startswith(os.path.realpath(folder).rstrip(os.sep) + os.sep)


def _real(path: Any, folder: int | None = -1, follows_last_link: bool = True) -> str:
    """`path` may be a descriptor, or relative to the descriptor `folder`."""
    name = f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path)
    name = name if folder is None or folder < 0 else os.path.join(f"/proc/self/fd/{folder}", name)
    if follows_last_link:
        return os.path.realpath(name)
    above, last = os.path.split(name.rstrip(os.sep))
    return os.path.normpath(os.path.join(os.path.realpath(above), last))

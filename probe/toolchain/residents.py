"""Keeps nvcc's preprocessor and its compiler, cicc, stopped after a kernel's headers, and forks them for each kernel.

The headers are most of their work. Unlike a precompiled header, a fork is the same program in the same state, so
the PTX cannot differ. A worker starts them, so they have a worker's confinement. They end with the server.

Whatever goes wrong, a mistake in the source included, is an OSError: nvcc itself is then to be run.
"""

from __future__ import annotations

import contextlib
import fcntl
import glob
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from os import stat  # not the one that a worker puts in its place, which is slow
from pathlib import Path

from ..base.sharing import Shared, digest
from ..base.stamps import stamp
from . import resident_library as library
from .nvcc_steps import Steps

MOST_OF_A_KIND = 4
_IDLE_SECONDS = 900
_F_SETSIG = 10

#: Fills a resident's folder, and returns its command and what it adds to the environment.
_Preparation = Callable[[str], tuple[list[str], dict[str, str]]]


def leading_directives(source: str) -> int:
    """How many characters at its start are whole directives, with no `#if` left open."""
    end = depth = 0
    for line in re.finditer(r".*\n", source):
        directive = re.match(r"\s*#\s*(\w+)", line[0])
        if line[0].strip() and (not directive or directive[1] == "line" or re.search(r"/\*|\\\s*$", line[0])):
            break
        depth += directive[1].startswith("if") - (directive[1] == "endif") if directive else 0
        end = line.end() if depth == 0 else end
    return end


def end_of_headers(text: bytes) -> int:
    """Where the preprocessor's output last returns from an include; 0 if it never does."""
    end = len(text)
    while (end := text.rfind(b'" 2\n', 0, end)) >= 0:
        start = text.rfind(b"\n", 0, end) + 1
        if re.match(rb'# \d+ "', text[start:end]):
            return start
    return 0


def _identity(path: bytes) -> bytes:
    try:
        status = stat(path)
    except OSError:
        return b"0 0"
    return b"%d %d" % (status.st_ino, status.st_ctime_ns)


class Residents:
    """Those for one build. In what they make, its source lies in the shared folder, as does every worker's."""

    def __init__(self, shared: Shared, steps: Steps, folder: str) -> None:
        self._shared = shared
        self._steps = steps
        self._folder = folder

    def preprocess(self, source: str) -> tuple[bytes, list[str]]:
        """With the files that it has read."""
        *command, path, _, _ = self._steps.preprocess
        name, end = os.path.basename(path), leading_directives(source)
        head, rest = source[:end], source[end:]
        if re.search(r"include|import|embed", rest, re.IGNORECASE):
            raise ChildProcessError("Only the first lines may read other files")

        def prepare(folder: str) -> tuple[list[str], dict[str, str]]:
            Path(folder, name).write_bytes(f'{head}#include "{folder}/rest"\n'.encode())
            return [*command, f"{folder}/{name}"], {"TILESCOPE_RESIDENT_INCLUDE": f"{folder}/rest"}

        # A folder that is missing at the start is never looked in.
        places = [stamp(word.removeprefix("-I")) for word in [shutil.which(command[0]) or "", *command]]
        folder = self._place("preprocessor", self._key(command, places, name, head))
        line = head.count("\n") + 1
        log, text = self._ask(folder, prepare, f'#line {line} "{folder}/{name}"\n{rest}'.encode())

        sought = [entry.split(b" ", 2) for entry in dict.fromkeys(log.split(b"\n")[:-1])]
        if any(len(entry) < 3 or _identity(entry[2]) != b" ".join(entry[:2]) for entry in sought):
            with _locked(os.path.dirname(folder)):
                _retire(folder)
            raise ChildProcessError("A header has changed, or another now comes before it")
        headers, entered, own = text.rpartition(f'# 1 "{folder}/rest" 1\n'.encode())
        if not entered or len(sought) < 3:
            raise ChildProcessError("The preprocessor has read its files in another way")
        text = headers + own[: end_of_headers(own)]
        files = [os.fsdecode(file) for inode, _, file in sought if inode != b"0"]
        return text.replace(folder.encode(), self._shared.folder.encode()), [
            file for file in files if not file.startswith(folder)
        ]

    def compile(self, text: bytes) -> bytes:
        """From the preprocessor's output to PTX."""
        command = [word.replace(self._folder, self._shared.folder) for word in self._steps.cicc[:-3]]
        end = end_of_headers(text)
        headers, rest = text[:end], text[end:]

        def prepare(folder: str) -> tuple[list[str], dict[str, str]]:
            path = f"{folder}/headers.ii"
            Path(path).write_bytes(headers)
            return [*command, path, "-o", f"/proc/self/fd/{library.OUTPUT}"], {"TILESCOPE_RESIDENT_STREAM": path}

        device = self._steps.variables.get("NVVMIR_LIBRARY_DIR")
        tools = [command[0], *(sorted(glob.glob(glob.escape(device) + "/*")) if device else [])]
        key = self._key(command, [stamp(tool) for tool in tools], headers)
        return self._shared.once(digest(key, rest), lambda: self._ask(self._place("cicc", key), prepare, rest)[1])

    def _key(self, *parts: object) -> str:
        return digest(self._steps.variables, os.getcwd(), *parts)

    def _place(self, kind: str, key: str) -> str:
        # A fork has its parent's priority, and an edit must not get that of a sweep.
        return os.path.join(self._shared.place(kind), f"{key}-{os.nice(0)}")

    def _ask(self, folder: str, prepare: _Preparation, rest: bytes) -> tuple[bytes, bytes]:
        """The files that the resident has looked for, and the output of a fork."""
        unusable = Path(folder, "unusable")
        with socket.socket(socket.AF_UNIX) as link:
            with _locked(os.path.dirname(folder)):
                if unusable.exists():
                    raise ChildProcessError("It has not stopped after these headers before")
                is_new = not _connect(link, folder)
                if is_new:
                    _make_room(folder)
                    self._start(folder, *prepare(folder))
                    _connect(link, folder)
                link.send(library.COMPILE, socket.MSG_NOSIGNAL)
                _touch(folder)
            if not _has_forked(link):
                if is_new:
                    unusable.write_bytes(b"")
                raise ChildProcessError("It did not stop after the headers")
            link.sendall(rest, socket.MSG_NOSIGNAL)
            link.shutdown(socket.SHUT_WR)
            parts = b"".join(iter(lambda: link.recv(1 << 20), b"")).split(b"\0")
        if len(parts) != 3 or not parts[1] or parts[2]:
            raise ChildProcessError("Its fork has failed")
        return parts[0], parts[1]

    def _library(self) -> str:
        def build() -> bool:
            flags = ["-x", "c++", "-shared", "-fPIC", "-w", "-fno-exceptions", "-Wl,--as-needed"]
            flags += [f"-DOUTPUT={library.OUTPUT}", f"-DIDLE_SECONDS={_IDLE_SECONDS}"]
            command = [self._steps.preprocess[0], *flags, "-", "-o", path + ".new", "-ldl"]
            if subprocess.run(command, input=library.SOURCE.encode(), capture_output=True, check=False).returncode:
                return False
            os.replace(path + ".new", path)
            return True

        path = os.path.join(self._shared.folder, "resident.so")
        if not os.path.exists(path) and not self._shared.once("resident", build):
            raise ChildProcessError("The host compiler cannot build the library")
        return path

    def _start(self, folder: str, command: list[str], variables: dict[str, str]) -> None:
        environment = {**os.environ.copy(), **self._steps.variables, **variables, "TMPDIR": folder}
        environment["LD_PRELOAD"] = f"{self._library()} {environment.get('LD_PRELOAD', '')}"
        with (
            socket.socket(socket.AF_UNIX) as listener,
            _address(folder) as address,
            tempfile.TemporaryFile(dir=folder) as printed,
            tempfile.TemporaryFile(dir=folder) as log,
            _opened(f"/proc/self/fd/{self._shared.lifeline}") as lifeline,
        ):
            listener.bind(address)
            listener.listen(socket.SOMAXCONN)
            environment.update(
                TILESCOPE_RESIDENT_SOCKET=str(listener.fileno()), TILESCOPE_RESIDENT_LOG=str(log.fileno())
            )
            fcntl.fcntl(lifeline, _F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

            def outlive_worker() -> None:
                """In this order, there is no moment at which the server's end would leave it running."""
                fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
                os.setpgid(0, 0)
                fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())

            subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=subprocess.DEVNULL,
                pass_fds=(listener.fileno(), log.fileno(), lifeline),
                preexec_fn=outlive_worker,
            )


@contextlib.contextmanager
def _opened(path: str) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _locked(folder: str) -> Iterator[None]:
    with _opened(folder) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def _address(folder: str) -> Iterator[str]:
    """A socket's path may have only 107 bytes."""
    with _opened(folder) as descriptor:
        yield f"/proc/self/fd/{descriptor}/socket"


def _touch(folder: str) -> None:
    with _opened(folder) as descriptor:
        os.utime(descriptor)


def _connect(link: socket.socket, folder: str) -> bool:
    with contextlib.suppress(FileNotFoundError, ConnectionError), _address(folder) as address:
        link.connect(address)
        return True
    return False


def _has_forked(link: socket.socket) -> bool:
    with contextlib.suppress(ConnectionError):
        return link.recv(1) == library.FORKED
    return False


def _retire(folder: str) -> None:
    """It first serves the workers that already wait for it."""
    with socket.socket(socket.AF_UNIX) as link, contextlib.suppress(ConnectionError):
        if _connect(link, folder):
            link.send(library.QUIT, socket.MSG_NOSIGNAL)
    shutil.rmtree(folder, ignore_errors=True)


def _make_room(folder: str) -> None:
    _retire(folder)
    others = sorted(os.scandir(os.path.dirname(folder)), key=lambda entry: -entry.stat().st_mtime_ns)
    for entry in others[MOST_OF_A_KIND - 1 :]:
        _retire(entry.path)
    os.mkdir(folder)

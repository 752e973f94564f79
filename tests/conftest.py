import contextlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BINARY = os.environ.get("TILESCOPE_BINARY", str(ROOT / "build/bin/tilescope"))

collect_ignore = ["data"]


def write_replaying_python(folder):
    python = folder / "python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/tests/support/replay.py" "$@"\n')
    python.chmod(0o755)
    return python


@pytest.fixture(scope="session")
def replaying_python(tmp_path_factory):
    """For tests that are not about the compiler or its processes."""
    return str(write_replaying_python(tmp_path_factory.mktemp("replaying")))


class User:
    """Runs the real command in a home of its own, which marks every process that comes of it."""

    def __init__(self, home):
        self.home = home
        self.kernel = home / "work/reduce.cu"
        places = {f"XDG_{kind}_HOME": home / kind.lower() for kind in ("CONFIG", "DATA", "CACHE")}
        places["TMPDIR"] = home / "tmp"
        for folder in (*places.values(), self.kernel.parent):
            folder.mkdir()
        shutil.copy(ROOT / "examples/reduce.cu", self.kernel)
        self.environment = {**os.environ, **{name: str(path) for name, path in places.items()}}
        self.prefix = []
        self.python = sys.executable

    def replay(self):
        self.python = write_replaying_python(self.home)

    def start(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*self.prefix, BINARY, *arguments]
        return subprocess.Popen(command, cwd=self.home, env=self.environment, text=True, **pipes)

    def inspection(self, *options):
        return "inspect", self.kernel, "--json", "--target", "sm_80", "--python", sys.executable, *options

    def run(self, *arguments):
        process = self.start(*arguments)
        output = process.communicate(timeout=240)
        return subprocess.CompletedProcess(arguments, process.returncode, *output)

    def processes(self):
        """The parent of each, by its own number."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"XDG_DATA_HOME={self.home}/data\0".encode() in (folder / "environ").read_bytes():
                    found[int(folder.name)] = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
        return found

    def kill(self, pid, number=signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


@pytest.fixture
def user(tmp_path):
    user = User(tmp_path)
    yield user
    for pid in user.processes():
        user.kill(pid)

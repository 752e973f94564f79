"""Another machine, played by this one with a home of its own, behind a real sshd or a plain prefix."""

import contextlib
import getpass
import json
import os
import shlex
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.conftest import ROOT, User

OPENSSH = ROOT / ".venv/tools/openssh/bin"
#: Each shell on the way would do something with it.
ODD = """it's "odd" $(echo no); &"""


def until(condition):
    deadline = time.monotonic() + 240
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def write_program(path, commands):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{commands}\n")
    path.chmod(0o755)
    return path


class Far(User):
    """It is the host `far` of a project."""

    def __init__(self, home, user, project=ODD):
        home.mkdir()
        super().__init__(home)
        self.user = user
        self.project = user.home / project
        self.project.mkdir()
        own = {name: value for name, value in self.environment.items() if value.startswith(str(home))}
        tools = [home / "bin", ROOT / ".venv/tools/bin", "/usr/bin", "/bin"]
        self.variables = {**own, "HOME": str(home), "PATH": ":".join(map(str, tools)), "CUDA_VISIBLE_DEVICES": "-1"}
        self.python = write_program(home / ODD / "bin/python", f'exec {shlex.quote(sys.executable)} "$@"').parents[1]
        self.define()

    def suit_compilers(self):
        """Triton and nvcc write the path of a source into PTX as it is, so none may have a double quote."""
        self.project = self.project.rename(self.user.home / "it's a project; &")

    def plain_prefix(self):
        return ["env", "-i", *(f"{name}={value}" for name, value in self.variables.items())]

    def define(self, command=None, python=None, name="far"):
        words = json.dumps([str(word) for word in command or self.plain_prefix()])
        self.write(
            "tilescope.toml", f"[hosts.{name}]\ncommand = {words}\npython = {json.dumps(str(python or self.python))}\n"
        )

    def write(self, name, text):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def give_gpu(self, row="8.0, NVIDIA A100-SXM4-80GB, GPU-1, 1410"):
        write_program(self.home / "bin/nvidia-smi", f"echo '{row}'")
        del self.variables["CUDA_VISIBLE_DEVICES"]
        self.define()

    def copy(self):
        """Of the project."""
        (files,) = self.home.glob("cache/tilescope-host/*/files")
        return files / self.project.relative_to("/")

    def copied(self):
        paths = (path for path in self.copy().rglob("*") if path.is_symlink() or path.is_file())
        return {str(path.relative_to(self.copy())) for path in paths if "__pycache__" not in path.parts}

    def script(self, text, *arguments):
        """Runs it there."""
        return self.user.run("run", "--on", "far", self.write("script.py", text), *arguments)

    def commands(self):
        found = []
        for pid in self.processes():
            with contextlib.suppress(OSError):
                found.append(Path(f"/proc/{pid}/cmdline").read_text().replace("\0", " ").strip())
        return found

    def is_left_clean(self):
        return not self.processes() and not list((self.home / "tmp").iterdir())


@pytest.fixture
def far(user):
    far = Far(user.home / "far", user)
    yield far
    for pid in far.processes():
        far.kill(pid)


class Sshd:
    """On the loopback address. The `ssh` on the user's PATH knows it as gpu1, and reads nothing of the real ~/.ssh."""

    def __init__(self, folder, far):
        self.folder = folder
        folder.mkdir()
        for key in ("server", "client"):
            subprocess.run([OPENSSH / "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        variables = " ".join(f'"{name}={value}"' for name, value in far.variables.items())
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/server\nAuthorizedKeysFile {folder}/client.pub\n"
            f"PidFile none\nStrictModes no\nAuthenticationMethods publickey\nPermitUserRC no\nSetEnv {variables}\n"
        )
        (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'server.pub').read_text()}")
        (folder / "config").write_text(
            f"Host gpu1\nHostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\nIdentityFile {folder}/client\n"
            f"IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {folder}/known_hosts\n"
            "GlobalKnownHostsFile none\n"
        )
        write_program(folder / "ssh", f'exec {OPENSSH}/ssh -F {folder}/config "$@"')
        far.user.environment["PATH"] = f"{folder}:{os.environ['PATH']}"
        for name in ("DISPLAY", "WAYLAND_DISPLAY", "SSH_ASKPASS"):
            far.user.environment.pop(name, None)
        self.log = folder / "log"
        self.log.touch()
        self.process = subprocess.Popen([OPENSSH / "sshd", "-D", "-E", self.log, "-f", folder / "sshd_config"])
        until(lambda: "Server listening" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def logins(self):
        return self.log.read_text().count("Accepted publickey")


@pytest.fixture
def sshd(far):
    server = Sshd(far.user.home / "ssh", far)
    far.define(["ssh", "gpu1"])
    yield server
    server.process.terminate()
    server.process.wait()


@pytest.fixture(params=["sshd", "prefix"])
def reached(request, far):
    """The host, in each of the two ways."""
    if request.param == "sshd":
        request.getfixturevalue("sshd")
    return far

"""Gives a user a GPU: the real one, what a real one has said before, or the simulator in the guise of one."""

import json
import os
import shlex
import sys
from pathlib import Path

from tests.conftest import BINARY, ROOT

DATA = ROOT / "tests/data/gpu"
HAS_GPU = os.environ.get("TILESCOPE_TEST_GPU") == "1"


def write_program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def _stand_in(user, script):
    command = shlex.join([sys.executable, str(Path(__file__).with_name(script))])
    user.python = write_program(user.home / "bin/stand-in", f'exec {command} "$@"')
    user.environment.update(PYTHONDONTWRITEBYTECODE="1")


def _claim_gpu(user):
    write_program(user.home / "bin/nvidia-smi", 'echo "9.0, NVIDIA H100 80GB HBM3, GPU-1, 1980"')
    user.environment["PATH"] = f"{user.home}/bin:{os.environ['PATH']}"
    user.environment.pop("CUDA_VISIBLE_DEVICES", None)


def use_recording(user, name):
    """With a real GPU, the recording is made anew."""
    _stand_in(user, "recording_python.py")
    user.environment["RECORDING"] = str(DATA / f"recorded/{name}.json.xz")
    if not HAS_GPU:
        _claim_gpu(user)


def pretend(user):
    _stand_in(user, "pretending_python.py")
    _claim_gpu(user)
    library = Path(BINARY).parents[1] / "debugger/libtilescope_simulator.so"
    user.environment.update(PRETENDING_PYTHON=str(user.python), TILESCOPE_SIMULATOR=str(library))
    if "TILESCOPE_RECORDINGS" in os.environ:
        user.environment["XDG_CACHE_HOME"] = os.environ["TILESCOPE_RECORDINGS"]


def compile_for_real(user):
    """The stand-in for the interpreter then gets only the runs."""
    commands = f'case $1 in -*) exec {sys.executable} "$@";; esac; exec {user.python} "$@"'
    user.python = write_program(user.home / "bin/either", commands)


def run(user, command, *arguments):
    """Returns the result, and the report if there is one."""
    path = user.home / "report.json"
    path.unlink(missing_ok=True)
    result = user.run(command, "--python", user.python, "--report", path, *arguments)
    report = json.loads(path.read_text()) if path.exists() else None
    assert result.returncode == (report["exit_code"] if report else 2), result.stderr
    return result, report


def marked(script, word):
    """The lines whose comment has the word."""
    lines = enumerate(Path(script).read_text().split("\n"), 1)
    return [number for number, line in lines if word in line.replace("//", "#").partition(" # ")[2]]

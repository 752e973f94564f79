"""Starts `tilescope run`, and reads its report."""

import json
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data/runs"


def command(user, *arguments):
    """Builds are kept from one test run to the next, as they are for a user."""
    if "TILESCOPE_RECORDINGS" in os.environ:
        user.environment["XDG_CACHE_HOME"] = os.environ["TILESCOPE_RECORDINGS"]
    user.environment.update(PYTHONDONTWRITEBYTECODE="1", CUDA_VISIBLE_DEVICES="-1")
    return "run", "--python", sys.executable, "--report", user.home / "report.json", *arguments


def run(user, *arguments):
    result = user.run(*command(user, *arguments))
    report = json.loads((user.home / "report.json").read_text())
    assert report["exit_code"] == result.returncode, result.stderr
    return result, report


def lines_with(path, text):
    return [number for number, line in enumerate(Path(path).read_text().split("\n"), 1) if text in line]

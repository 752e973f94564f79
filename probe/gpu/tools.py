"""The user's own ncu and compute-sanitizer. Each starts the launcher again, as the program that it watches."""

from __future__ import annotations

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

from ..base import programs
from ..base.protocol import Json
from .events import Events

#: The GPU's clocks are left alone, as in any other run. The script says which launches count.
_NCU = ["--clock-control", "none", "--profile-from-start", "off", "--section", "SourceCounters"]
_NCU += ["--page", "source", "--print-source", "sass", "--csv"]
_SANITIZER = ["--xml", "--strip-paths", "no", "--show-backtrace", "device", "--print-limit", "10000"]
_SANITIZER += ["--check-exit-code", "no", "--require-cuda-init", "no", "--report-api-errors", "no"]
_OF_TOOL = {
    # A byte just past a tensor must not lie in the next one.
    "memcheck": ["--padding", "1024"],
    "racecheck": ["--racecheck-report", "analysis"],
    # PyTorch's kernels would fill the log with reads of what TMA has written. racecheck crashes if they are left out.
    "initcheck": ["--check-api-memory-access", "no"]
    + [word for name in ("at6native", "nvjet", "cublas", "cudnn") for word in ("--kernel-name-exclude", f"kns={name}")],
}
_TRIAL = """
import sys
sys.path.insert(0, sys.argv[1])
from _tilescope_probe.gpu import driver
device = driver.current_device()
driver.call("cuProfilerStart")
device.hold(0, 1e-5)
driver.call("cuCtxSynchronize")
"""


def changed_settings(settings: Json, **changes: object) -> str:
    descriptor, path = tempfile.mkstemp(dir=settings["reports"])
    with open(descriptor, "w", encoding="utf-8") as file:
        json.dump({**settings, "gpu": {**settings["gpu"], **changes}}, file)
    return path


def again(settings: Json, **changes: object) -> list[str]:
    """The command that has started this process, with other settings."""
    return [sys.executable, sys.argv[0], changed_settings(settings, **changes), *sys.argv[2:]]


def _run(command: list[str], environment: dict[str, str]) -> tuple[int, bool]:
    """Also says whether the user has stopped it."""
    process, stops = subprocess.Popen(command, env={**os.environ, **environment}), list[int]()

    def pass_on(number: int, _frame: object) -> None:
        stops.append(number)
        process.send_signal(number)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, pass_on)
    return process.wait(), bool(stops)


def _end(status: int, is_stopped: bool) -> NoReturn:
    if is_stopped or status < 0:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
    sys.exit(status)


def _why_no_counters(ncu: str | None) -> str:
    """By a trial of a second or two, so that the script itself runs only once."""
    if ncu is None:
        return "ncu was not found"
    command = [ncu, *_NCU, sys.executable, "-c", _TRIAL, os.path.dirname(sys.argv[0])]
    with contextlib.suppress(subprocess.TimeoutExpired):
        trial = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120, check=False)
        if '"Address"' in trial.stdout:
            return ""
        error = re.search(
            r"^==ERROR== (.*:\n+)?(?:==ERROR== )?(.*?)(\. |\.?$)", trial.stdout + trial.stderr, re.MULTILINE
        )
        return error[2] if error else "ncu has counted nothing"
    return "ncu does not answer"


def profile(settings: Json, events: Events) -> None:
    """It returns only if the counters cannot be read."""
    ncu = programs.find("ncu")
    if reason := _why_no_counters(ncu):
        return events.send("no-counters", reason=reason)
    log = Path(settings["reports"], "ncu.csv")
    # ncu reads a percent sign in that path as a pattern.
    command = [str(ncu), *_NCU, "--log-file", str(log).replace("%", "%%"), *again(settings, role="profiled")]
    ending = _run(command, {})
    text = log.read_text(encoding="utf-8", errors="replace") if log.exists() else ""
    events.send("counters", csv=text)
    _end(*ending)


def sanitize(settings: Json, events: Events) -> NoReturn:
    """Runs the script once for each tool."""
    sanitizer = programs.find("compute-sanitizer")
    if sanitizer is None:
        events.refuse("compute-sanitizer was not found. It comes with the CUDA toolkit")
    worst = 0
    for tool in settings["gpu"]["sanitizers"]:
        records, log = (Path(settings["reports"], f"{tool}.{kind}") for kind in ("xml", "log"))
        files = ["--save", str(records).replace("%", "%%"), "--log-file", str(log).replace("%", "%%")]
        inner = again(settings, role="sanitized", log=str(log), tool=tool)
        # PyTorch would cut its tensors from a few large allocations, within which nothing is out of bounds.
        status, is_stopped = _run(
            [sanitizer, "--tool", tool, *_SANITIZER, *_OF_TOOL.get(tool, []), *files, *inner],
            {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"},
        )
        said = [path.read_text(encoding="utf-8", errors="replace") if path.exists() else "" for path in (records, log)]
        events.send("sanitized", tool=tool, xml=said[0], log=said[1][-4000:], is_stopped=is_stopped)
        worst = worst or status
        if is_stopped:
            _end(status, True)
    _end(worst, False)

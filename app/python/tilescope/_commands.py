"""Turns calls into command lines, so that the module and the commands cannot disagree."""

from __future__ import annotations

import importlib.util
import json
import os
import sys
import tempfile
import threading
from collections.abc import Iterable, Mapping
from typing import Any, Union, cast

from . import _core
from ._decode import decode
from ._layout import Layout
from ._report import Check, ProjectKernel, Report
from ._run import Run
from ._sweep import Sweep

Path = Union[str, "os.PathLike[str]"]

_one_at_a_time = threading.Lock()


class Error(Exception):
    """The file cannot be read, an option is wrong, or there is no such layout. A kernel's errors are in its report."""


def _own_interpreter() -> str | None:
    has_compiler = any(importlib.util.find_spec(name) for name in ("tilelang", "triton", "cutlass", "cuda"))
    return sys.executable if has_compiler else None


def _flags(options: dict[str, Any]) -> list[str]:
    if "python" in options and options.get("on") in (None, "simulator", "gpu"):  # a host has its own
        options["python"] = options["python"] or _own_interpreter()
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value:
            words += [flag] if value is True else [flag, str(value)]
    return words


def _run(
    command: str, subjects: list[str], arguments: Mapping[str, object] | None = None, **options: Any
) -> tuple[int, Any]:
    words = [command, "--json", *_flags(options)]
    for name, value in (arguments or {}).items():
        words += ["--set", f"{name}={value}"]
    with _one_at_a_time:
        status, out, err = _core.run([*words, "--", *subjects])
    if not out or (status == 2 and (command != "check" or err)):
        raise Error(err.strip().removeprefix("tilescope: ") or _problems_in(json.loads(out or "{}")))
    return status, json.loads(out)


def _problems_in(report: Any) -> str:
    return "\n".join(each["message"] for each in report.get("diagnostics", ()) if each["severity"] != "note")


def _listed(values: object) -> str:
    """A string is as the command line has it."""
    return ",".join(map(str, values)) if isinstance(values, Iterable) and not isinstance(values, str) else str(values)


def inspect(
    path: Path,
    *,
    on: str | None = None,
    target: str | None = None,
    python: Path | None = None,
    static: bool = False,
    arguments: Mapping[str, object] | None = None,
    kernel: str | None = None,
    up_to: str | None = None,
    test: Path | None = None,
    listings: bool = True,
    cache: bool = True,
) -> Report:
    """Analyses a file's kernels, and unless `static`, compiles them, which runs the file's code."""
    options = {"target": target, "python": python, "static": static, "kernel": kernel, "no_cache": not cache}
    options.update(on=on, up_to=up_to, test=test, no_listings=not listings)
    return cast(Report, decode(Report, _run("inspect", [os.fspath(path)], arguments, **options)[1]))


def check(
    *paths: Path,
    on: str | None = None,
    target: str | None = None,
    python: Path | None = None,
    static: bool = False,
    up_to: str | None = None,
    test: Path | None = None,
    strict: bool = False,
    fix: bool = False,
    listings: bool = False,
    cache: bool = True,
) -> Check:
    """Checks the kernels of files and folders. With `fix`, it changes those files."""
    options = {"target": target, "python": python, "static": static, "up_to": up_to, "no_cache": not cache}
    options.update(on=on, test=test, strict=strict, fix=fix, no_listings=not listings)
    status, reports = _run("check", [os.fspath(path) for path in paths], None, **options)
    return Check(status, decode(tuple[Report, ...], reports))


def kernels(path: Path = ".") -> tuple[ProjectKernel, ...]:
    """The kernels of a project, or of a part of it, with the tests that may call each. Nothing is run."""
    found = _run("kernels", [os.fspath(path)])[1]["kernels"]
    return cast("tuple[ProjectKernel, ...]", decode(tuple[ProjectKernel, ...], found))


def layout(
    path: Path,
    buffer: str | int,
    *,
    on: str | None = None,
    target: str | None = None,
    python: Path | None = None,
    static: bool = False,
    arguments: Mapping[str, object] | None = None,
    kernel: str | None = None,
    cache: bool = True,
) -> Layout:
    """The layout of a buffer, or of the parallel loop on a line."""
    options = {"target": target, "python": python, "static": static, "kernel": kernel, "no_cache": not cache}
    return cast(Layout, decode(Layout, _run("layout", [os.fspath(path), str(buffer)], arguments, on=on, **options)[1]))


def sweep(
    path: Path,
    *,
    over: Mapping[str, object] | None = None,
    autotune: bool = False,
    on: str | None = None,
    target: str | None = None,
    python: Path | None = None,
    kernel: str | None = None,
    arguments: Mapping[str, object] | None = None,
    test: Path | None = None,
    cache: bool = True,
) -> Sweep:
    """Compiles a kernel's variants, and with `on`, runs them. With no `over`, they are its autotune configurations."""
    axes = " ".join(f"{name}={_listed(values)}" for name, values in (over or {}).items())
    options = {"over": axes, "autotune": autotune, "on": on, "target": target, "python": python, "kernel": kernel}
    report = _run("sweep", [os.fspath(path)], arguments, test=test, no_cache=not cache, **options)[1]
    return cast(Sweep, decode(Sweep, report))


def run(
    script: Path,
    *arguments: str,
    module: bool = False,
    on: str = "simulator",
    target: str | None = None,
    python: Path | None = None,
    blocks: str | None = None,
    sanitize: str | None = None,
) -> Run:
    """Runs a script, or with `module` a module such as pytest, in a process of its own. What it prints is printed."""
    return _launch(
        "run", script, arguments, module, on=on, target=target, python=python, blocks=blocks, sanitize=sanitize
    )


def benchmark(
    script: Path,
    *arguments: str,
    module: bool = False,
    on: str = "gpu",
    python: Path | None = None,
    kernel: str | None = None,
    launch: int | None = None,
    baseline: Path | None = None,
) -> Run:
    """Times the script's kernels on a GPU. `baseline` is a git revision, or a copy of the script."""
    choice = {"kernel": kernel, "launch": None if launch is None else str(launch)}
    return _launch("benchmark", script, arguments, module, on=on, python=python, baseline=baseline, **choice)


def profile(
    script: Path,
    *arguments: str,
    module: bool = False,
    on: str = "simulator",
    target: str | None = None,
    python: Path | None = None,
    blocks: str | None = None,
    sample: int | None = None,
    kernel: str | None = None,
    launch: int | None = None,
    stamps: bool = False,
) -> Run:
    """As `run`, with what each line costs. On the simulator, a few blocks may stand for a large grid."""
    numbers = {name: str(value) for name, value in (("sample", sample), ("launch", launch)) if value is not None}
    options = {"on": on, "target": target, "python": python, "blocks": blocks, "kernel": kernel, "stamps": stamps}
    return _launch("profile", script, arguments, module, **options, **numbers)


def _launch(command: str, script: Path, arguments: tuple[str, ...], module: bool, **options: Any) -> Run:
    with tempfile.TemporaryDirectory() as folder, _one_at_a_time:
        path = os.path.join(folder, "report.json")
        flags = _flags({**options, "report": path})
        status, _, err = _core.run([command, *flags, *["-m"] * module, "--", os.fspath(script), *arguments])
        if status == 2:
            raise Error(err.strip().removeprefix("tilescope: "))
        with open(path, "rb") as file:
            return cast(Run, decode(Run, json.load(file)))

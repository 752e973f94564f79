"""Turns calls into command lines, so that the module and the commands cannot disagree."""

from __future__ import annotations

import importlib.util
import json
import os
import sys
import threading
from collections.abc import Mapping
from typing import Any, Union, cast

from . import _core
from ._decode import decode
from ._layout import Layout
from ._report import Report

Path = Union[str, "os.PathLike[str]"]

_one_at_a_time = threading.Lock()


class Error(Exception):
    """The file cannot be read, an option is wrong, or there is no such layout. A kernel's errors are in its report."""


def _own_interpreter() -> str | None:
    has_compiler = any(importlib.util.find_spec(name) for name in ("tilelang", "triton", "cutlass", "cuda"))
    return sys.executable if has_compiler else None


def _run(command: str, subjects: list[str], arguments: Mapping[str, object] | None, **options: Any) -> Any:
    options["python"] = options["python"] or _own_interpreter()
    words = [command, "--json"]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value:
            words += [flag] if value is True else [flag, str(value)]
    for name, value in (arguments or {}).items():
        words += ["--set", f"{name}={value}"]
    with _one_at_a_time:
        status, out, err = _core.run([*words, "--", *subjects])
    if status == 2 or not out:
        raise Error(err.strip().removeprefix("tilescope: "))
    return json.loads(out)


def inspect(
    path: Path,
    *,
    target: str | None = None,
    python: Path | None = None,
    static: bool = False,
    arguments: Mapping[str, object] | None = None,
    kernel: str | None = None,
    up_to: str | None = None,
    cache: bool = True,
) -> Report:
    """Analyses a file's kernels, and unless `static`, compiles them, which runs the file's code."""
    options = {"target": target, "python": python, "static": static, "kernel": kernel, "no_cache": not cache}
    return cast(Report, decode(Report, _run("inspect", [os.fspath(path)], arguments, up_to=up_to, **options)))


def layout(
    path: Path,
    buffer: str | int,
    *,
    target: str | None = None,
    python: Path | None = None,
    static: bool = False,
    arguments: Mapping[str, object] | None = None,
    kernel: str | None = None,
    cache: bool = True,
) -> Layout:
    """The layout of a buffer, or of the parallel loop on a line."""
    options = {"target": target, "python": python, "static": static, "kernel": kernel, "no_cache": not cache}
    return cast(Layout, decode(Layout, _run("layout", [os.fspath(path), str(buffer)], arguments, **options)))

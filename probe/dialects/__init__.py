"""The interface that each dialect's sub-package implements."""

from __future__ import annotations

import contextlib
import functools
import importlib
from collections.abc import Callable
from typing import Any, Protocol, cast

from ..base.failure import ProbeError
from ..base.import_hooks import after_import
from ..base.protocol import Json
from ..user_code.job import Job

NAMES = ("tilelang", "cutile", "triton", "cute", "cuda", "hip")


class Dialect(Protocol):
    """One that has a `MODULE` also has `simulation.py` and `gpu.py`, whose `install` runs once that is imported.

    It may have a `GPU_ENVIRONMENT`, the variables that a run on a GPU starts with.
    """

    __name__: str
    #: The module after whose import `instrument` runs, or "" if there is none.
    MODULE: str
    #: The modules that kernels are written with, in any release.
    LANGUAGES: tuple[str, ...]

    def prepare(self) -> None:
        """Imports the compiler, in the server. It must leave the process safe to fork."""

    def tools(self) -> list[Json]:
        """The compiler and the programs it needs: name, version, path, and a problem if there is one."""

    def installation(self) -> dict[str, str]:
        """Stamps of the compiler's files as they were when it was imported: see `manifest`."""

    def warm_up(self, target: Json) -> None:
        """Exercises the compiler in a spare worker, leaving no trace that could change a result."""

    def compile_kernel(self, job: Job) -> None:
        """Sends one `stage` event for each stage up to the last one wanted."""

    def record_calls(self, job: Job) -> None:
        """Makes a dry run, and sends a `call` event for each kernel that is called."""

    def debug_environment(self, is_full: bool) -> dict[str, str]:
        """Variables that a debugged script starts with: no caches, and if `is_full`, no optimisation."""

    def instrument(self, debugger: Any) -> None:
        """In a debugged script that has just imported the compiler: reports each compile to a `launcher.Debugger`."""


def silence_others(job: Job) -> None:
    """In a dry run: a library may mix dialects. Those that can, `silence` their launches once they are imported."""
    for other in (load(name) for name in NAMES if name != job.request.dialect):
        if hasattr(other, "silence"):
            after_import(other.MODULE, functools.partial(_silence, other.silence, job))


def _silence(silence: Callable[[Job], None], job: Job) -> None:
    with contextlib.suppress(Exception):  # a release that we cannot serve must not stop another dialect's run
        silence(job)


def load(name: str) -> Dialect:
    if name not in NAMES:
        raise ProbeError("internal", f"The probe has no dialect named {name!r}")
    return cast(Dialect, importlib.import_module(f".{name}", __package__))

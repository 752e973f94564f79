"""The HIP dialect: a whole source file, compiled for the device by clang or hipcc."""

from __future__ import annotations

import functools
from typing import Any

from ...base.failure import ProbeError
from ...base.protocol import Json
from ...user_code import manifest
from ...user_code.job import Job
from . import compiler, pipeline

MODULE = ""
LANGUAGES = ()


def prepare() -> None:
    compiler.find()


def tools() -> list[Json]:
    return [compiler.find().describe()]


@functools.cache
def installation() -> dict[str, str]:
    program = compiler.find().program
    return {**manifest.installation(program), program: manifest.stamp(program)}


def warm_up(target: Json) -> None:
    """The compiler is a process of its own."""


def compile_kernel(job: Job) -> None:
    pipeline.run(job)


def record_calls(job: Job) -> None:
    raise ProbeError("argument", "Only Python files have dry runs")


def debug_environment(is_full: bool) -> dict[str, str]:
    return {}


def instrument(debugger: Any) -> None:
    """A HIP program is debugged as it was built."""

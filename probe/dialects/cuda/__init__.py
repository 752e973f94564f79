"""The CUDA dialect: a whole source file, compiled by nvcc."""

from __future__ import annotations

import functools
from typing import Any

from ...base.failure import ProbeError
from ...base.protocol import Json
from ...user_code import manifest
from ...user_code.job import Job
from . import pipeline

MODULE = ""
LANGUAGES = ()


def prepare() -> None:
    pipeline.toolkit()


def tools() -> list[Json]:
    return pipeline.toolkit().describe()


@functools.cache
def installation() -> dict[str, str]:
    nvcc = pipeline.toolkit().find("nvcc")
    return {**manifest.installation(nvcc), nvcc: manifest.stamp(nvcc)}


def warm_up(target: Json) -> None:
    """nvcc is a process of its own."""


def compile_kernel(job: Job) -> None:
    pipeline.run(job)


def record_calls(job: Job) -> None:
    raise ProbeError("argument", "Only Python files have dry runs")


def debug_environment(is_full: bool) -> dict[str, str]:
    return {}


def instrument(debugger: Any) -> None:
    """A CUDA program runs no Python: see `cuda_program`."""

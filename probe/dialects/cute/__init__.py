"""The CuTe DSL dialect. `internals` imports the DSL, so it and its users load only after `prepare`."""

from __future__ import annotations

import functools
import importlib
from typing import Any

from ...base.protocol import Json
from ...user_code import manifest
from ...user_code.job import Job

MODULE = "cutlass"
LANGUAGES = ("cutlass.cute", "cutlass.utils", "cutlass.pipeline")
GPU_ENVIRONMENT = {"CUTE_DSL_LINEINFO": "1", "CUTE_DSL_DISABLE_FILE_CACHING": "1"}


def prepare() -> None:
    from .. import surroundings

    def load() -> None:
        for name in ("cutlass.cute", ".pipeline", ".recorder"):
            importlib.import_module(name, __package__)

    surroundings.import_compiler("CuTe DSL", "cutlass.cute", "nvidia-cutlass-dsl==4.9.0 nvidia-cuda-nvdisasm", load)


def tools() -> list[Json]:
    from .. import surroundings
    from . import internals

    return [internals.describe(), *surroundings.describe_nvdisasm()]


@functools.cache
def installation() -> dict[str, str]:
    from . import internals

    return manifest.installation(internals.LIBRARY)


def warm_up(target: Json) -> None:
    """A fresh worker compiles nearly as fast as a used one."""


def compile_kernel(job: Job) -> None:
    from . import pipeline

    pipeline.run(job)


def record_calls(job: Job) -> None:
    from . import recorder

    recorder.run(job)


def silence(job: Job) -> None:
    importlib.import_module(".recorder", __package__).silence(job)


def debug_environment(is_full: bool) -> dict[str, str]:
    return GPU_ENVIRONMENT


def instrument(debugger: Any) -> None:
    """Does nothing: in that environment each kernel is compiled afresh, and its cubin names Python lines."""

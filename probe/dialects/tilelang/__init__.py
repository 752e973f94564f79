"""The TileLang dialect. Its modules import TileLang, so they load only after `prepare`."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import sys
import traceback
from typing import Any

from ...base.failure import ProbeError, summary
from ...base.protocol import Json
from ...user_code import manifest
from ...user_code.job import Job

MODULE = "tilelang"
LANGUAGES = ("tilelang.language", "tilelang.layout")
#: A kernel out of the autotuner's cache was never traced, so it has neither arguments nor lines.
GPU_ENVIRONMENT = {"TILELANG_AUTO_TUNING_DISABLE_CACHE": "1"}


def prepare() -> None:
    if importlib.util.find_spec("tilelang") is None:
        message = f"TileLang not found: {sys.executable} -m pip install 'tilelang[nvcc]' nvidia-cuda-nvdisasm"
        raise ProbeError("missing-compiler", message)
    try:
        tilelang = importlib.import_module("tilelang")
    except Exception as error:
        message = f"TileLang cannot be imported by {sys.executable}: {summary(error)}"
        raise ProbeError("missing-compiler", message, traceback.format_exc()) from error
    try:
        importlib.import_module(".pipeline", __package__)
    except (ImportError, AttributeError) as error:
        version = getattr(tilelang, "__version__", "of unknown version")
        message = f"TileLang {version} is not supported ({summary(error)}). Releases from 0.1.9 to 0.1.16 are"
        raise ProbeError("missing-compiler", message, traceback.format_exc()) from error


def tools() -> list[Json]:
    from . import internals

    return [internals.describe(), *internals.toolkit().describe()]


@functools.cache
def installation() -> dict[str, str]:
    from . import internals

    return manifest.installation(internals.LIBRARY)


def warm_up(target: Json) -> None:
    importlib.import_module(".warming", __package__).run(target)


def compile_kernel(job: Job) -> None:
    from . import pipeline

    if job.request.configured:
        return importlib.import_module(".sweeping", __package__).list_configurations(job)  # type: ignore[no-any-return]
    return pipeline.run(job)


def record_calls(job: Job) -> None:
    from . import recorder

    recorder.run(job)


def silence(job: Job) -> None:
    importlib.import_module(".recorder", __package__).silence(job)


def debug_environment(is_full: bool) -> dict[str, str]:
    return {"TILELANG_DISABLE_CACHE": "1", "TILELANG_AUTO_TUNING_DISABLE_CACHE": "1"}


def instrument(debugger: Any) -> None:
    from . import debugging

    debugging.Follower(debugger).install()

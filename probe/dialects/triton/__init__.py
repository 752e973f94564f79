"""The Triton dialect. The modules that import Triton load only after `prepare`."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import sys
import traceback
from typing import Any

from ...base.failure import ProbeError, summary
from ...base.protocol import Json
from ...no_gpu import pytorch
from ...user_code import manifest
from ...user_code.job import Job

MODULE = "triton"
LANGUAGES = ("triton.language", "triton.experimental.gluon", "triton.experimental.gluon.language")
GPU_ENVIRONMENT = {"TRITON_DISABLE_LINE_INFO": "0"}


def prepare() -> None:
    if importlib.util.find_spec("triton") is None:
        raise ProbeError("missing-compiler", f"Triton not found: {sys.executable} -m pip install triton")
    try:
        triton = importlib.import_module("triton")
    except Exception as error:
        message = f"Triton cannot be imported by {sys.executable}: {summary(error)}"
        raise ProbeError("missing-compiler", message, traceback.format_exc()) from error
    try:
        importlib.import_module(".pipeline", __package__)
        importlib.import_module(".internals", __package__).preload()
    except (ImportError, AttributeError) as error:
        version = getattr(triton, "__version__", "of unknown version")
        message = f"Triton {version} is not supported ({summary(error)}). Releases from 3.3 to 3.9 are"
        raise ProbeError("missing-compiler", message, traceback.format_exc()) from error


def tools() -> list[Json]:
    from . import internals

    return internals.describe()


@functools.cache
def installation() -> dict[str, str]:
    from . import internals

    return manifest.installation(internals.LIBRARY)


def warm_up(target: Json) -> None:
    """Triton keeps nothing from one compile that would speed up the next."""
    pytorch.preload()


def compile_kernel(job: Job) -> None:
    from . import pipeline

    if job.request.configured:
        return importlib.import_module(".sweeping", __package__).list_configurations(job)  # type: ignore[no-any-return]
    return pipeline.run(job)


def record_calls(job: Job) -> None:
    from . import recorder

    recorder.run(job)


def debug_environment(is_full: bool) -> dict[str, str]:
    # Every debugged script would get these, whatever its kernels are. `instrument` sets them for each compile instead.
    return {}


def instrument(debugger: Any) -> None:
    from . import debugging

    debugging.install(debugger)

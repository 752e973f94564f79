"""The TileLang dialect. Its modules import TileLang, so they load only after `prepare`."""

from __future__ import annotations

import importlib
import importlib.util
import sys
import traceback

from ..failure import ProbeError, summary
from ..protocol import Json, Reply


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
        message = f"TileLang {version} is not supported: pip install 'tilelang[nvcc]==0.1.16'"
        raise ProbeError("missing-compiler", message, traceback.format_exc()) from error


def tools() -> list[Json]:
    from . import internals

    return [internals.describe(), *internals.toolkit().describe()]


def compile_kernel(request: Json, reply: Reply) -> None:
    from . import pipeline

    pipeline.run(request, reply)

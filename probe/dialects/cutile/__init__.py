"""The cuTile dialect. `internals` imports cuTile, so it and its users load only after `prepare`."""

from __future__ import annotations

import functools
import importlib
import os
import tempfile
from typing import Any

from ...base.protocol import Json
from ...no_gpu.stand_ins import Inert
from ...user_code import manifest
from ...user_code.job import Job

MODULE = "cuda.tile"
LANGUAGES = ()


def prepare() -> None:
    from .. import surroundings

    def load() -> None:
        # Its import would otherwise make a temporary folder, which only a normal exit removes.
        os.environ["CUDA_TILE_TEMP_DIR"] = tempfile.gettempdir()
        for name in (MODULE, ".pipeline", ".recorder"):
            importlib.import_module(name, __package__)

    surroundings.import_compiler("cuTile", MODULE, "'cuda-tile[tileiras]==1.9.0' nvidia-cuda-nvdisasm", load)


def tools() -> list[Json]:
    from .. import surroundings
    from . import internals

    return [*internals.describe(), *surroundings.describe_nvdisasm()]


@functools.cache
def installation() -> dict[str, str]:
    from . import internals

    return manifest.installation(internals.LIBRARY)


def warm_up(target: Json) -> None:
    """Nearly all of a compile's time is spent in tileiras, which is a program of its own."""


def compile_kernel(job: Job) -> None:
    from . import pipeline

    pipeline.run(job)


def record_calls(job: Job) -> None:
    from . import recorder

    recorder.run(job)


def silence(job: Job) -> None:
    vars(importlib.import_module(MODULE))["launch"] = Inert()


def debug_environment(is_full: bool) -> dict[str, str]:
    # Optimised, most lines have no code to step to.
    return {"CUDA_TILE_CACHE_DIR": "off", **({"EXPERIMENTAL_CUDA_TILE_DEBUG_BUILD": "1"} if is_full else {})}


def instrument(debugger: Any) -> None:
    """The cubin names Python lines itself, so there is nothing to report. It only needs its tileiras."""
    from . import internals

    internals.offer_own_tileiras()

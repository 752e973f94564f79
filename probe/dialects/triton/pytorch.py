"""PyTorch, for the files that import it. That takes seconds, so once one has, the server imports it for all."""

from __future__ import annotations

import contextlib
import functools
import importlib
import mmap
import sys

from ...base.import_hooks import after_import
from ...base.protocol import Json
from ...no_gpu import gpu_properties


@functools.cache
def _is_wanted() -> mmap.mmap:
    """One byte that the server shares with the workers that it forks."""
    return mmap.mmap(-1, 1)


def preload_if_wanted() -> None:
    if _is_wanted()[0]:
        with contextlib.suppress(Exception):  # the file's own import will say what is wrong
            importlib.import_module("...no_gpu.fake_tensors", __package__)


def stand_in_when_imported(gpu: Json | None) -> None:
    def stand_in() -> None:
        _is_wanted()[0] = 1
        if gpu:
            gpu_properties.pretend_gpu(sys.modules["torch"], gpu)
        importlib.import_module("...no_gpu.fake_tensors", __package__).FakeGpu(_refuse_made_up_data).install()

    after_import("torch", stand_in)


def _refuse_made_up_data() -> None:
    raise RuntimeError("This needs the data of a large tensor, and Tilescope compiles without a GPU")

"""PyTorch, for the files that import it. That takes seconds, so once one needs it, the server imports it for all."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import mmap
import os
import sys
from typing import NoReturn

from ..base.import_hooks import after_import
from ..base.protocol import Json
from . import gpu_properties

#: The second comes with the first operation on a tensor that has only a shape.
_MODULES = (f"{__package__}.fake_tensors", "torch._dynamo")
#: A byte for each, which the server shares with the workers that it forks.
_is_wanted = mmap.mmap(-1, len(_MODULES))


def preload(is_needed: bool = False) -> None:
    _is_wanted[0] |= is_needed
    for index, name in enumerate(_MODULES):
        if _is_wanted[index] and name not in sys.modules:
            with contextlib.suppress(Exception):  # the file's own import will say what is wrong
                importlib.import_module(name)
            inspect.getmodule(None, os.devnull)  # its first miss looks up the file of every module


def note_imports() -> None:
    """As a worker ends."""
    for index, name in enumerate(_MODULES):
        _is_wanted[index] |= name in sys.modules


def stand_in_when_imported(gpu: Json | None) -> None:
    """For a compile, which must not rest on made-up data."""

    def stand_in() -> None:
        _is_wanted[0] = 1
        if gpu:
            gpu_properties.pretend_gpu(sys.modules["torch"], gpu)
        importlib.import_module(".fake_tensors", __package__).FakeGpu(_refuse_made_up_data).install()

    after_import("torch", stand_in)


def _refuse_made_up_data() -> NoReturn:
    raise RuntimeError("This needs the data of a large tensor, and Tilescope compiles without a GPU")

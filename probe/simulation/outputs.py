"""Parts of a fresh output that no launch writes.

A later launch may fill them, or nothing may ever need them. So they are reported when PyTorch reads them, or at the end
if nothing has looked at the tensor at all.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from ..base.callers import user_frames
from ..base.protocol import Json
from . import memory

_COPIES = {
    "cpu",
    "cuda",
    "to",
    "clone",
    "contiguous",
    "reshape",
    "flatten",
    "type",
    "float",
    "half",
    "bfloat16",
    "double",
}
_SELECTIONS = {"__getitem__", "index_select", "gather", "take", "masked_select", "masked_fill", "where", "cat", "stack"}
_READS = {"item", "tolist", "numpy", "equal", "allclose", "__repr__", "__bool__", "__int__", "__float__", "__array__"}


def _range_of(mask: Any) -> Json:
    bounds = []
    for axis in range(mask.dim()):
        (used,) = mask.movedim(axis, 0).reshape(mask.shape[axis], -1).any(1).nonzero(as_tuple=True)
        bounds += [int(used[0]), int(used[-1]) + 1]
    return {"bounds": bounds, "shape": list(mask.shape), "count": int(mask.sum())}


class Outputs:
    def __init__(self, report: Callable[[Json], None]) -> None:
        self._report = report
        self._unseen: dict[int, Json] = {}
        #: Until then, an operation of PyTorch needs no look.
        self.has_gaps = False

    def note_launch(self, tensor: Any, finding: Json | None) -> None:
        """`finding` says where the launch wrote the tensor, if it did."""
        storage = memory.storage_of(tensor)
        self._unseen.pop(id(getattr(storage, "gap", None)), None)
        if finding is not None and (mask := memory.unwritten_mask(tensor)) is not None:
            storage.gap = {**finding, **_range_of(mask)}
            self._unseen[id(storage.gap)] = storage.gap
            self.has_gaps = True

    def note_operation(self, name: str, inputs: list[Any], results: list[Any]) -> None:
        if (
            name.endswith("_like")
            or name.startswith("new_")
            or not (results or name in _READS or name == "__setitem__")
        ):
            return
        for tensor in inputs:
            storage = memory.storage_of(tensor)
            if (gap := getattr(storage, "gap", None)) is None:
                continue
            is_view = any(memory.storage_of(result) is storage for result in results)
            if not is_view or name.endswith("_"):
                self._unseen.pop(id(gap), None)
            if is_view or name == "__setitem__" or memory.unwritten_mask(tensor) is None:
                continue
            if name in _COPIES or name in _SELECTIONS:
                for copy in map(memory.storage_of, results):
                    copy.gap, copy.pattern = gap, storage.pattern
            elif not all(map(_is_free_of_nan, results or [None])) and not gap.get("reader"):
                gap["reader"] = user_frames()[-1:]
                self._report(gap)

    def finish(self) -> None:
        for gap in self._unseen.values():
            self._report(gap)


def _is_free_of_nan(result: Any) -> bool:
    return result is not None and result.is_floating_point() and not torch.isnan(result).any()

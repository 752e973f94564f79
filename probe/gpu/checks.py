"""In a script that runs under compute-sanitizer: which of its reports are about which launch."""

from __future__ import annotations

import functools
import re
import sys
import weakref
from collections.abc import Callable
from typing import Any

from ..base.import_hooks import after_import
from ..base.protocol import Json
from . import driver
from .launch import Launch

_END_OF_REPORT = re.compile(rb"^=+ *$", re.MULTILINE)
_UNSEEN_STORE = re.compile(r"\bcp\.(reduce\.)?async\.bulk\.(tensor\.\dd\.)?global")


class Reports:
    """The log is written as they come, and the XML only at the end. They have the same order."""

    def __init__(self, log: str) -> None:
        self._log, self._read, self._count = log, 0, 0

    def count(self) -> int:
        driver.status_of("cuCtxSynchronize")
        with open(self._log, "rb") as log:
            log.seek(self._read)
            lines = log.read().rpartition(b"\n")[0]
        self._read += len(lines)
        self._count += len(_END_OF_REPORT.findall(lines))
        return self._count


class Unwritten:
    """Keeps initcheck to the tensors that may really be unwritten.

    It sees neither TMA's stores nor, as it is run here, PyTorch's own kernels. So before a launch, every tensor is
    written again with its own values, unless it comes from `torch.empty` and has had only the user's plain stores.
    """

    def __init__(self) -> None:
        self._fresh: weakref.WeakSet[Any] = weakref.WeakSet()
        after_import("torch", self._watch_allocations)

    def _watch_allocations(self) -> None:
        torch = sys.modules["torch"]
        for owner, name in (
            (torch, "empty"),
            (torch, "empty_like"),
            (torch, "empty_strided"),
            (torch.Tensor, "new_empty"),
        ):
            setattr(owner, name, self._noting(getattr(owner, name)))

    def _noting(self, allocate: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(allocate)
        def noting(*args: Any, **kwargs: Any) -> Any:
            tensor = allocate(*args, **kwargs)
            if tensor.is_cuda and not tensor.is_sparse:
                self._fresh.add(tensor.untyped_storage())
            return tensor

        return noting

    def before(self, launch: Launch) -> None:
        for each in launch.tensors():
            tensor = each.owner
            # PyTorch counts its own writes, but not in inference mode.
            is_fresh = tensor is not None and tensor.untyped_storage() in self._fresh and not tensor.is_inference()
            if each.dtype and not (is_fresh and tensor._version == 0):
                driver.write(each.address, driver.read(each.address, each.span))

    def after(self, launch: Launch, result: Any) -> None:
        given, has_unseen_stores = launch.tensors(), _UNSEEN_STORE.search(launch.binary.code.ptx)
        for each in launch.tensors(result):
            if has_unseen_stores:
                driver.write(each.address, driver.read(each.address, each.span))
            elif each not in given and each.owner is not None:
                self._fresh.add(each.owner.untyped_storage())


def describe_tensors(launch: Launch, result: Any) -> list[Json]:
    keys = ("name", "address", "shape", "strides", "element_bytes")
    return [{key: getattr(each, key) for key in keys} for each in launch.tensors(result)]

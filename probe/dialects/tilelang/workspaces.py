"""The buffers of `T.alloc_global` on the simulator. The host code would ask the driver for them."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable
from typing import Any

import torch

from ...simulation import memory

_ALLOCATE = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_int, ctypes.c_uint64, ctypes.c_int, ctypes.c_int)
_FREE = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_void_p)
#: By DLPack's code for a kind of number.
_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat"}


class Workspaces:
    def __init__(self, host_code: str, tensors: Callable[[], dict[str, Any]]) -> None:
        """`tensors` gives those of the call that is under way, by name. The buffers join them, and end with them."""
        self._names = re.findall(r"(\w+) = TVMBackendAllocWorkspace\(", host_code)
        self._tensors = tensors
        ours = {"TVMBackendAllocWorkspace": _ALLOCATE(self._allocate), "TVMBackendFreeWorkspace": _FREE(lambda *_: 0)}
        self._functions = ours if self._names else {}

    def options(self) -> list[str]:
        """For the host code's compiler. They turn the declaration of each function into a pointer of the library's."""
        return [f"-D{name}=(*own_{name})" for name in self._functions]

    def serve(self, library: str) -> None:
        for name, function in self._functions.items():
            pointer = ctypes.c_void_p.in_dll(ctypes.CDLL(library), f"own_{name}")
            pointer.value = ctypes.cast(function, ctypes.c_void_p).value

    def _allocate(self, _side: int, _device: int, size: int, code: int, bits: int) -> int:
        tensors, dtype = self._tensors(), getattr(torch, f"{_KINDS.get(code)}{bits}", torch.uint8)
        name = next((each for each in self._names if each not in tensors), f"workspace {len(tensors)}")
        tensors[name] = torch.empty(size, dtype=torch.uint8).view(dtype)
        memory.make_fresh(tensors[name])
        return int(tensors[name].data_ptr())

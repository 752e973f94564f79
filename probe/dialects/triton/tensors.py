"""Triton's dtypes by Tilescope's names, and tensor arguments that need no PyTorch."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import Any

import triton.language as tl

_NAMES = {
    "int1": "bool",
    **{f"{sign}int{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{f"fp{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": "bfloat16",
    "fp8e4nv": "float8_e4m3fn",
    "fp8e4b8": "float8_e4m3fnuz",
    "fp8e4b15": "float8_e4m3",
    "fp8e5": "float8_e5m2",
    "fp8e5b16": "float8_e5m2fnuz",
}
_SPELLINGS = {
    **{ours: theirs for theirs, ours in _NAMES.items()},
    **{"half": "fp16", "float": "fp32", "tfloat32": "fp32", "double": "fp64", "float8_e4m3": "fp8e4nv"},
    **{"short": "int16", "int": "int32", "long": "int64"},
}


def dtype_name(dtype: Any) -> str:
    """Of one of Triton's dtypes or PyTorch's."""
    if isinstance(dtype, tl.pointer_type):
        return "*" + dtype_name(dtype.element_ty.scalar)
    name = str(dtype).removeprefix("torch.")
    return _NAMES.get(name, name)


class MockTensor:
    """What Triton's binder and most heuristics ask of a tensor. It starts `offset` elements into an aligned storage."""

    def __init__(
        self, shape: int | Sequence[int], dtype: Any = "float32", strides: Sequence[int] | None = None, offset: int = 0
    ):
        name = str(dtype).removeprefix("torch.")
        name = _SPELLINGS.get(name, name)
        if name not in _NAMES:
            raise ValueError(f"Triton has no dtype named {name!r}")
        # A file that has imported PyTorch may compare this with its dtypes.
        self.dtype = getattr(sys.modules.get("torch"), _NAMES[name], None) or tl.dtype(name)
        self.shape = (shape,) if isinstance(shape, int) else tuple(shape)
        self.ndim = len(self.shape)
        self._bytes = max(1, int(tl.dtype(name).primitive_bitwidth) // 8)
        self._start = offset * self._bytes
        self._dense = tuple(math.prod(self.shape[axis + 1 :]) for axis in range(self.ndim))
        self._strides = self._dense if strides is None else tuple(strides)
        if len(self._strides) != self.ndim:
            raise ValueError(f"{self.ndim} dimensions need as many strides")

    def data_ptr(self) -> int:
        return self._start

    def ptr_range(self) -> int:
        """The bytes that it spans. Under 2 GiB, AMD's back end uses buffer instructions."""
        return self._bytes * (1 + sum((size - 1) * stride for size, stride in zip(self.shape, self._strides)))

    def size(self, axis: int | None = None) -> Any:
        return self.shape if axis is None else self.shape[axis]

    def stride(self, axis: int | None = None) -> Any:
        return self._strides if axis is None else self._strides[axis]

    def dim(self) -> int:
        return self.ndim

    def numel(self) -> int:
        return math.prod(self.shape)

    def element_size(self) -> int:
        return self._bytes

    def is_contiguous(self) -> bool:
        return self._strides == self._dense

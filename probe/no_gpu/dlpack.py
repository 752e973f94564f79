"""A tensor with no storage that passes for one on the GPU, so that the compiler specialises on it by its own rules."""

from __future__ import annotations

import ctypes
import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

_CUDA = 2

#: DLPack's type code, and the width in bits.
DTYPES = {
    "bool": (6, 8),
    **{f"int{bits}": (0, bits) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (1, bits) for bits in (8, 16, 32, 64)},
    **{f"float{bits}": (2, bits) for bits in (16, 32, 64)},
    "bfloat16": (4, 16),
    "tfloat32": (2, 32),  # it has no code of its own
    "float8_e4m3fn": (10, 8),
    "float8_e5m2": (12, 8),
    "float8_e8m0fnu": (14, 8),
}

# Far enough apart that no two tensors seem to overlap.
_addresses = itertools.count(1 << 40, 1 << 40)
# A capsule does not own what it points to, and a worker is short-lived.
_exported: list[object] = []


class _ManagedTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
    )


_DO_NOTHING = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)
_CAPSULE_NAME = b"dltensor"
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


def row_major(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


class MockTensor:
    def __init__(
        self, shape: int | Sequence[int], dtype: Any = "float32", strides: Sequence[int] | None = None, offset: int = 0
    ):
        self.shape = tuple(map(operator.index, [shape] if isinstance(shape, int) else shape))
        self.strides = row_major(self.shape) if strides is None else tuple(map(operator.index, strides))
        self.dtype = str(dtype).rpartition(".")[2].removesuffix("_")
        self._address = next(_addresses)
        if self.dtype not in DTYPES:
            raise ValueError(f"unknown dtype {self.dtype!r}; use one of {', '.join(DTYPES)}")
        self._offset = offset
        self._address += offset * DTYPES[self.dtype][1] // 8
        if any(size < 0 for size in self.shape):
            raise ValueError(f"the shape {self.shape} has a negative size")
        if len(self.strides) != len(self.shape):
            raise ValueError(f"the strides {self.strides} do not match the shape {self.shape}")

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_CUDA, 0)

    def __dlpack__(self, **_: Any) -> object:
        numbers = ctypes.c_int64 * len(self.shape)
        tensor = _ManagedTensor(self._address, _CUDA, 0, len(self.shape), *DTYPES[self.dtype], 1)
        tensor.shape, tensor.strides = numbers(*self.shape), numbers(*self.strides)
        tensor.deleter = ctypes.cast(_DO_NOTHING, ctypes.c_void_p)
        _exported.append(tensor)
        return _new_capsule(ctypes.addressof(tensor), _CAPSULE_NAME, None)

    def source(self, *options: str) -> str:
        strides = [] if self.strides == row_major(self.shape) else [f"strides={self.strides}"]
        offset = [f"offset={self._offset}"] if self._offset else []
        return "MockTensor(" + ", ".join([str(self.shape), f'dtype="{self.dtype}"', *strides, *options, *offset]) + ")"


def misalignment(tensor: Any) -> int:
    """In elements, for a tensor of PyTorch. Only a start off a multiple of 16 bytes changes what may be assumed."""
    return int(tensor.storage_offset() % max(16 // tensor.element_size(), 1))


def mock_of(value: Any) -> MockTensor | None:
    """A stand-in for a tensor of PyTorch, or for an array of NumPy or CuPy."""
    if isinstance(value, MockTensor):
        return value
    if not hasattr(type(value), "__dlpack__") or not hasattr(value, "dtype"):
        return None
    if callable(getattr(value, "stride", None)):
        return MockTensor(value.shape, value.dtype, value.stride(), misalignment(value))
    in_bytes = getattr(value, "strides", None)
    return MockTensor(value.shape, value.dtype, in_bytes and [stride // value.dtype.itemsize for stride in in_bytes])

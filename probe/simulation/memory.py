"""What is known of a tensor's storage: which side it is on, and whether it still holds the pattern of fresh memory.

All data is in the CPU's memory. The marks are attributes of the storage, which PyTorch keeps for as long as that lives.
These functions want the torch function modes off.
"""

from __future__ import annotations

import ctypes
import functools
import mmap
import os
import types
import weakref
from typing import Any

import torch

from . import engine

#: Each reads as a NaN in every float of that width or more, and no arithmetic gives it.
_BYTE_PATTERN, _PATTERN = b"\xff\xff", b"\xf5\xff"
#: From this size on, a tensor's pages are those of one file until they are written.
_CHUNK = 1 << 24
_MAP_FIXED = 0x10
_INTEGERS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
_EXPONENT_BITS = {"float64": 11, "float32": 8, "bfloat16": 8, "float16": 5, "float8_e5m2": 5, "float8_e4m3fn": 4}

#: Storages whose address the script has taken. A kernel may find it in memory, or be given it as a number.
addressed: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

_libc = ctypes.CDLL(None)
_libc.mmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long)
_libc.mmap.restype = ctypes.c_void_p


def storage_of(tensor: Any) -> Any:
    try:
        return tensor.untyped_storage()
    except RuntimeError:  # it is sparse, or inside a transform
        return types.SimpleNamespace()


def is_on_gpu(tensor: Any) -> bool:
    """One that was made unseen, as a gradient is, counts as the GPU's."""
    return tensor.is_cpu and not getattr(storage_of(tensor), "is_on_host", False)


def is_pinned(tensor: Any) -> bool:
    return getattr(storage_of(tensor), "is_page_locked", False)


def put_on_host(tensor: Any, pins: bool = False) -> Any:
    storage = storage_of(tensor)
    storage.is_on_host, storage.is_page_locked = True, pins or is_pinned(tensor)
    return tensor


@functools.cache
def _pattern_file(pattern: bytes) -> int:
    descriptor = os.memfd_create("fresh")
    with open(descriptor, "wb", closefd=False) as file:
        file.write(pattern * (_CHUNK // 2))
    return descriptor


def _mapped(size: int, pattern: bytes) -> Any:
    chunks = -(-size // _CHUNK)
    region = mmap.mmap(-1, chunks * _CHUNK, mmap.MAP_PRIVATE)
    storage = torch.frombuffer(region, dtype=torch.uint8, count=size).untyped_storage()
    for start in range(storage.data_ptr(), storage.data_ptr() + size, _CHUNK):
        access, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_PRIVATE | _MAP_FIXED
        if _libc.mmap(start, _CHUNK, access, flags, _pattern_file(pattern), 0) != start:
            raise MemoryError(f"No room for a tensor of {size} bytes")
    return storage


def make_fresh(tensor: Any) -> None:
    """For one that `torch.empty` or its kin has just made."""
    size = tensor.untyped_storage().nbytes() if tensor.layout == torch.strided else 0
    pattern = _BYTE_PATTERN if tensor.element_size() == 1 else _PATTERN
    if size >= 4 * _CHUNK:
        with torch.no_grad():
            tensor.set_(_mapped(size, pattern), 0, tensor.shape, tensor.stride())
    elif size > 0:
        unit = torch.int8 if tensor.element_size() == 1 else torch.int16
        whole = torch.empty(0, dtype=unit).set_(tensor.untyped_storage())
        whole.fill_(int.from_bytes(pattern, "little", signed=True))
    storage_of(tensor).pattern = pattern


def _exponent_bits(tensor: Any) -> int:
    return _EXPONENT_BITS.get(str(tensor.dtype).removeprefix("torch."), 0)


def _unwritten_element(tensor: Any) -> bytes:
    """Empty if an element that was written could look the same, as a narrow integer can."""
    pattern, width = getattr(storage_of(tensor), "pattern", b""), tensor.element_size()
    if _exponent_bits(tensor) > 0:
        return b"" if width == 1 and pattern != _BYTE_PATTERN else (pattern * 4)[:width]
    return (pattern * 4)[:width] if width in (4, 8) and pattern == _PATTERN else b""


def unwritten_mask(tensor: Any) -> Any:
    """None if all of it has been written, or if that cannot be told without touching a huge tensor's pages."""
    element = _unwritten_element(tensor)
    if not element or tensor.numel() * len(element) > 16 * _CHUNK:
        return None
    mask = tensor.detach().view(_INTEGERS[len(element)]) == int.from_bytes(element, "little", signed=True)
    return mask if mask.any() else None


def buffer_of(tensor: Any, parameter: int) -> engine.Buffer:
    storage, width = tensor.untyped_storage(), tensor.element_size()
    shape, strides = (tuple(tensor.shape), tensor.stride()) if tensor.dim() > 0 else ((1,), (1,))
    if len(shape) > engine.MOST_DIMENSIONS:
        shape = strides = ()
    place = (storage.data_ptr(), storage.nbytes(), tensor.storage_offset() * width, parameter)
    unwritten = int.from_bytes(_unwritten_element(tensor), "little")
    return engine.Buffer(*place, width, _exponent_bits(tensor), len(shape), shape, strides, unwritten)


def addressed_buffers() -> list[engine.Buffer]:
    return [engine.Buffer(storage.data_ptr(), storage.nbytes(), 0, -1, 1) for storage in addressed.values()]

"""A CUDA driver that knows nothing. cuTile loads one even to read the arguments of a launch."""

from __future__ import annotations

import ctypes
from typing import Any

_VERSION = 99000  # newer than any that is asked for
_CONTEXT = 1  # CU_POINTER_ATTRIBUTE_CONTEXT

_Entry = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)
_LookUp = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.POINTER(ctypes.c_void_p))


def _tell_version(address: int, _: int) -> int:
    ctypes.c_int.from_address(address).value = _VERSION
    return 0


def _tell_of_pointer(address: int, attribute: int) -> int:
    """All memory is of one context, on device 0."""
    (ctypes.c_size_t if attribute == _CONTEXT else ctypes.c_int).from_address(address).value = 0
    return 0


_ENTRIES = {b"cuDriverGetVersion": _Entry(_tell_version), b"cuPointerGetAttribute": _Entry(_tell_of_pointer)}
_SUCCEED = _Entry(lambda *_: 0)


def _look_up(name: bytes, result: Any) -> int:
    result[0] = ctypes.cast(_ENTRIES.get(name, _SUCCEED), ctypes.c_void_p).value
    return 0


#: Stands in for cuGetProcAddress. Callers clean the stack up, so it does no harm if they pass more or fewer arguments.
get_proc_address = _LookUp(_look_up)

"""Numbers and pointers, from their bits."""

from __future__ import annotations

import math
import re
import struct
from typing import NamedTuple, Union

_OF_C = {
    **{"float": "float32", "double": "float64", "half_t": "float16", "half": "float16", "bfloat16_t": "bfloat16"},
    **{"fp8_e4_t": "float8_e4m3fn", "fp8_e5_t": "float8_e5m2", "bool": "bool", "void": "uint8", "unsigned": "uint32"},
    **{"char": "int8", "short": "int16", "int": "int32", "long": "int64"},
    **{"uchar": "uint8", "ushort": "uint16", "uint": "uint32", "ulong": "uint64"},
}
_PACKED = {"float16": "<e", "float32": "<f", "float64": "<d"}


class DebugError(Exception):
    """The user is told it as it is."""


class Pointer(NamedTuple):
    address: int
    #: Empty if its elements cannot be read.
    dtype: str
    #: Of an array or a tensor. The strides are in elements.
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = (1,)


Value = Union[int, float, Pointer]


def dtype_of(c_type: str) -> str:
    name = c_type.replace("unsigned ", "u").replace("signed ", "")
    return _OF_C.get(name) or (name[:-2] if re.fullmatch(r"u?int(8|16|32|64)_t", name) else "")


def bits_of(dtype: str) -> int:
    found = re.search(r"\d+", dtype)
    return int(found[0]) if found else 8


def _small_float(bits: int, mantissa_bits: int, has_infinity: bool) -> float:
    exponent, mantissa = divmod(bits & 0x7F, 1 << mantissa_bits)
    top = 0x7F >> mantissa_bits
    if bits & 0x7F == 0x7F or (has_infinity and exponent == top):
        size = math.nan if mantissa else math.inf
    else:
        size = math.ldexp(
            mantissa + (1 << mantissa_bits if exponent else 0), max(exponent, 1) - top // 2 - mantissa_bits
        )
    return -size if bits & 0x80 else size


def decode(bits: int, dtype: str) -> int | float:
    """From the low bits."""
    width = bits_of(dtype)
    bits &= (1 << width) - 1
    if dtype in _PACKED:
        return float(struct.unpack(_PACKED[dtype], bits.to_bytes(width // 8, "little"))[0])
    if dtype == "bfloat16":
        return decode(bits << 16, "float32")
    if dtype in ("float8_e4m3fn", "float8_e4m3", "float8_e5m2"):
        return _small_float(bits, int(dtype[10]), dtype.endswith("2"))
    if not re.fullmatch(r"u?int\d+|bool", dtype):
        raise DebugError(f"A value of the type {dtype or 'that this has'} cannot be read")
    return bits - (bits >> width - 1 << width if dtype.startswith("int") and width > 1 else 0)


def spell(value: Value, dtype: str = "") -> str:
    if isinstance(value, Pointer):
        return hex(value.address)
    if isinstance(value, float):
        return f"{value:.{ {8: 3, 16: 5, 32: 9}.get(bits_of(dtype or 'float32'), 17) }g}"
    return str(value).lower()

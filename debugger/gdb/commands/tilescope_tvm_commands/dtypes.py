"""The names of DLPack's data types."""

from __future__ import annotations

import struct

_SIZED = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_NAMED = {
    3: "handle",
    6: "bool",
    7: "float8_e3m4",
    8: "float8_e4m3",
    9: "float8_e4m3b11fnuz",
    10: "float8_e4m3fn",
    11: "float8_e4m3fnuz",
    12: "float8_e5m2",
    13: "float8_e5m2fnuz",
    14: "float8_e8m0fnu",
    15: "float6_e2m3fn",
    16: "float6_e3m2fn",
    17: "float4_e2m1fn",
}


def dtype_name(raw: bytes) -> str:
    code, bits, lanes = struct.unpack_from("<BBh", raw)
    if bits == 0 and lanes == 0:
        return "void"
    name = _NAMED.get(code) or f"{_SIZED.get(code, f'custom[{code}]')}{bits}"
    if lanes < 0:
        return f"{name}xvscalex{-lanes}"
    return f"{name}x{lanes}" if lanes > 1 else name

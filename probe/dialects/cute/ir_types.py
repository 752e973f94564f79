"""Reads tensors and layouts from their MLIR types. Asking the values themselves would add operations to the IR."""

from __future__ import annotations

import ast
import math
import re
from typing import Any

from ...base.protocol import Json

_SCOPES = {"smem": "shared", "dsmem": "shared", "rmem": "fragment", "tmem": "tmem"}
_SHORT = (("bfloat", "bf"), ("tfloat", "tf"), ("float", "f"), ("uint", "u"), ("int", "i"), ("_", ""))
_TYPE = re.compile(r'!cute\.(memref|layout|composed_layout|coord_tensor)<(.*)"([^"]*)">')


def dtype_name(class_name: str) -> str:
    """`Float8E4M3FN` is `float8_e4m3fn`."""
    return "bool" if class_name == "Boolean" else re.sub(r"(?<=\d)(?=e\d+m)", "_", class_name.lower())


def describe(mlir_type: str, dtype: str) -> Json | None:
    """The fields of a buffer; `cute` is among them if the layout can be drawn."""
    match = _TYPE.fullmatch(mlir_type)
    if match is None:
        return None
    kind, options = match[1], match[2]
    swizzle = re.search(r"S<[\d,]+>", options)
    layout = re.sub(r"\?\{[^}]*\}", "?", match[3])
    layout = f"{swizzle[0]} o {layout}" if swizzle else layout
    shape, _, stride = layout.rpartition(" o ")[2].partition(":")

    found: Json = {"shape": mode_sizes(_nested(shape)), "dtype": "", "scope": "layout", "label": layout}
    if kind == "memref":
        scope = next((_SCOPES[word] for word in options.split(", ") if word in _SCOPES), "global")
        found.update(dtype=dtype, scope=scope, label=f"{_short(dtype)} {scope} {layout}")
    elif kind == "coord_tensor":
        found["label"] = f"coordinates {layout}"
    if re.fullmatch(r"[-\d(),]+:[-\d(),]+", layout):
        found["cute"] = {"shape": _nested(shape), "stride": _nested(stride)}
    return found


def mode_sizes(shape: Any) -> list[int | str]:
    def size(mode: Any) -> int | None:
        sizes = [size(part) for part in mode] if isinstance(mode, (tuple, list)) else [mode]
        known = [part for part in sizes if isinstance(part, int)]
        return math.prod(known) if len(known) == len(sizes) else None

    sizes = map(size, shape if isinstance(shape, (tuple, list)) else [shape])
    return ["?" if found is None else found for found in sizes]


def _nested(text: str) -> Any:
    return ast.literal_eval(text.replace("(", "[").replace(")", "]").replace("?", "None"))


def _short(dtype: str) -> str:
    for long, short in _SHORT:
        dtype = dtype.replace(long, short)
    return dtype

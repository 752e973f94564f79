"""What compiling CUDA and HIP files has in common: the text, PyTorch's headers, and kernels' names."""

from __future__ import annotations

import importlib.util
import os
import re
import sysconfig

_TORCH_HEADER = re.compile(r'^\s*#\s*include\s*[<"](torch|ATen|c10|pybind11)/', re.MULTILINE)


def located(text: str, path: str) -> str:
    """The text for a temporary copy, whose messages and line tables are to name the real file."""
    quoted = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'#line 1 "{quoted}"\n' + text.removeprefix("\ufeff") + "\n"


def torch_folders(text: str) -> list[str]:
    """The include folders of a PyTorch extension, if the text is one and PyTorch is installed."""
    spec = importlib.util.find_spec("torch") if _TORCH_HEADER.search(text) else None
    if spec is None or not spec.origin:
        return []
    include = os.path.join(os.path.dirname(spec.origin), "include")
    return [include, os.path.join(include, "torch", "csrc", "api", "include"), sysconfig.get_path("include")]


def function_name(symbol: str) -> str:
    """The name in a mangled symbol, without namespaces and template arguments."""
    start = re.match(r"_Z(N?)", symbol)
    if not start:
        return symbol
    name, position = symbol, start.end()
    # L marks internal linkage, and B a tag that is not part of the name.
    while part := re.match(r"([LB]?)(\d+)", symbol[position:]):
        begin = position + part.end()
        position = begin + int(part[2])
        name = name if part[1] == "B" else symbol[begin:position]
        if not start[1]:
            break
    return name

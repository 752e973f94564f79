"""What compiling CUDA and HIP files has in common: the text, PyTorch's headers, and kernels' names."""

from __future__ import annotations

import importlib.util
import os
import re
import sysconfig

from ...base.protocol import Json
from ...toolchain import cuda_tools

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


def outside_macros(preprocessed: str, text: str, path: str) -> dict[str, str]:
    """From the output of `-E -dD`: the macros that the text uses, itself or through others, and does not define."""
    bodies: dict[str, str] = {}
    is_own = False
    for line in re.finditer(r'^#(?: \d+ (".*")[ \d]*|define (\w+) (.*)|undef (\w+))$', preprocessed, re.MULTILINE):
        if line[1]:
            is_own = cuda_tools.plain_path(line[1][1:-1]) == path
        elif line[2] and not is_own:
            bodies[line[2]] = line[3]
        elif not is_own:
            bodies.pop(line[4], None)
    used: dict[str, str] = {}
    pending = [text]
    while pending:
        for name in set(re.findall(r"\w+", pending.pop())) & bodies.keys() - used.keys():
            used[name] = bodies[name]
            pending.append(bodies[name])
    # CUDA's own words, such as `__global__`, are macros that the analysis knows better by name.
    return {name: body for name, body in used.items() if not re.search(r"__(attribute|location|annotate)__", body)}


def shared_arrays(entry: str) -> list[Json]:
    """The `__shared__` arrays declared in a kernel, from the PTX of its body."""
    arrays = []
    for symbol, size in re.findall(r"\.shared \.align \d+ \.b8 (_ZZ\w+)\[(\d+)\];", entry):
        endings = (re.fullmatch(r"(\d+)([A-Za-z_]\w*)", symbol[at + 1 :]) for at, c in enumerate(symbol) if c == "E")
        names = [ending[2] for ending in endings if ending and int(ending[1]) == len(ending[2])]
        arrays += [{"name": name, "bytes": int(size)} for name in names[:1]]
    return arrays

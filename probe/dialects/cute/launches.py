"""Reads what the compiler alone knows of each launch: its shared memory, and what ptxas said."""

from __future__ import annotations

import re

_CONFIGURATION = r"!llvm\.struct<\(array<3 x i32>, array<3 x i32>, i64,"
_STEP = re.compile(
    r"(?P<constant>%\w+) = llvm\.mlir\.constant\((?P<value>\d+) : i\d+\)"
    rf"|(?P<field>%\w+) = llvm\.getelementptr %\w+\[0, 2\] .*{_CONFIGURATION}"
    r"|llvm\.store (?P<stored>%\w+), (?P<into>%\w+) "
    r'|llvm\.mlir\.addressof @"?kernels_(?P<symbol>[^\s"]+)'
    r"|(?P<launch>llvm\.call @_cudaLaunchKernelEx)"
    r"|llvm\.func "
)


def dynamic_shared(host_ir: str) -> dict[str, int]:
    """By kernel symbol, from the launcher in MLIR's LLVM dialect. Sizes that it computes at run time are left out."""
    sizes: dict[str, int] = {}
    constants: dict[str, int] = {}
    field, symbol, size = "", "", None
    for step in _STEP.finditer(host_ir):
        if step["constant"]:
            constants[step["constant"]] = int(step["value"])
        elif step["field"]:
            field = step["field"]
        elif step["stored"]:
            size = constants.get(step["stored"]) if step["into"] == field else size
        elif step["symbol"]:
            symbol = step["symbol"]
        elif not step["launch"]:
            constants, field, size = {}, "", None
        elif size is not None:
            sizes[symbol] = size
    return sizes


def ptxas_log(remarks: str) -> str:
    """From the compiler's remarks in YAML, which may hold it more than once."""
    logs = re.findall(r"'ptxas output: ((?:[^']|'')*)'", remarks)
    return "".join(dict.fromkeys(log.replace("''", "'") for log in logs))

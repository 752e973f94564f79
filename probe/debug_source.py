"""Makes generated CUDA fit for a debugger."""

from __future__ import annotations

import json
import re

_STATIC_SHARED = re.compile(r"^(\s*__shared__ (?:__align__\((\d+)\) )?)(.+?)( \w+\[)(\d+)(\];)$")
_TMA_ALIGNMENT = 1024
_SMALL_ALIGNMENT = 16


def pad_static_shared(source: str) -> str:
    """Makes each kernel's static shared memory a multiple of 1024 bytes, keeping every line in its place.

    Under -G, dynamic shared memory follows the static with no regard for its own alignment, and TMA then faults.
    """
    return "".join(_padded(kernel) for kernel in re.split(r"(?m)(?=^extern \"C\" __global__)", source))


def _padded(kernel: str) -> str:
    lines = kernel.split("\n")
    arrays = {index: match for index, line in enumerate(lines) if (match := _STATIC_SHARED.match(line))}
    if "extern __shared__" not in kernel:
        return kernel
    # Small arrays pack without gaps, so the last can make up the rest. Otherwise each is padded by itself.
    are_small = all(int(match[2] or 0) <= _SMALL_ALIGNMENT for match in arrays.values())
    before = "0"
    for index, match in arrays.items():
        step = _SMALL_ALIGNMENT if are_small and index != max(arrays) else _TMA_ALIGNMENT
        size = f"({before} + {match[5]} * sizeof({match[3]}) + {step - 1}) / {step} * {step} - ({before})"
        lines[index] = f"{match[1]}{match[3]}{match[4]}({size}) / sizeof({match[3]}){match[6]}"
        before += f" + ({match[5]} * sizeof({match[3]}) + {step - 1}) / {step} * {step}"
    return "\n".join(lines)


def named(source: str, path: str) -> str:
    """The line table names `path`, wherever the compiler's own copy lies."""
    return f"#line 1 {json.dumps(path, ensure_ascii=False)}\n{source}\n"


def with_python_lines(source: str, path: str, places: list[tuple[str, int] | None]) -> str:
    """The line table names each line's Python statement, or else its line of `path`."""
    lines: list[str] = []
    for number, (line, place) in enumerate(zip(source.split("\n"), places), 1):
        file, at = place or (path, number)
        if not (lines and lines[-1].endswith("\\")):
            lines.append(f"#line {at} {json.dumps(file, ensure_ascii=False)}")
        lines.append(line)
    return "\n".join(lines) + "\n"

"""Makes generated CUDA fit for a debugger."""

from __future__ import annotations

import hashlib
import json
import os
import re

_STATIC_SHARED = re.compile(r"^(\s*__shared__ (?:__align__\((\d+)\) )?)(.+?)( \w+\[)(\d+)(\];)$")
_LOCAL_ARRAY = re.compile(r"(?m)^([ \t]+)(?!return |extern |__shared__ |alignas)((?:[\w:<>]+ )+\w+\[\d+\](?: = .*)?;)$")
_TMA_ALIGNMENT = 1024
_SMALL_ALIGNMENT = 16


def keep(folder: str, name: str, text: str) -> str:
    """Saves a generated source, and returns its path."""
    path = os.path.join(folder, f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.cu")
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        file.write(text + "\n")
    return path


def align_local_arrays(source: str) -> str:
    """Under -G they stay in memory, where TileLang reads them as vectors of up to 32 bytes."""
    return _LOCAL_ARRAY.sub(r"\1alignas(32) \2", source)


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


def located(source: str, places: list[tuple[str, int]], marked: set[int]) -> str:
    """The line table names `places`, one for each line, wherever the compiler's own copy lies.

    An optimised line may have no instruction of its own, and so no breakpoint. Those in `marked` are given one.
    """
    lines: list[str] = []
    for index, (line, (file, number)) in enumerate(zip(source.split("\n"), places)):
        directive = f"#line {number} {json.dumps(file, ensure_ascii=False)}"
        if index in marked:
            at = len(lines) - 2 if lines[-1].lstrip().startswith("#pragma") else len(lines)
            lines[at:at] = [directive, 'asm volatile("pmevent 0;");']
        if not (lines and lines[-1].endswith("\\")):
            lines.append(directive)
        lines.append(line)
    return "\n".join(lines) + "\n"


def statement_starts(source: str, sites: list[int]) -> set[int]:
    """The index of each line in a kernel that is the first to do something since the site changed."""
    starts = set()
    is_in_kernel, previous = False, None
    for index, (line, site) in enumerate(zip(source.split("\n"), sites)):
        code = line.strip()
        previous = previous if not code or site == previous else None
        if is_in_kernel and previous is None and re.match(r"(?!extern |__shared__ )[^{}#].*[(=]", code):
            starts.add(index)
            previous = site
        is_in_kernel = line != "}" and (is_in_kernel or ("__global__" in line and code.endswith("{")))
    return starts

"""Divides a PTX text of very many kernels, since ptxas's time grows with the square of their number."""

from __future__ import annotations

import re

from .ptx_functions import functions

MOST_KERNELS = 200


def parts(ptx: str) -> list[str]:
    """Each has all that stands outside the kernels, and some of those. ptxas gives a kernel the same resources there.

    Kernels that may share a function or a shared variable bear on each other, so they stay together.
    """
    if ptx.count(".entry ") <= MOST_KERNELS:
        return [ptx]
    common = set(re.findall(r"^(?!\.extern)(?:\.\w+ )*\.shared [^;]*?([\w$]+)(?:\[\d+\])?;", ptx, re.MULTILINE))
    outside, tied, free, at = [], list[str](), list[str](), 0
    for kernel in (each for each in functions(ptx) if each.is_kernel):
        start = ptx.rfind("\n", 0, ptx.rfind(f".entry {kernel.name}", 0, kernel.start)) + 1
        outside.append(re.sub(r"^\s*//.*\n", "", ptx[at:start], flags=re.MULTILINE))
        text, at = ptx[start : kernel.end + 1] + "\n", kernel.end + 1
        is_tied = not {"call", *common}.isdisjoint(re.findall(r"[\w$]+", text))
        (tied if is_tied else free).append(text)
    groups = [tied, *(free[first : first + MOST_KERNELS] for first in range(0, len(free), MOST_KERNELS))]
    return ["".join([*outside, *group, ptx[at:]]) for group in groups if group]

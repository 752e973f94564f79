"""The line table of PTX."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable

from ..base.callers import Frames
from .cuda_tools import plain_path

_LOC = re.compile(r"\s*\.loc\s+(\d+) (\d+) (\d+)(?:.*inlined_at (\d+) (\d+) (\d+))?")
_INLINE = re.compile(r"// begin inline asm.*?// end inline asm", re.DOTALL)


def without_lines_of_inline_assembly(ptx: str) -> str:
    """LLVM may count an assembly text's lines on from its statement's, as if that text stood in the source."""
    return _INLINE.sub(lambda block: re.sub(r"\n\s*\.loc\s.*", "", block[0]), ptx)


def chains(ptx: str) -> list[Frames]:
    """By the number of a line: the calls that were inlined on the way to it, outermost first."""
    paths = {number: plain_path(path) for number, path in re.findall(r'\.file\s+(\d+)\s+"((?:\\.|[^"\\])*)"', ptx)}
    latest: dict[tuple[str, ...], Frames] = {}
    found: list[Frames] = [[]]
    for line in ptx.split("\n"):
        chain = found[-1]
        if loc := _LOC.match(line):
            caller = loc.group(4, 5, 6)
            outer = latest.get(caller, [(paths.get(loc[4], ""), int(loc[5]))]) if loc[4] else []
            chain = latest[loc.group(1, 2, 3)] = [*outer, (paths.get(loc[1], ""), int(loc[2]))]
        found.append(chain)
    return found


def places(ptx: str, library: str) -> Callable[[int], Frames]:
    """Gives a line's chain without the files of the compiler's own folder. The table is read when needed."""
    table = functools.cache(lambda: chains(ptx))
    return lambda line: [(file, at) for file, at in table()[line] if at > 0 and not file.startswith(library)]

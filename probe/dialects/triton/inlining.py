"""Triton 3.6 says where a function was inlined only in the PTX's comments. This puts it into both line tables."""

from __future__ import annotations

import os
import re

_LOC = re.compile(r"\s*\.loc\s+(\d+) (\d+) \d+\s*(?://.*?(@\[.*)?)?")
_PTX_LINE = re.compile(r'\s*//## File "\.nv_debug_ptx_txt", line (\d+)')


def is_in_comments(ptx: str) -> bool:
    return "@[" in ptx and "inlined_at" not in ptx


class Inlining:
    def __init__(self, ptx: str) -> None:
        self._lines = ptx.split("\n")
        self._paths = dict(re.findall(r'^\s*\.file\s+(\d+)\s+"([^"]*)"', ptx, re.MULTILINE))
        numbers = {os.path.basename(path): number for number, path in reversed(self._paths.items())}
        #: For each line of the PTX: file numbers with lines, the innermost first.
        self._chains: list[list[tuple[str, str]]] = []
        chain: list[tuple[str, str]] = []
        for line in self._lines:
            if loc := _LOC.fullmatch(line):
                callers = re.findall(r"@\[ (.+?):(\d+)(?::\d+)? ", loc[3] or "")
                chain = [(loc[1], loc[2]), *((numbers[name], at) for name, at in callers if name in numbers)]
            self._chains.append(chain)

    def ptx(self) -> str:
        """Every line keeps its number, which ptxas's errors name."""
        lines = list(self._lines)
        for index, chain in enumerate(self._chains):
            if len(chain) > 1 and _LOC.fullmatch(lines[index]):
                lines[index] = "\t.loc\t{} {} 0, inlined_at {} {} 0".format(*chain[0], *chain[-1])
        return "\n".join(lines)

    def sass(self, listing: str) -> str:
        """From what `nvdisasm -gp` prints."""
        lines = []
        for line in listing.split("\n"):
            if place := _PTX_LINE.match(line):
                chain = self._chains[min(int(place[1]), len(self._chains)) - 1]
                lines += [f'\t//## File "{self._paths[file]}", line {at}' for file, at in chain]
            else:
                lines.append(line)
        return "\n".join(lines)

"""The way between a kernel's PTX and the lines that a user stops on."""

from __future__ import annotations

import bisect
import functools
import linecache
import os
import re

from ...base.protocol import Json
from ...toolchain import value_marks
from ..program import Program
from ..source import LINE_MARK, TURN_MARK

_INSTRUCTION = re.compile(r"\s*(?:\{\s*)?(?:@!?\S+\s+)?[a-z][\w.:]*(?:\s|;|$)")
_LABEL = re.compile(r"\s*[\w$]+:\s*(?://.*)?$")
_MARK = re.compile(rf"({LINE_MARK}|{TURN_MARK}|{value_marks.STATEMENT}) (\d+)(?: (\d+))?|{value_marks.ASSIGNED}")
_ADDED = re.compile(r"pmevent 0; // tilescope|%(?:mark|variable)\d")
_real = functools.cache(os.path.realpath)
#: So that an instruction's address is its line, and neighbours are as far apart as on a GPU.
INSTRUCTION_BYTES = 16


def _function_at(file: str, line: int) -> str:
    heads = (
        re.match(r"\s*(?:def|.*__device__.*?) (\w+)\(", each) for each in reversed(linecache.getlines(file)[:line])
    )
    return next((head[1] for head in heads if head), "??")


class Symbols:
    def __init__(self, program: Program) -> None:
        self._program, self._source = program, program.source
        self.lines = ["", *program.module.ptx.split("\n")]
        self.instructions = [at for at, line in enumerate(self.lines) if _INSTRUCTION.match(line)]
        #: Without those that only the debug build has, which are neither shown nor stepped to.
        self._shown = [at for at in self.instructions if self.is_shown(at)]
        #: The order of each line of the PTX at which the warps wait for each other.
        self.marks: dict[int, int] = {}
        #: Those of them that begin a statement, with the file and the line of that.
        self.statements: dict[int, tuple[str, int]] = {}
        self._starts: dict[tuple[str, int], list[int]] = {}
        self._source_lines = list(self._source.lines) if self._source else []
        self._read_marks()
        #: Or else a line table has given them, and one execution of a statement may have several.
        self.has_exact_statements = bool(self.statements)
        if not self.statements:
            self._make_marks()
        for at in range(1, len(self._source_lines)):
            self._source_lines[at] = self._source_lines[at] or self._source_lines[at - 1]
        start = next((at for at, line in enumerate(self.lines) if f".entry {program.symbol}" in line), 0)
        end = next(
            (at for at in range(start, len(self.lines)) if ".entry " in self.lines[at] and at > start), len(self.lines)
        )
        self.ends = [at for at in self.instructions if start < at < end and self.lines[at].strip() in ("ret;", "exit;")]
        own = [at for at in self.statements if start < at < end]
        #: The kernel's first statement, if it has any.
        self.entries = [at for at in own if self.statements[at] not in program.place][:1]
        outermost = (self._program.place_of(at)[:1] for at in own)
        self._last_line = max((line for frames in outermost for _, line in frames), default=0)
        self.marks.update(dict.fromkeys(self.ends, 2**32 - 2))

    def _add(self, at: int, file: str, lines: range) -> None:
        self.statements[at] = (file, lines.start)
        for line in lines:
            self._starts.setdefault((_real(file), line), []).append(at)

    def _read_marks(self) -> None:
        for at in self.instructions:
            if not (found := _MARK.search(self.lines[at])):
                continue
            self.marks[at] = int(found[2]) if self._source else at
            if self._source:
                self._source_lines[at] = int(found[2])
            if self._source and found[1] == LINE_MARK:
                self._add(at, self._source.path, range(int(found[2]), int(found[2]) + 1))
            elif found[1] == value_marks.STATEMENT and (frames := self._program.place_of(at)):
                self._add(at, frames[-1][0], range(int(found[2]), int(found[3]) + 1))

    def _make_marks(self) -> None:
        """From the line table: the first instruction that each line has between two labels or branches."""
        instructions, seen = set(self.instructions), set[tuple[str, int]]()
        for at, line in enumerate(self.lines):
            frames = self._program.place_of(at) if at in instructions else []
            for file, number in (frame for frame in frames if frame not in seen):
                self.marks[at] = at
                self._add(at, file, range(number, number + 1))
            seen = set() if _LABEL.match(line) or re.search(r"\bbra\b", line) else seen.union(frames)

    def starts_of(self, file: str, line: int) -> list[int]:
        """A line of the kernel that the compiler has left no instruction for has those of the next."""
        file = _real(file)
        own = [first for path, first in self._program.place if _real(path) == file and not self.has_exact_statements]
        last = self._last_line if own and own[0] <= line else line
        return next(filter(None, (self._starts.get((file, at)) for at in range(line, max(last, line) + 1))), [])

    def is_shown(self, at: int) -> bool:
        return not _ADDED.search(self.lines[at])

    def is_asynchronous(self, at: int) -> bool:
        return ".async" in self.lines[at] or "mma_async" in self.lines[at]

    def source_line(self, at: int) -> int:
        return self._source_lines[at] if self._source else 0

    def frames(self, at: int) -> list[tuple[str, int]]:
        """Of a kernel with no generated source. An instruction with no line of its own has that of the one before."""
        earlier = reversed(self.instructions[: bisect.bisect_right(self.instructions, at)])
        return next(filter(None, map(self._program.place_of, earlier)), self._program.place)

    def place(self, at: int) -> Json:
        """debugger/simulated reads it."""
        shown = self._shown[min(bisect.bisect_left(self._shown, at), len(self._shown) - 1)]
        common = {"address": hex(shown * INSTRUCTION_BYTES), "function": self._program.symbol}
        if self._source:
            return {**common, "file": self._source.path, "line": self.source_line(at)}
        frames = self.frames(at)
        return {**common, "own": frames, **({"function": _function_at(*frames[-1])} if len(frames) > 1 else {})}

    def listing(self, address: int, before: int, after: int) -> list[Json]:
        middle = bisect.bisect_left(self._shown, address // INSTRUCTION_BYTES)
        return [
            {
                "address": hex(at * INSTRUCTION_BYTES),
                "text": " ".join(self.lines[at].split()),
                "line": self.source_line(at),
            }
            for at in self._shown[max(middle - before, 0) : middle + after]
        ]

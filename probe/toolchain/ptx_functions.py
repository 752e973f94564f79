"""The functions of a PTX text, statement by statement, for putting instructions between them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_IDLE = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_HEAD = re.compile(r"\.(entry|func)\s*(?:\([^)]*\)\s*)?([\w$]+)[^{;]*\{")
_PIECE = re.compile(
    r"\s*(?P<all>(?P<brace>[{}])|\.loc\s[^\n]*|[\w$%]+\s*:\s*\.(?:callprototype|branchtargets|calltargets)[^;]*;"
    r"|(?P<label>[\w$%]+)\s*:(?!:)|(?:@(?P<guard>!?[\w$%]+)\s+)?(?P<opcode>[a-z][\w.:]*)(?P<operands>[^;]*);|[^;]*;)"
)


class Statement(NamedTuple):
    """An instruction, or with no opcode a label."""

    start: int
    end: int
    line: int
    opcode: str
    #: The predicate, without its `@`.
    guard: str = ""
    operands: str = ""

    @property
    def leaves(self) -> bool:
        return self.opcode.partition(".")[0] in ("ret", "exit")

    @property
    def when(self) -> str:
        """In front of another instruction, it has that run with this one."""
        return f"@{self.guard} " if self.guard else ""


class Function(NamedTuple):
    name: str
    is_kernel: bool
    #: Just inside its braces.
    start: int
    end: int
    statements: list[Statement]

    def ends(self) -> Iterator[tuple[int, str]]:
        """Each place where a thread may leave it, with the condition."""
        yield from ((each.start, each.when) for each in self.statements if each.leaves)
        if not self.statements or not self.statements[-1].leaves or self.statements[-1].guard:
            yield self.end, ""


def functions(ptx: str) -> Iterator[Function]:
    code = _IDLE.sub(lambda idle: re.sub(r"[^\n]", " ", idle[0]), ptx)
    at, counted, line = 0, 0, 1
    while head := _HEAD.search(code, at):
        at, depth, statements = head.end(), 1, []
        while depth > 0 and (piece := _PIECE.match(code, at)):
            start, at = piece.span("all")
            depth += {"{": 1, "}": -1}.get(piece["brace"], 0)
            if piece["label"] or piece["opcode"]:
                line, counted = line + code.count("\n", counted, start), start
                parts = (piece[name] or "" for name in ("opcode", "guard", "operands"))
                statements.append(Statement(start, at, line, *parts))
        yield Function(head[2], head[1] == "entry", head.end(), at - 1, statements)


def with_insertions(ptx: str, insertions: Iterable[tuple[int, str]]) -> str:
    """Those at one offset keep their order."""
    pieces, at = [], 0
    for offset, text in sorted(insertions, key=lambda each: each[0]):
        pieces += [ptx[at:offset], "\n", text, "\n"]
        at = offset
    return "".join([*pieces, ptx[at:]])

"""Ties IR statements to the user's lines.

A *site* is a chain of (file, line) pairs from the kernel down through the macros that it calls.
A span holds one line only, so ours holds the number of a site in place of a line.
"""

from __future__ import annotations

import re
import threading
from typing import Any

from . import internals

FILE = "tilescope-site"
NOWHERE = 0

Chain = tuple[tuple[str, int], ...]


class _Line(int):
    """A real line number, for TileLang's own messages, that remembers its site."""

    site = NOWHERE


class Sites:
    def __init__(self) -> None:
        self.chains: list[Chain] = [()]
        self._numbers: dict[Chain, int] = {(): NOWHERE}
        self._lock = threading.Lock()  # an autotuner traces in several threads

    def recording(self) -> Any:
        """A context in which tracing stamps sites on the IR."""
        return internals.locating(self._locate, lambda line: span(getattr(line, "site", NOWHERE)))

    def _locate(self, file: str, line: int, caller: int) -> int:
        chain = self.chains[getattr(caller, "site", NOWHERE)]
        # What TileLang's own macros (T.reduce_sum, ...) expand to belongs to the user's call.
        if not file.startswith(internals.LIBRARY):
            chain += ((file, line),)
        with self._lock:
            if chain not in self._numbers:
                self._numbers[chain] = len(self.chains)
                self.chains.append(chain)
        # Line 0 gets no span. Lowering traces TileLang's own macros (the inside of T.gemm) with no call of the user's
        # around them, and only if these carry no spans do they inherit that of the user's statement.
        located = _Line(line if chain else 0)
        located.site = self._numbers[chain]
        return located

    def translate(self, message: str) -> tuple[str, Chain]:
        """A compiler message with real places for our site numbers, and the first of those sites."""
        mentioned: list[Chain] = []

        def place(match: re.Match[str]) -> str:
            chain = self.chains[int(match.group(1))]
            mentioned.append(chain)
            return f"{chain[-1][0]}:{chain[-1][1]}" if chain else "unknown"

        return re.sub(rf"{FILE}:(\d+)(?::\d+)?", place, message), next(iter(mentioned), ())


def span(site: int) -> Any:
    return internals.make_span(FILE, site)


def _number(found: Any) -> int:
    return int(found.line) if found is not None and found.source_name.name == FILE else NOWHERE


def of(statement: Any) -> int:
    return _number(internals.statement_span(statement))


def of_buffer(buffer: Any) -> int:
    return _number(internals.buffer_span(buffer))


def stamp(statement: Any, site: int) -> None:
    if site != NOWHERE:
        internals.set_statement_span(statement, span(site))

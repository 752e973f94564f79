"""Tilescope's traps, as marks of one launch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ...base.protocol import Json
from . import expressions
from .frame import Frame
from .stepper import AT_MARK, Position, Trap
from .subject import Subject, linear_index
from .symbols import Symbols
from .values import DebugError


class Breakpoint(NamedTuple):
    #: Its block and its thread are what the condition demands.
    trap: Trap
    condition: str = ""
    #: As Tilescope sent it, or a step of our own.
    given: Json = {"purpose": "step"}  # noqa: RUF012


class Hit(NamedTuple):
    frame: Frame
    given: Json
    #: Why its condition has no value.
    problem: str = ""


def _only(condition: str, name: str, size: Sequence[int]) -> int | None:
    """-1 if several may meet it, and None if none can."""
    axes = [0 if at is None and extent == 1 else at for at, extent in zip(expressions.required(condition, name), size)]
    return -1 if None in axes else linear_index([at or 0 for at in axes], size)


def placed(
    traps: Iterable[Json], subject: Subject, symbols: Symbols, unmet: Callable[[Json], None]
) -> list[Breakpoint]:
    """`unmet` gets those in this kernel that name a block or a thread which the launch lacks."""
    found = []
    for given in traps:
        condition = given["condition"]
        block, thread = (
            _only(condition, "blockIdx", subject.call.grid),
            _only(condition, "threadIdx", subject.call.block),
        )
        lines = symbols.starts_of(given["file"], given["line"])
        if block is not None and thread is not None:
            found += [Breakpoint(Trap(line, thread, block), condition, given) for line in lines]
        elif lines:
            unmet(given)
    return found


def first_hit(
    breakpoints: Sequence[Breakpoint],
    positions: Iterable[Position],
    frame_at: Callable[[int, int, int], Frame],
    preferred_thread: int,
) -> Hit | None:
    """A step goes before a breakpoint at the same place, and the thread in focus before the others."""
    here = [each for each in positions if each.state == AT_MARK]
    lines = {each.line for each in here}
    reached = (each for each in breakpoints if each.trap.line in lines)
    for trap, condition, given in sorted(reached, key=lambda each: each.given["purpose"] != "step"):
        there = (each for each in here if each.line == trap.line and trap.block in (-1, each.block))
        threads = [(each.block, thread) for each in there for thread in each.threads() if trap.thread in (-1, thread)]
        for block, thread in sorted(threads, key=lambda each: each[1] != preferred_thread):
            frame = frame_at(block, thread, trap.line)
            try:
                if not condition or expressions.evaluate(condition, frame):
                    return Hit(frame, given)
            except DebugError as error:
                return Hit(frame, given, str(error))
    return None

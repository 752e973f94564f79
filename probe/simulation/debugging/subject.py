"""The launch that is debugged."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...base.protocol import Json
from .. import engine
from ..program import Call, Program


class Subject(NamedTuple):
    #: Counted from 0 through the whole script.
    number: int
    program: Program
    call: Call
    launch: engine.Launch
    #: As its events have it.
    about: Json
    #: Reports that so many blocks are done, and returns whether to go on.
    goes_on: Callable[[int], bool]
    #: The script has had a signal to stop.
    is_interrupted: Callable[[], bool]


def index_at(linear: int, size: Sequence[int]) -> list[int]:
    return [linear % size[0], linear // size[0] % size[1], linear // size[0] // size[1]]


def linear_index(index: Sequence[int], size: Sequence[int]) -> int | None:
    """None if it lies outside."""
    if not all(0 <= at < extent for at, extent in zip(index, size)):
        return None
    return sum(at * math.prod(size[:axis]) for axis, at in enumerate(index))

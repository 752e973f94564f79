"""What a debug build says of the CUDA source that its PTX was made from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

#: Instructions that do nothing, each with a line's number: the start of a statement, and the end of a loop's body.
LINE_MARK, TURN_MARK = "pmevent 0; // tilescope line", "pmevent 0; // tilescope turn"


class SourceVariable(NamedTuple):
    name: str
    #: As C spells it, without qualifiers. For a pointer or an array, that of its elements.
    type: str
    #: The PTX register that has its value, or for an array its address.
    register: str
    #: The lines on which it can be seen.
    scope: range
    is_pointer: bool = False
    #: Of an array; else 0.
    length: int = 0


class GeneratedSource(NamedTuple):
    path: str
    #: By the number of a line of the PTX; 0 for none.
    lines: Sequence[int]
    variables: Sequence[SourceVariable]

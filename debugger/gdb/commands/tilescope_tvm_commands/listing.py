"""An object's members, each with one line of text."""

from __future__ import annotations

import time
from dataclasses import dataclass

from . import members
from .model import Problem, Runtime, Value

MAX_LINE = 200
#: Printing is given up for the rest of a list after this long.
PRINTING_SECONDS = 5


@dataclass(frozen=True)
class Row:
    name: str
    path: str
    type: str
    text: str
    expandable: bool


def one_line(text: str, limit: int = MAX_LINE) -> str:
    line = " ".join(part.strip() for part in text.splitlines() if part.strip())
    return line if len(line) <= limit else line[: limit - 3] + "..."


def summary(runtime: Runtime, value: Value, may_print: bool = True) -> str:
    """The dump in one line or, where the printer cannot run, the address."""
    if may_print or value.text is not None:
        try:
            return one_line(runtime.dump(value))
        except Problem:
            pass
    return f"<{value.type} at {value.address:#x}>"


def _expandable(runtime: Runtime, value: Value) -> bool:
    try:
        return members.count(runtime, value) > 0
    except Problem:
        return False


def rows(runtime: Runtime, owner: Value) -> list[Row]:
    deadline = time.monotonic() + PRINTING_SECONDS
    result = []
    for member in members.listed(runtime, owner):
        try:
            value = member.read()
        except Problem as problem:
            value = Value("?", text=f"<{problem}>")
        path = hex(value.address) if value.address else hex(owner.address) + member.step
        text = summary(runtime, value, may_print=time.monotonic() < deadline)
        result.append(Row(one_line(member.name), path, value.type, text, _expandable(runtime, value)))
    return result

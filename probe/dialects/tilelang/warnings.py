"""What TileLang's passes warn of. They print it, and name no line."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

from ...base.protocol import Json
from . import ir, sites
from .internals import tirx

_WARNING = re.compile(r"^\[[\d:]+\].*?Warning: (.*?)(?=^\[[\d:]+\]|\Z)", re.MULTILINE | re.DOTALL)
#: Our own checks say the first two with a proof: TileLang's do not know that a variable starts as zero, or follow an
#: index through a name. The third is about the machine.
_LEFT_OUT = ("Buffer read before initialization", "Data race detected", "Unable to detect")


@contextlib.contextmanager
def caught(reword: Callable[[str], str] = str) -> Iterator[list[str]]:
    """The list is filled at the end. All that was printed is printed then."""
    said: list[str] = []
    sys.stderr.flush()
    with tempfile.TemporaryFile() as log, open(os.dup(2), "wb") as errors:
        os.dup2(log.fileno(), 2)
        try:
            yield said
        finally:
            os.dup2(errors.fileno(), 2)
            log.seek(0)
            printed = log.read().decode(errors="replace")
            errors.write(reword(printed).encode())
            found = (" ".join(each.split()) for each in _WARNING.findall(printed))
            said += dict.fromkeys(each for each in found if not each.startswith(_LEFT_OUT))


def describe(message: str, function: Any) -> Json:
    hoists = "Hoisting sync" in message
    return {"message": message, "hoists": hoists, "site": _site_of(message, hoists, function)}


def _names_in(text: object) -> set[str]:
    return set(re.findall(r"\w+", str(text)))


def _site_of(message: str, hoists: bool, function: Any) -> int:
    """Of the condition, loop or buffer that it names, or else of the launch."""
    statements = [each for each in ir.statements(function.body) if sites.of(each) != sites.NOWHERE]
    if hoists:
        wanted = _names_in(message.rpartition("Condition")[2])
        branches = [each for each in statements if isinstance(each, tirx.IfThenElse)]
        scores = [
            len(wanted & _names_in(each.condition)) / len(wanted | _names_in(each.condition)) for each in branches
        ]
        if any(scores):
            return sites.of(branches[scores.index(max(scores))])
    quoted = set(re.findall(r"(?:[Bb]uffer[: ]+|[`'])(\w+)", message))
    loops = [each for each in statements if isinstance(each, tirx.For) and str(each.loop_var.name) in quoted]
    if "T.vectorized" in message:
        loops = [each for each in loops if each.kind == tirx.ForKind.VECTORIZED]
    if len(set(map(sites.of, loops))) == 1:
        return sites.of(loops[0])
    for leaf in filter(ir.is_leaf, statements) if quoted else ():
        if quoted & set(re.findall(r"(\w+)\[", str(ir.own_part(leaf)))):
            return sites.of(leaf)
    return next(map(sites.of, ir.launches(function.body)), sites.NOWHERE)

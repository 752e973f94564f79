"""The syntax of X.a[0]["key"]. Which steps still belong to the C expression X depends on the program."""

from __future__ import annotations

import re
from dataclasses import dataclass

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_STEP = re.compile(rf"\s*(?:(?:\.|->)\s*(?P<field>[A-Za-z_]\w*)|\[(?P<subscript>(?:{_QUOTED}|[^\[\]\"'])+)\])")
_UNFINISHED = re.compile(r"""(?:(?:\.|->)\w*|\[(?:"[^"]*|[-#]?\d*))$""")


@dataclass(frozen=True)
class Step:
    """A field's name, or what stands between the brackets of a subscript."""

    text: str
    is_field: bool


def _steps(text: str, position: int) -> list[Step] | None:
    steps = []
    while position < len(text):
        found = _STEP.match(text, position)
        if not found:
            return None
        steps.append(Step((found["field"] or found["subscript"]).strip(), bool(found["field"])))
        position = found.end()
    return steps


def readings(text: str) -> list[tuple[str, list[Step]]]:
    """Each way to read the text as an expression followed by steps, the shortest expression first."""
    cuts = ((cut, _steps(text, cut)) for cut in range(1, len(text) + 1) if not text[cut - 1].isspace())
    return [(text[:cut], steps) for cut, steps in cuts if steps is not None]


def split_unfinished(text: str) -> tuple[str, str]:
    """A path, and the start of one more step after it."""
    found = _UNFINISHED.search(text)
    return (text[: found.start()], found[0]) if found else (text, "")

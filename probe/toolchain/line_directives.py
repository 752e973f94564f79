"""Moves the `#line` directives of generated C-like source into a table beside it."""

from __future__ import annotations

import re

_DIRECTIVE = re.compile(r'\s*#line (\d+) "(.*)"$')


def harvest(source: str, file: str) -> tuple[str, list[int]]:
    """The source without its directives, and for each line the number that `file` gave it, or 0.

    A directive holds until the next one or the end of the function, rather than counting upwards
    as in C. A closing brace belongs to the line that opened it.
    """
    lines: list[str] = []
    numbers: list[int] = []
    opened: list[int] = []
    current = 0
    for line in source.rstrip("\n").split("\n"):
        directive = _DIRECTIVE.match(line)
        if directive:
            current = int(directive.group(1)) if directive.group(2) == file else 0
            continue
        code = line.strip()
        if code.startswith("}") and opened:
            current = opened.pop()
        if code.endswith("{"):
            opened.append(current)
        lines.append(line)
        numbers.append(current if code else 0)
        if line == "}":
            current = 0
            opened.clear()
    return "\n".join(lines), numbers

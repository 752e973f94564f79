"""Moves the locations of MLIR and LLVM IR out of the text, into a site for each line."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable

from ...base.protocol import Json
from ...user_code.stages import Chain

#: A file, a line and a column.
Place = tuple[str, int, int]

_STRING = r'"(?:\\.|[^"\\])*"'
_ALIAS = re.compile(r"(#loc\d*) = loc(\(.*\))$")
_LOCATION_TOKEN = re.compile(rf"({_STRING})(?::(\d+):(\d+))?|#loc\d*|callsite|fused|[()\[\]]")
_LOC_OR_STRING = re.compile(rf"{_STRING}| ?\bloc\(")
_BRACKET_OR_STRING = re.compile(rf"{_STRING}|[()]")
_METADATA = re.compile(r"(!\d+) = (?:distinct )?!DI\w+\((.*)\)$")
_DEBUG_REFERENCE = re.compile(r",? !dbg (!\d+)")


def places(location: str, alias: Callable[[str], list[Place]] = lambda _: []) -> list[Place]:
    """The places of an MLIR location, outermost call first. Of fused locations the first counts."""
    groups: list[tuple[str, list[list[Place]]]] = [("", [])]
    word = ""
    for token in _LOCATION_TOKEN.finditer(location):
        text = token[0]
        if text in "([":
            groups.append((word, []))
        elif text in ")]" and len(groups) > 1:
            kind, parts = groups.pop()
            whole = [place for part in reversed(parts) for place in part]
            groups[-1][1].append(whole if kind == "callsite" else next(filter(None, parts), []))
        elif token[2]:
            groups[-1][1].append([(_unquoted(token[1]), int(token[2]), int(token[3]))])
        elif text.startswith("#"):
            groups[-1][1].append(alias(text))
        word = text
    return next(filter(None, groups[0][1]), [])


def mlir(kind: str, text: str, number: Callable[[Chain], int]) -> Json:
    aliases = {found[1]: found[2] for found in map(_ALIAS.match, text.split("\n")) if found}

    @functools.cache
    def resolve(name: str) -> list[Place]:
        return places(aliases.get(name, ""), resolve)

    lines: list[str] = []
    sites: list[int] = []
    opened: list[int] = []
    for line in text.rstrip("\n").split("\n"):
        if _ALIAS.match(line):
            continue
        code, location = _without_locations(line)
        lines.append(code)
        sites.append(number(tuple(place[:2] for place in places(location, resolve))))
        # The location of an operation with regions follows its last brace, and belongs to its first line too.
        heads = [opened.pop()] if code.lstrip().startswith("}") and opened else []
        if code.endswith("{"):
            opened.append(heads[0] if heads else len(lines) - 1)
        elif heads:
            sites[heads[0]] = sites[-1]
    return {"kind": kind, "text": "\n".join(lines), "sites": sites}


def llvm(text: str, number: Callable[[Chain], int]) -> Json:
    nodes = {
        found[1]: dict(re.findall(rf"(\w+): ({_STRING}|[^,]+)", found[2]))
        for found in map(_METADATA.match, text.split("\n"))
        if found
    }

    @functools.cache
    def chain(name: str) -> Chain:
        node = nodes.get(name)
        if node is None:
            return ()
        file = nodes.get(node.get("file") or nodes.get(node.get("scope", ""), {}).get("file", ""), {})
        path = os.path.join(_unquoted(file.get("directory", "")), _unquoted(file.get("filename", "")))
        return (*chain(node.get("inlinedAt", "")), (path, int(node.get("line", 0))))

    lines, sites = [], []
    for line in text.split("\n"):
        if not line.lstrip().startswith(("!", "#dbg_")):
            reference = _DEBUG_REFERENCE.search(line)
            lines.append(_DEBUG_REFERENCE.sub("", line))
            sites.append(number(chain(reference[1])) if reference else 0)
    code = "\n".join(lines).rstrip("\n")
    return {"kind": "llir", "text": code, "sites": sites[: code.count("\n") + 1]}


def _without_locations(line: str) -> tuple[str, str]:
    """The line with every `loc(...)` taken out, and the last of them."""
    location = ""
    position = 0
    while start := _LOC_OR_STRING.search(line, position):
        position = start.end()
        if start[0].endswith("("):
            depth, end = 1, len(line)
            for token in _BRACKET_OR_STRING.finditer(line, position):
                depth += {"(": 1, ")": -1}.get(token[0], 0)
                if depth == 0:
                    end = token.end()
                    break
            location, line, position = line[position - 1 : end], line[: start.start()] + line[end:], start.start()
    return line, location


def _unquoted(string: str) -> str:
    """Both notations write a quote, or a byte beyond ASCII, as a backslash and two hexadecimal digits."""

    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes.fromhex(escape[1].decode()) if escape[1] else b"\\"

    return os.fsdecode(re.sub(rb"\\(?:([0-9A-F]{2})|\\)", byte, string[1:-1].encode()))

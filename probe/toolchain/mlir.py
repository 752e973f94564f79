"""Takes the locations out of MLIR's text, and tells for each line where it came from."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable

from ..base.protocol import Json
from ..user_code.stages import Chain

_STRING = r'"(?:[^"\\]|\\.)*"'
_ALIAS = re.compile(r"(#(?:loc|di_)\w*) = (.*)")
_PLACE = re.compile(rf"({_STRING})(?::(\d+):\d+)?|(#loc\d*)\b")
_TOKEN = re.compile(rf"{_STRING}| ?\bloc\(|[()]")


def listing(kind: str, text: str, number: Callable[[Chain], int]) -> Json:
    lines, chains = without_locations(text)
    return {"kind": kind, "text": "\n".join(lines), "sites": list(map(number, chains))}


def without_locations(text: str) -> tuple[list[str], list[Chain]]:
    aliases = {match[1]: match[2] for match in map(_ALIAS.match, text.split("\n")) if match}

    @functools.cache
    def resolve(location: str) -> Chain:
        chain: Chain = ()
        # A call site names the callee first.
        for file, line, alias in _PLACE.findall(location):
            if alias:
                chain = resolve(aliases.get(alias, "")) + chain
            elif line:
                chain = ((_unquote(file), int(line)), *chain)
        return chain

    lines: list[str] = []
    chains: list[Chain] = []
    openers: list[list[int]] = []
    for raw in text.rstrip().split("\n"):
        if _ALIAS.match(raw):
            continue
        line, location = _split(raw)
        # An operation with regions has its location after the last of them.
        own = [*(openers.pop() if openers and line.lstrip().startswith("}") else []), len(lines)]
        lines.append(line)
        chains.append(())
        if line.endswith("{"):
            openers.append(own)
        else:
            for index in own:
                chains[index] = resolve(location)
    return lines, chains


def _split(line: str) -> tuple[str, str]:
    """The line without any `loc(...)`, and the last of those."""
    kept, location, start, depth = "", "", 0, 0
    for token in _TOKEN.finditer(line):
        if depth == 0 and token[0].endswith("loc("):
            kept, start, depth = kept + line[start : token.start()], token.start(), 1
        elif depth > 0 and not token[0].startswith('"'):
            depth += -1 if token[0] == ")" else 1
            if depth == 0:
                location, start = line[start : token.end()], token.end()
    return kept + line[start:], location


def _unquote(literal: str) -> str:
    """MLIR writes the bytes that are not ASCII in hexadecimal."""

    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes.fromhex(escape[1].decode()) if escape[1] else escape[2]

    return re.sub(rb"\\(?:([0-9A-F]{2})|(.))", byte, literal[1:-1].encode()).decode(errors="replace")

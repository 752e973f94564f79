"""TIR and device source as text, with the site of each line."""

from __future__ import annotations

import re
from typing import Any

from ...base.protocol import Json
from ...toolchain.line_directives import harvest
from . import ir, sites
from .internals import tirx

_MARK = re.compile(r"\s*# site:(\d+)$")
_ALLOCATION = re.compile(r"\s*(\w+) = T\.(?:sblock_alloc_buffer|match_buffer)\(")


def tir(kind: str, functions: list[Any], buffers: list[Json]) -> Json:
    lines: list[str] = []
    origins: list[int] = []
    declared = {buffer["name"]: buffer["site"] for buffer in buffers}
    for function in functions:
        marks = {
            statement: f"site:{sites.of(statement)}"
            for statement in ir.statements(function.body)
            if not isinstance(statement, (tirx.SeqStmt, tirx.SBlockRealize))
        }
        # The printer puts a mark at the end of a simple statement, and above a compound one.
        pending = None
        enclosing: list[tuple[int, int]] = []
        for line in function.script(obj_to_annotate=marks).split("\n"):
            mark = _MARK.search(line)
            if mark and mark.start() == 0:
                pending = int(mark.group(1))
                continue
            if line.startswith("# from tvm") or not (line or lines):
                continue
            indent = len(line) - len(line.lstrip())
            while enclosing and enclosing[-1][0] >= indent:
                enclosing.pop()
            allocation = _ALLOCATION.match(line)
            site = int(mark.group(1)) if mark else pending or (allocation and declared.get(allocation.group(1)))
            site = site or (enclosing[-1][1] if enclosing else sites.NOWHERE)
            enclosing.append((indent, site))
            lines.append(line[: mark.start()] if mark else line)
            origins.append(site)
            pending = None
    return {"kind": kind, "text": "\n".join(lines), "sites": origins}


def source(kind: str, text: str) -> Json:
    plain, origins = harvest(text, sites.FILE)
    return {"kind": kind, "text": plain, "sites": origins}

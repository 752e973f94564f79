"""Reads the AMDGCN assembly that LLVM prints, for Triton and for HIP: its lines' places, and its kernels' resources."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ..base.protocol import Json
from ..user_code.stages import Chain
from .cuda_tools import plain_path

_FILE = re.compile(r'\s*\.file\s+(\d+)\s+"((?:\\.|[^"\\])*)"(?:\s+"((?:\\.|[^"\\])*)")?')
_LOC = re.compile(r"\s*\.loc\s+(\d+)\s+(\d+)")
_SECTION = re.compile(r'\s*\.(?:section\s+"?([\w.$-]+)|(text)\b|(amdgpu_metadata)\b)')
_LABEL = re.compile(r"([\w.$]+):")
_NOISE = re.compile(r"\s*(\.(?!LBB)|; %bb|; -- |;DEBUG_|; (implicit-def|kill):|$)")
_ATTRIBUTE = re.compile(r"\s*\.\w+\s+(\S+)\s*; DW_AT_(\w+)")


@dataclass
class _Inlined:
    """A call that was inlined: where it is written, and the pairs of labels between which its code lies."""

    file: int = 0
    line: int = 0
    spans: list[tuple[str, str]] = field(default_factory=list)


def listing(assembly: str, number: Callable[[Chain], int]) -> Json:
    """The code and LLVM's summary of each function, without directives and debug sections."""
    sections = _sections(assembly)
    files = _files(assembly)
    lines: list[str] = []
    places: list[tuple[str, int] | None] = []
    labels: dict[str, int] = {}
    place = None
    for line in sections.get("code", []):
        loc, label = _LOC.match(line), _LABEL.match(line)
        if loc:
            place = (files.get(int(loc[1]), ""), int(loc[2]))
        if label:
            labels[label[1]] = len(lines)
            place = None if label[1].startswith(".Lfunc_end") else place
        if not _NOISE.match(line):
            if label and lines and not label[1].startswith("."):
                lines.append("")
                places.append(None)
            lines.append(line.rstrip().expandtabs(4))
            places.append(None if label or line.lstrip().startswith(";") else place)

    calls: list[list[tuple[str, int]]] = [[] for _ in lines]
    for call in _inlined_calls(sections):
        for start, end in call.spans:
            for index in range(labels.get(start, len(lines)), labels.get(end, 0)):
                calls[index].append((files.get(call.file, ""), call.line))
    sites = [number((*outer, own)) if own else 0 for outer, own in zip(calls, places)]
    return {"kind": "amdgcn", "text": "\n".join(lines), "sites": sites}


def resources(assembly: str) -> dict[str, Json]:
    """Of each kernel, by its symbol. Registers are VGPRs, with the accumulation registers that share their file."""
    found = {}
    metadata = "\n".join(_sections(assembly).get("amdgpu_metadata", []))
    for kernel in re.split(r"^  - (?=\.)", metadata, flags=re.MULTILINE)[1:]:
        fields = dict(re.findall(r"^(?: {4})?\.(\w+): +(\S+)$", kernel, re.MULTILINE))
        scratch = int(fields.get("private_segment_fixed_size", 0))
        found[fields["name"].strip("'\"")] = {
            "registers": int(fields.get("vgpr_count", 0)),
            # The count includes VGPRs that were only moved to accumulation registers, which takes no scratch memory.
            "spill_bytes": min(4 * int(fields.get("vgpr_spill_count", 0)), scratch),
            "stack_bytes": scratch,
            "static_shared": int(fields.get("group_segment_fixed_size", 0)),
        }
    return found


def _files(assembly: str) -> dict[int, str]:
    directives = filter(None, map(_FILE.match, assembly.split("\n")))
    return {int(found[1]): plain_path(os.path.join(found[2], found[3] or "")) for found in directives}


def _sections(assembly: str) -> dict[str, list[str]]:
    """The lines of each section. Those that make up the listing are gathered as `code`."""
    sections: dict[str, list[str]] = {}
    name = "code"
    for line in assembly.split("\n"):
        start = _SECTION.match(line)
        if start:
            name = start[1] or start[2] or start[3]
            name = "code" if re.match(r"\.?text\b|\.AMDGPU\.csdata", name) else name
        else:
            sections.setdefault(name, []).append(line)
    return sections


def _inlined_calls(sections: dict[str, list[str]]) -> list[_Inlined]:
    """From DWARF 4 as LLVM comments it, outer calls first. A `.loc` names only the innermost place."""
    ranges: dict[str, list[str]] = {}
    bounds: list[str] = []
    for line in sections.get(".debug_ranges", []):
        label, bound = _LABEL.match(line), re.match(r"\s*\.quad\s+(\.L\w+)", line)
        if label:
            bounds = ranges.setdefault(label[1], [])
        elif bound:
            bounds.append(bound[1])

    calls: list[_Inlined] = []
    call = _Inlined()
    for line in sections.get(".debug_info", []):
        if "DW_TAG_" in line:
            call = _Inlined()
            if "DW_TAG_inlined_subroutine" in line:
                calls.append(call)
        attribute = _ATTRIBUTE.match(line)
        value, name = attribute.groups() if attribute else ("", "")
        if name == "high_pc":
            end, _, start = value.partition("-")
            call.spans = [(start, end)]
        elif name == "ranges":
            bounds = ranges.get(value, [])
            call.spans = list(zip(bounds[::2], bounds[1::2]))
        elif name == "call_file":
            call.file = int(value)
        elif name == "call_line":
            call.line = int(value)
    return calls

"""The engine's findings in the user's terms: lines, names and indices. analysis/ide/run_findings.cpp words them."""

from __future__ import annotations

from collections.abc import Sequence

from ..base.protocol import Json
from ..no_gpu.dlpack import row_major
from . import engine
from .program import Call, Program

_AS_THEY_ARE = ("thread", "other_thread", "bytes", "count", "expected", "arrived", "is_write", "is_other_write")


def place_in(grid: engine.Triple, block: int) -> list[int]:
    """Without the axes that the grid does not use."""
    used = max((axis for axis in range(3) if grid[axis] > 1), default=0) + 1
    return [block % grid[0], block // grid[0] % grid[1], block // grid[0] // grid[1]][:used]


def index_of(element: int, shape: Sequence[int], strides: Sequence[int]) -> list[int]:
    """Empty if no index leads there."""
    index = [0] * len(shape)
    for axis in sorted(range(len(shape)), key=lambda axis: -strides[axis]):
        if shape[axis] > 1 and strides[axis] > 0:
            index[axis], element = divmod(element, strides[axis])
    return index if element == 0 and all(0 <= at < size for at, size in zip(index, shape)) else []


def _in_tensor(found: engine.Finding, call: Call) -> Json:
    name, buffer, _ = call.tensors[found.buffer]
    shape, strides, width = buffer.shape[: buffer.dimensions], buffer.strides[: buffer.dimensions], buffer.element_bytes
    if not shape:
        shape, strides = [buffer.storage_bytes // width], [1]
    element = found.offset // width
    # A wide access may start inside, and end outside.
    last = max(found.farthest + found.bytes - 1, 0) // width if found.farthest >= 0 else found.farthest // width
    place = {"first": element, "farthest": last, "index": index_of(element, shape, strides)}
    return {"space": "global", "buffer": name, "shape": shape, "strides": strides, **place}


def _in_shared(found: engine.Finding, program: Program, start: int) -> Json:
    """Buffers that are not alive together may lie on each other, so the line's own limits choose."""
    offset = found.offset - start
    named = {(limit.start, limit.end) for limit in program.limits if limit.line == found.line}
    buffers = [each for each in program.shared if (each.start, each.end) in named] or program.shared
    if engine.KINDS[found.kind] != "out-of-bounds" or not named:
        buffers = [each for each in buffers if each.start <= offset < each.end]
    if not buffers:
        return {}
    buffer = min(buffers, key=lambda each: max(each.start - offset, offset - each.end))
    last = found.farthest - start + (found.bytes - 1 if found.farthest - start >= buffer.end else 0)
    element, farthest, size = (8 * (at - buffer.start) // buffer.element_bits for at in (offset, last, buffer.end))
    index = (
        index_of(element, buffer.shape, row_major(buffer.shape))
        if len(buffer.shape) > 1
        else [element] * len(buffer.shape)
    )
    return {"buffer": buffer.name, "shape": [size], "first": element, "farthest": farthest, "index": index}


def counts(found: engine.Finding, program: Program, is_partial: bool) -> bool:
    """`is_partial` says that blocks were left out. Those might have written, or have let the others go on."""
    kind = engine.KINDS[found.kind]
    if kind == "race" and engine.SPACES.get(found.buffer) == "shared":
        return not (program.manages_shared and found.line == found.other_line)
    return not (is_partial and (kind == "spins" or (kind == "uninitialized" and found.buffer >= 0)))


def describe(found: engine.Finding, program: Program, call: Call, outcome: engine.Outcome) -> Json:
    kind = engine.KINDS[found.kind]
    place = program.place_of(found.line)
    facts = {
        "kind": kind,
        "place": place,
        "generated": "" if place else program.generated_line(found.line),
        "other": program.place_of(found.other_line) if found.other_line else [],
        "block": place_in(call.grid, found.block),
        "other_block": place_in(call.grid, found.other_block),
        "is_other_async": found.is_other_async,
        "space": engine.SPACES.get(found.buffer, "variable"),
        "first": found.offset,
        "farthest": found.farthest,
        **{name: getattr(found, name) for name in _AS_THEY_ARE},
    }
    if 0 <= found.buffer < len(call.tensors):
        facts.update(_in_tensor(found, call))
    elif facts["space"] == "shared":
        facts.update(_in_shared(found, program, outcome.dynamic_shared_start))
        facts["hoisted"] = next(iter(program.hoisted_barriers), []) if kind == "race" else []
    elif kind == "uninitialized":
        name, declared = program.buffer_made_on(found.line)
        facts.update(buffer=name, place=declared or place)
    elif kind == "waits-at-mbarrier":
        name, declared = program.buffer_made_on(found.other_line)
        facts.update(buffer=name, other=declared or facts["other"])
    elif kind == "trap":
        facts["text"] = outcome.reason
    return facts

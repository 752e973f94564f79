"""How many FLOPs a launch does and how many bytes it needs, counted by a copy of its code that runs once.

The rules are the simulator's: docs/profiling.md.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from ..base.protocol import Json
from ..simulation.engine import PIPES
from ..toolchain.ptx_functions import Function, Statement, functions, with_insertions
from . import driver
from .graphs import Graph
from .launch import Tensor
from .replay import Replay

_SECTOR = 32
#: Around the tensors, for scratch memory and what tables point to. A bit stands for a sector.
_MARGIN, _WIDEST = 1 << 32, 1 << 37
_ARITHMETIC = {"fma": 2, "mad": 2, **dict.fromkeys(("add", "sub", "mul", "div", "rcp", "sqrt", "rsqrt"), 1)}
_ARITHMETIC.update(dict.fromkeys(("ex2", "lg2", "sin", "cos", "tanh"), 1))
_TENSOR_PIPES = {"f16": "f16", "bf16": "f16", "tf32": "tf32", "f64": "f64", "e4m3": "f8", "e5m2": "f8"}
_ACCESS = re.compile(r"(ld|ldu|st|atom|red|cp\.async\.c[ag])\.")
_OTHER_SPACE = re.compile(r"\.(shared|local|param|const)\b")
_BULK = re.compile(r"\bcp\.(reduce\.)?async\.bulk\.(tensor|shared|global)")
_UNSEEN_FLOPS, _UNSEEN_BYTES = re.compile(r"\btcgen05\.mma"), re.compile(r"\b(wmma\.(load|store)|tex|suld|sust)\.")
#: The bytes of the sums: one for each pipe, and one for accesses beyond the maps.
SUMS = 8 * (len(PIPES) + 1)


class Window(NamedTuple):
    """The addresses that are followed. The sums lie at `notes`, and then the maps of reads and of writes."""

    start: int
    sectors: int
    notes: int = 0

    @property
    def map_bytes(self) -> int:
        return -(-self.sectors // 32) * 4

    def map(self, is_write: bool) -> int:
        return self.notes + SUMS + is_write * self.map_bytes


def _flops(opcode: str) -> tuple[str, int]:
    """The pipe, and one thread's share."""
    name, *parts = opcode.split(".")
    shape = re.search(r"\.m(\d+)n(\d+)k(\d+)", opcode)
    if shape and (name == "mma" or parts[0] in ("mma", "mma_async")):
        types = [part for part in parts if re.fullmatch(r"(b?f|tf|[sub])\d+|e\dm\d", part)]
        factors = types[1] if len(types) > 2 else "f16"
        products = (
            int(shape[1]) * int(shape[2]) * int(shape[3]) * (4 if shape[0] == ".m8n8k4" and factors == "f16" else 1)
        )
        share = 2 * products // (128 if name == "wgmma" else 32)
        return (f"tensor_{_TENSOR_PIPES[factors]}", share) if factors in _TENSOR_PIPES else ("", 0)
    kind = re.fullmatch(r"b?(f16|f32|f64)(x2)?", parts[-1]) if name in _ARITHMETIC and parts else None
    return (kind[1], _ARITHMETIC[name] * (2 if kind[2] else 1)) if kind else ("", 0)


def _marking(access: Statement, window: Window) -> Iterator[str]:
    kind = _ACCESS.match(access.opcode)
    is_copy = access.opcode.startswith("cp.")
    if not kind or (_OTHER_SPACE.search(access.opcode) and not is_copy):
        return
    place = list(re.finditer(r"\[\s*([^\]+\s]+)\s*(?:\+\s*([^\]]+))?\]", access.operands))[-1]
    if not place[1].startswith("%"):  # a table of the compiler's
        return
    steps = ["{ .reg .b64 %ts_at; .reg .b32 %ts_bit, %ts_word; .reg .pred %ts_is, %ts_far;"]
    steps.append(f"add.s64 %ts_at, {place[1]}, {place[2] or 0}; setp.eq.u32 %ts_is, 0, 0;")
    if access.guard:
        steps.append(f"setp.eq.and.u32 %ts_is, 0, 0, {access.guard};")
    if ".global" not in access.opcode:
        steps.append("isspacep.global %ts_far, %ts_at; and.pred %ts_is, %ts_is, %ts_far;")
    sizes = [each.strip() for each in access.operands[place.end() :].split(",")[2:]] if is_copy else []
    if sizes and not sizes[0].startswith("%rd"):  # how much of it is read, or whether none is
        test = (
            f"eq.and.u32 %ts_is, 0, 0, !{sizes[0]}" if "p" in sizes[0] else f"ne.and.u32 %ts_is, {sizes[0]}, 0, %ts_is"
        )
        steps.append(f"@%ts_is setp.{test};")
    steps += [
        f"sub.s64 %ts_at, %ts_at, {window.start}; shr.u64 %ts_at, %ts_at, 5;",
        f"setp.ge.and.u64 %ts_far, %ts_at, {window.sectors}, %ts_is;",
        f"setp.lt.and.u64 %ts_is, %ts_at, {window.sectors}, %ts_is;",
        "cvt.u32.u64 %ts_bit, %ts_at; and.b32 %ts_bit, %ts_bit, 31; shl.b32 %ts_bit, 1, %ts_bit;",
        "shr.u64 %ts_at, %ts_at, 5; shl.b64 %ts_at, %ts_at, 2;",
    ]
    for is_write in {"st": [True], "atom": [False, True], "red": [False, True]}.get(kind[1], [False]):
        yield "\n".join([
            *steps,
            f"add.s64 %ts_at, %ts_at, {window.map(is_write)};",
            # Most sectors are met many times, and a load is much cheaper than an atomic.
            "mov.b32 %ts_word, %ts_bit; @%ts_is ld.global.b32 %ts_word, [%ts_at]; and.b32 %ts_word, %ts_word, %ts_bit;",
            "setp.eq.b32 %ts_is, %ts_word, 0; @%ts_is red.global.or.b32 [%ts_at], %ts_bit;",
            f"mov.b64 %ts_at, {window.notes + SUMS - 8}; @%ts_far red.global.or.b32 [%ts_at], 1; }}",
        ])  # fmt: skip


def _insertions(function: Function, window: Window) -> Iterator[tuple[int, str]]:
    counted = [(each, *_flops(each.opcode)) for each in function.statements if each.opcode]
    pipes = sorted({pipe for _, pipe, _ in counted if pipe})
    yield function.start, "".join(f".reg .u64 %ts_{pipe}; mov.u64 %ts_{pipe}, 0;" for pipe in pipes)
    for statement, pipe, share in counted:
        if pipe:
            yield statement.start, f"{statement.when}add.u64 %ts_{pipe}, %ts_{pipe}, {share};"
        yield from ((statement.start, text) for text in _marking(statement, window))
    for offset, when in function.ends():
        for pipe in pipes:
            place = f".reg .b64 %ts_at; mov.b64 %ts_at, {window.notes + 8 * PIPES.index(pipe)};"
            yield offset, f"{{ {place} {when}red.global.add.u64 [%ts_at], %ts_{pipe}; }}"


def counting(ptx: str, window: Window) -> str:
    return with_insertions(ptx, (each for function in functions(ptx) for each in _insertions(function, window)))


def _ones(data: bytes) -> int:
    return bin(int.from_bytes(data.replace(b"\0", b""), "little")).count("1")


def summary(ptx: str, window: Window, notes: bytes, tensors: list[Tensor]) -> Json:
    *sums, strays = struct.unpack_from(f"<{SUMS // 8}Q", notes)
    maps = [notes[window.map(is_write) - window.notes :][: window.map_bytes] for is_write in (False, True)]

    def marks(tensor: Tensor, is_write: bool) -> bool:
        first, last = ((at - window.start) // _SECTOR for at in (tensor.address, tensor.address + tensor.span - 1))
        bits = int.from_bytes(maps[is_write][first // 8 : last // 8 + 1], "little") >> first % 8
        return bits & ((2 << last - first) - 1) != 0

    # What a descriptor moves cannot be seen.
    unmarked = [each for each in tensors if _BULK.search(ptx) and not marks(each, False) and not marks(each, True)]
    whole = {(each.address, each.shape, each.strides): each for each in unmarked}.values()
    moved = _SECTOR * sum(map(_ones, maps)) + sum(each.bytes for each in whole)
    return {
        "flops": None if _UNSEEN_FLOPS.search(ptx) else {pipe: count for pipe, count in zip(PIPES, sums) if count},
        "bytes": None if strays or _UNSEEN_BYTES.search(ptx) else moved,
        "whole": [each.name for each in whole],
        "written": [each.name for each in tensors if marks(each, True)],
    }


def count(replay: Replay) -> Json:
    launch = replay.launch
    ptx = launch.binary.code.ptx
    with Graph.for_changing(launch, replay.device) as graph:
        tensors = launch.tensors(graph.result)
        start = max(min((each.address for each in tensors), default=0) // 256 * 256 - _MARGIN, 0)
        end = max((each.address + each.span for each in tensors), default=0) + _MARGIN
        if end - start > _WIDEST:
            raise driver.GpuError("its tensors lie too far apart")
        window = Window(start, (end - start) // _SECTOR)
        size = SUMS + 2 * window.map_bytes
        with driver.allocated(size) as notes:
            window = window._replace(notes=notes)
            for node in graph.nodes:
                graph.replace(node, counting(ptx, window))
            driver.call("cuMemsetD8Async", notes, 0, size, launch.stream)
            replay.prepare()
            graph.go(launch.stream)
            driver.call("cuCtxSynchronize")
            return summary(ptx, window, bytes(driver.read(notes, size)), tensors)

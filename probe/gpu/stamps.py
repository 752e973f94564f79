"""Clock stamps between the user's statements, for a GPU whose counters may not be read.

A copy of the PTX is cut into *stretches*, each of one line and one kind of work. In a few blocks, the first lane of
each warp logs the clock whenever it enters another stretch.
"""

from __future__ import annotations

import array
import collections
import contextlib
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..base.callers import Frames
from ..base.protocol import Json
from ..simulation.sampling import spread
from ..toolchain.ptx_functions import Function, Statement, functions, with_insertions
from . import driver
from .graphs import Graph
from .replay import Replay, in_turns

_BLOCKS, _ROUNDS = 16, 4
#: Of one warp's log. Each entry is the stretch's number and the clock.
LOG_BYTES = 1 << 18
_END = 0xFFFF_FFFF
#: Without a branch between them. Lines that a compiler has interleaved would otherwise be mostly stamps.
_MOST_STRETCHES, _LEAST_WEIGHT = 24, 24
_MOST_SHOWN = 4000

#: The first that fits counts.
_KINDS = {
    "math": r"(wgmma|mma|wmma|tcgen05\.mma)\.",
    "wait": r"mbarrier\.(try|test)_wait|cp\.async(\.bulk)?\.wait",
    "barrier": r"(bar|barrier)\.(cta\.|cluster\.)?(sync|red|wait)",
    "store": r"(st|atom|red)\..*global|cp\.(reduce\.)?async\.bulk\.(tensor\.\dd\.)?global",
    "load": r"ld\..*global|cp\.async\.(c[ag]|bulk\.(tensor|shared))",
}
_WAITS = ("wait", "barrier")


class Stretch(NamedTuple):
    place: tuple[tuple[str, int], ...]
    #: A key of `_KINDS`, or empty.
    kind: str


class _Run(NamedTuple):
    """Instructions of one stretch that stand together."""

    first: Statement
    stretch: Stretch
    #: Infinite for a wait.
    weight: float


def _kind_of(opcode: str) -> str:
    return next((kind for kind, pattern in _KINDS.items() if re.match(pattern, opcode)), "")


def _straight_parts(function: Function) -> Iterator[list[Statement]]:
    part: list[Statement] = []
    for statement in function.statements:
        if statement.opcode:
            part.append(statement)
        if part and (not statement.opcode or statement.opcode.startswith(("bra", "brx")) or statement.leaves):
            yield part
            part = []
    yield from [part] if part else []


def _runs_of(part: list[Statement], places: Sequence[Frames]) -> Iterator[_Run]:
    # A branch back to a wait is a part of it.
    useful = (each for each in part if places[each.line] and not each.opcode.startswith(("bra", "ret")))
    for place, of_line in itertools.groupby(useful, lambda each: tuple(places[each.line])):
        marked = [(each, _kind_of(each.opcode)) for each in of_line]
        for waits, group in itertools.groupby(marked, lambda each: each[1] in _WAITS):
            members = list(group)
            kinds = [kind for _, kind in members if kind]
            weight = math.inf if waits else len(members) + _LEAST_WEIGHT * len(kinds)
            yield _Run(members[0][0], Stretch(place, kinds[0] if kinds else ""), weight)


def _stamped_runs(runs: list[_Run], follows_wait: bool) -> list[_Run]:
    """A run that is too light stays in the stretch before it, unless that is a wait: then it joins the next."""
    least = _LEAST_WEIGHT
    while True:
        kept: list[_Run] = []
        for run in runs:
            last = kept[-1] if kept else None
            if last and last.weight < least <= run.weight < math.inf:
                kept[-1] = run._replace(first=last.first)
            elif run.weight >= least or (last.weight == math.inf if last else follows_wait):
                kept += [] if last and last.stretch == run.stretch else [run]
        if len(kept) <= _MOST_STRETCHES or not any(least <= run.weight < math.inf for run in runs):
            return kept
        least *= 2


def _stamp(number: int, logs: int, when: str = "") -> str:
    """A lane that does not log stays at a log's last entry, as does one whose log is full."""
    return f"""{{ .reg .pred %ts_logs; .reg .b32 %ts_now, %ts_id; .reg .b64 %ts_at;
and.b32 %ts_id, %ts_next, {LOG_BYTES - 1}; setp.ne.u32 %ts_logs, %ts_id, {LOG_BYTES - 8};
mov.b32 %ts_id, %ts_last; {when}mov.b32 %ts_id, {number}; setp.ne.and.u32 %ts_logs, %ts_last, %ts_id, %ts_logs;
mov.b32 %ts_last, %ts_id; cvt.u64.u32 %ts_at, %ts_next; add.s64 %ts_at, %ts_at, {logs}; mov.u32 %ts_now, %clock;
@%ts_logs st.global.v2.b32 [%ts_at], {{%ts_id, %ts_now}}; @%ts_logs add.u32 %ts_next, %ts_next, 8; }}"""


def _prologue(blocks: Sequence[int], warps: int) -> str:
    def linear(sum_: str, index: str, size: str) -> str:
        steps = (
            f"mov.u32 %ts_a, %{size}.{axis}; mov.u32 %ts_b, %{index}.{axis}; mad.lo.u32 {sum_}, {sum_}, %ts_a, %ts_b;"
            for axis in "yx"
        )
        return f"mov.u32 {sum_}, %{index}.z; " + " ".join(steps)

    choices = (
        f"setp.eq.u32 %ts_is, %ts_block, {block}; @%ts_is mov.u32 %ts_a, {at};" for at, block in enumerate(blocks)
    )
    return f""".reg .b32 %ts_next, %ts_last; mov.b32 %ts_last, 0;
{{ .reg .pred %ts_is; .reg .b32 %ts_a, %ts_b, %ts_block, %ts_thread;
{linear("%ts_block", "ctaid", "nctaid")}
{linear("%ts_thread", "tid", "ntid")}
mov.u32 %ts_a, {len(blocks)}; {" ".join(choices)}
and.b32 %ts_b, %ts_thread, 31; setp.eq.u32 %ts_is, %ts_b, 0; setp.lt.and.u32 %ts_is, %ts_a, {len(blocks)}, %ts_is;
shr.u32 %ts_b, %ts_thread, 5; mad.lo.u32 %ts_a, %ts_a, {warps}, %ts_b; mul.lo.u32 %ts_a, %ts_a, {LOG_BYTES};
selp.b32 %ts_next, %ts_a, {LOG_BYTES - 8}, %ts_is; }}"""


class Stamped:
    """One kernel of a PTX text, for one launch."""

    def __init__(self, ptx: str, places: Sequence[Frames], symbol: str, blocks: int, threads: int) -> None:
        self._ptx, self._places = ptx, places
        self._function = next(each for each in functions(ptx) if each.name == symbol)
        self._blocks, self._warps = spread(min(_BLOCKS, blocks), blocks), -(-threads // 32)
        self.log_bytes = len(self._blocks) * self._warps * LOG_BYTES
        #: From 1. The first is the kernel's start.
        self._numbers = {Stretch((), ""): 1}

    def ptx(self, logs: int) -> str:
        function = self._function
        added = [(function.start, _prologue(self._blocks, self._warps)), (function.start, _stamp(1, logs))]
        follows_wait = False
        for part in _straight_parts(function):
            for first, stretch, weight in _stamped_runs(list(_runs_of(part, self._places)), follows_wait):
                follows_wait = weight == math.inf
                added.append((first.start, _stamp(self._numbers.setdefault(stretch, len(self._numbers) + 1), logs)))
        added += [(offset, _stamp(_END, logs, when)) for offset, when in function.ends()]
        return with_insertions(self._ptx, added)

    def read(self, logs: bytes) -> Json:
        """The cycles of each stretch in all the blocks, and the whole course of a block in the middle of the grid."""
        cycles = collections.Counter[int]()
        shown, is_cut = [], False
        for index in range(len(self._blocks) * self._warps):
            log = array.array("I", logs[index * LOG_BYTES :][:LOG_BYTES])
            numbers = log[::2][: log[::2].index(0)]
            clocks = log[1::2][: len(numbers)]
            is_cut = is_cut or _END not in numbers[-1:]
            for number, start, end in zip(numbers, clocks, clocks[1:]):
                cycles[number] += (end - start) % (1 << 32)
            if index // self._warps == len(self._blocks) // 2:
                shown.append((numbers[:_MOST_SHOWN], clocks[:_MOST_SHOWN]))
        # The clock may wrap around between the starts of two warps.
        starts = [clocks[0] for _, clocks in shown if clocks]
        first = min(starts, key=lambda start: (start - starts[0] + (1 << 31)) % (1 << 32), default=0)
        warps = [
            {"stretches": [each - 1 for each in numbers[:-1]], "times": [(each - first) % (1 << 32) for each in clocks]}
            for numbers, clocks in shown
        ]
        stretches = [{**each._asdict(), "cycles": cycles[number]} for each, number in self._numbers.items()]
        block = self._blocks[len(self._blocks) // 2]
        return {"stretches": stretches, "blocks": len(self._blocks), "is_cut": is_cut, "block": block, "warps": warps}


def take(replay: Replay) -> Json:
    """For each kernel of the launch its stamps, and the times of the launch without and with them."""
    launch = replay.launch
    code = launch.binary.code
    with contextlib.ExitStack() as held:
        plain, graph = (held.enter_context(Graph.for_changing(launch, replay.device)) for _ in range(2))
        kernels = []
        for node in graph.nodes:
            stamped = Stamped(code.ptx, code.places(), node.symbol, math.prod(node.grid), node.threads)
            logs = held.enter_context(driver.allocated(stamped.log_bytes))
            graph.replace(node, stamped.ptx(logs))
            kernels.append((stamped, logs))
        for each in (plain, graph):
            replay.warm_up(each.go)
        without, with_ = in_turns(_ROUNDS, lambda: replay.round(plain.go), lambda: replay.round(graph.go))
        for stamped, logs in kernels:
            driver.call("cuMemsetD8Async", logs, 0, stamped.log_bytes, launch.stream)
        replay.prepare()
        graph.go(launch.stream)
        driver.call("cuCtxSynchronize")
        found = [stamped.read(bytes(driver.read(logs, stamped.log_bytes))) for stamped, logs in kernels]
    return {"kernels": found, "without": without, "with": with_}

"""What each of the user's lines costs in a launch. analysis/model/counts.cpp reads it."""

from __future__ import annotations

import array
import math
import weakref
from typing import NamedTuple

from ..base.protocol import Json
from . import engine
from .program import Call, Program

_SUMS = ("instructions", "divergent", "flops", "global_bytes", "sectors", "excess_sectors", "bank_conflicts")
_MOST_FOOTPRINTS = 1024


class _Places(NamedTuple):
    chains: list[tuple[tuple[str, int], ...]]
    #: For each line of the PTX, the index of its chain.
    groups: array.array[int]


class Counter:
    def __init__(self, gpu: str, keeps_footprints: bool) -> None:
        self._gpu, self._keeps_footprints = gpu, keeps_footprints
        self._places: weakref.WeakKeyDictionary[engine.Module, _Places] = weakref.WeakKeyDictionary()

    def _places_of(self, program: Program) -> _Places:
        if program.module not in self._places:
            indices: dict[tuple[tuple[str, int], ...], int] = {}
            chains = (tuple(program.place_of(line)) for line in range(program.module.ptx.count("\n") + 2))
            groups = array.array("I", (indices.setdefault(chain, len(indices)) for chain in chains))
            self._places[program.module] = _Places(list(indices), groups)
        return self._places[program.module]

    def prepare(self, program: Program, launch: engine.Launch) -> None:
        launch.groups = self._places_of(program).groups
        launch.footprints = _MOST_FOOTPRINTS if self._keeps_footprints else 0

    def describe(self, program: Program, call: Call, launch: engine.Launch, counts: engine.Counts) -> Json:
        """A sample's counts are scaled to the whole grid."""
        blocks, counted = math.prod(call.grid), counts.totals.blocks

        def scaled(count: int) -> int:
            return int((count * blocks + counted // 2) // counted)

        lines = [
            {
                "place": chain,
                **{name: scaled(getattr(tally, name)) for name in _SUMS},
                "worst_global": tally.worst_global[:],
                "worst_shared": tally.worst_shared[:],
            }
            for chain, tally in zip(self._places_of(program).chains, counts.groups)
            if tally.instructions
        ]
        return {
            "gpu": self._gpu,
            "grid": call.grid,
            "counted": counted,
            "lines": lines,
            "flops": {name: scaled(count) for name, count in zip(engine.PIPES, counts.totals.flops) if count},
            "distinct_bytes": counts.totals.distinct_bytes,
            **(_footprints(call, launch, counts) if launch.footprints else {}),
        }


def _tensor(name: str, buffer: engine.Buffer) -> Json:
    shape = buffer.shape[: buffer.dimensions] or [(buffer.storage_bytes - buffer.start) // buffer.element_bytes]
    strides = buffer.strides[: buffer.dimensions] or [1]
    return {"name": name, "shape": shape, "strides": strides, "element_bytes": buffer.element_bytes}


def _footprints(call: Call, launch: engine.Launch, counts: engine.Counts) -> Json:
    return {
        "tensors": [_tensor(name, buffer) for name, buffer, _ in call.tensors],
        "followed": list(launch.followed_blocks()),
        "stripes": [
            [each.block, each.buffer, each.is_write, each.start, each.bytes, each.pitch, each.count]
            for each in counts.footprints
            if each.buffer < len(call.tensors)
        ],
    }

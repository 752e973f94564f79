"""Lets a few blocks stand for a large grid in a profile."""

from __future__ import annotations

import functools
import math
import unittest
from collections.abc import Callable
from typing import Any

from . import engine

_USUAL_SIZE = 8
#: What the simulator needs of one core, in seconds. Time itself would give each machine another profile.
_FOR_INSTRUCTION, _FOR_FLOP, _FOR_BYTE, _LONGEST = 20e-9, 0.6e-9, 4e-9, 60
_GOLDEN = (math.sqrt(5) - 1) / 2


class NoResultError(unittest.SkipTest):
    """It skips a test, and ends a script."""


def spread(size: int, blocks: int) -> list[int]:
    """One of each equal part of the grid, at another place in each: a fixed step could stay in one column."""
    starts = [blocks * part // size for part in range(size + 1)]
    return [starts[part] + int((starts[part + 1] - starts[part]) * (part * _GOLDEN % 1)) for part in range(size)]


def _is_too_long(counts: engine.Counts, blocks: int) -> bool:
    work = sum(
        each.instructions * _FOR_INSTRUCTION + each.flops * _FOR_FLOP + each.global_bytes * _FOR_BYTE
        for each in counts.groups
    )
    return bool(work * blocks / counts.totals.blocks > _LONGEST)


class Sampler:
    def __init__(self, size: int | None) -> None:
        """0 takes no samples. With None, only a launch that would take long is sampled."""
        self._size = size
        #: Blocks have been left out, so any tensor may rest on what they did not write.
        self.has_left_gaps = False

    def run(self, module: engine.Module, launch: engine.Launch, goes_on: Callable[[int], bool]) -> engine.Outcome:
        """Leaves the sample, if there is one, in the launch's `chosen_blocks`."""
        blocks = math.prod(launch.shape.grid)
        if launch.chosen_blocks or self._size == 0 or blocks <= (self._size or 4 * _USUAL_SIZE):
            return module.run(launch, goes_on)
        launch.chosen_blocks, launch.is_undoable = spread(self._size or _USUAL_SIZE, blocks), True
        outcome = module.run(launch, goes_on)
        # Without counts it did not end: its blocks may have waited for those that were left out.
        stands = bool(outcome.counts and (self._size or _is_too_long(outcome.counts, blocks)))
        is_kept = stands or outcome.status in ("stopped", "incomplete")
        module.settle(undoes=not is_kept)
        if is_kept:
            return outcome
        launch.chosen_blocks, launch.is_undoable = (), False
        return module.run(launch, goes_on)

    def guard(self, check: Callable[..., None]) -> Callable[..., None]:
        """A check of results can then neither pass nor fail."""

        @functools.wraps(check)
        def guarded(*args: Any, **kwargs: Any) -> None:
            __tracebackhide__ = True
            if self.has_left_gaps:
                raise NoResultError("Only a sample of blocks ran, so there is no result to check")
            check(*args, **kwargs)

        return guarded

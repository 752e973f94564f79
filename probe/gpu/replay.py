"""Makes a launch again and again on the inputs that it had, and leaves memory as the script's own launch left it."""

from __future__ import annotations

import contextlib
import statistics
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from . import driver
from .driver import Device, GpuError, Interval
from .launch import Launch, Tensor, storages_behind

#: As the compilers' own benchmarks have it.
_CLEARED_BYTES = 256 << 20
_WARM_UP_SECONDS, _ROUND_SECONDS, _MOST_IN_ROUND = 0.025, 0.01, 100
_SHORTEST_HOLD, _LONGEST_HOLD = 50e-6, 0.1

Go = Callable[[int], Any]


class Change(NamedTuple):
    tensor: Tensor
    before: bytearray
    after: bytearray


class Replay:
    def __init__(self, launch: Launch, device: Device) -> None:
        """It comes just before the script's launch."""
        self.launch, self.device = launch, device
        driver.call("cuCtxSynchronize")
        kept = [*launch.tensors(), *storages_behind(launch.tensors())]
        self._before = {tensor: driver.read(tensor.address, tensor.span) for tensor in kept}
        self.changes: list[Change] = []
        self._copies: list[int] = []
        self._cleared, self._cleared_bytes = 0, max(_CLEARED_BYTES, 2 * device.l2_bytes)
        self._hold, self._count = 0.0, 0

    @contextlib.contextmanager
    def ready(self) -> Iterator[None]:
        """This comes just after it."""
        driver.call("cuCtxSynchronize")
        while self._before:
            tensor, before = self._before.popitem()
            if (after := driver.read(tensor.address, tensor.span)) != before:
                self.changes.append(Change(tensor, before, after))
        with contextlib.ExitStack() as held:
            self._cleared = held.enter_context(driver.allocated(self._cleared_bytes))
            for change in self.changes:
                self._copies.append(held.enter_context(driver.allocated(len(change.before))))
                driver.write(self._copies[-1], change.before)
            try:
                yield
            finally:
                self.undo()

    def undo(self) -> None:
        driver.call("cuCtxSynchronize")
        for change in self.changes:
            driver.write(change.tensor.address, change.after)

    def prepare(self) -> None:
        """Puts the inputs back, and then drives them out of the cache."""
        for copy, change in zip(self._copies, self.changes):
            driver.call("cuMemcpyAsync", change.tensor.address, copy, len(change.before), self.launch.stream)
        driver.call("cuMemsetD32Async", self._cleared, 0, self._cleared_bytes // 4, self.launch.stream)

    def _times(self, go: Go, count: int) -> list[float]:
        stream, intervals = self.launch.stream, list[Interval]()
        while len(intervals) < count:
            interval = Interval(stream)
            if self._hold:
                self.device.hold(stream, self._hold)
            self.prepare()
            interval.start()
            go(stream)
            interval.end()
            if not interval.has_gap:
                intervals.append(interval)
                continue
            interval.seconds()
            self._hold = max(2 * self._hold, _SHORTEST_HOLD)
            if self._hold > _LONGEST_HOLD:
                raise GpuError("its host code waits for the GPU")
        return [interval.seconds() for interval in intervals]

    def warm_up(self, go: Go) -> None:
        each = statistics.median(self._times(go, 3)) + self._cleared_bytes / 2e12
        self._count = min(max(round(_ROUND_SECONDS / each), 1), _MOST_IN_ROUND)
        self._hold = 0  # a first call is slow on the host
        self._times(go, min(round(_WARM_UP_SECONDS / each), _MOST_IN_ROUND))

    def round(self, go: Go) -> list[float]:
        """The first of them wakes the GPU, and does not count."""
        return self._times(go, self._count + 1)[1:]


def in_turns(rounds: int, first: Callable[[], list[float]], second: Callable[[], list[float]]) -> list[Any]:
    """The rounds of each. The order swaps every time, so that a drift of the clocks falls on both alike."""
    results: list[list[list[float]]] = [[], []]
    for number in range(rounds):
        for side in (0, 1) if number % 2 == 0 else (1, 0):
            results[side].append((first, second)[side]())
    return results

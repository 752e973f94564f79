"""At the first launch of one call of a kernel, launches each of its variants on the same inputs.

A variant is right if it leaves what the script's own launch leaves. The script then goes on with the latter, so its own
checks vouch for that. debugger/launch/sweep_runs.cpp writes the settings and reads the events.
"""

from __future__ import annotations

import contextlib
import ctypes
import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from ..base.failure import summary
from ..base.protocol import Json
from ..gpu import driver, outputs
from ..gpu.events import Events
from ..gpu.launch import Tensor, storages_behind, tensors_in
from ..gpu.session import Session
from ..user_code import arguments, matching
from .reading import Reading


class Trial(NamedTuple):
    """A variant that is ready to be launched."""

    go: Callable[[], Any]
    #: The script's grid is kept, though it may rest on a value that has changed.
    keeps_grid: bool = False
    #: So are these arguments, which do rest on one.
    keeps: Sequence[str] = ()


class Sweeper:
    def __init__(self, settings: Json, session: Session | None) -> None:
        self._sweep, self._session, self._events = settings["sweep"], session, Events(settings["events"])
        self.has_begun = False
        self._reading = Reading()
        self._has_passed = False
        #: Each launches the kernel, for a script that ends without having done so.
        self.last_resorts: list[Callable[[], Any]] = []

    def conclude(self) -> None:
        """Once the script has succeeded."""
        for launch in self.last_resorts:
            if not self.has_begun:
                launch()

    def is_about(self, function: Any) -> bool:
        return self._name_of(function) == str(self._sweep["kernel"])

    def is_around(self, function: Any) -> bool:
        """The kernel, or a function that defines it."""
        return f"{self._sweep['kernel']}.".startswith(f"{self._name_of(function)}.")

    def _name_of(self, function: Any) -> str:
        """Empty in another file. A host's copy of ours lies under a root, at its own full path."""
        file = getattr(getattr(function, "__code__", None), "co_filename", "")
        is_there = any(path.endswith(tuple(self._sweep["files"])) for path in (file, os.path.realpath(file)))
        return str(function.__qualname__.replace(".<locals>", "")) if is_there else ""

    def awaits(self, function: Any) -> bool:
        return not self.has_begun and self.is_about(function)

    def takes(self, function: Any, aliases: Json, given: Json) -> bool:
        """Whether the variants are to be tried at a launch with those arguments."""
        if not self.awaits(function):
            return False
        with _plainly():
            differing = matching.differences(function, aliases, self._sweep["call"], given)
        if differing and not self._has_passed:
            self._has_passed = True
            self._events.send("passed", arguments=", ".join(differing))
        return not differing

    def first(self, function: Any, aliases: Json) -> Json:
        """The configuration that stands in for an autotuner's choice. Empty for its first."""
        return arguments.evaluate(self._sweep["first"], function.__globals__, aliases)

    def run(
        self,
        function: Any,
        aliases: Json,
        inputs: Sequence[tuple[str, Any]],
        own: Callable[[], Any],
        prepare: Callable[[Json], Trial],
        is_thread_safe: bool = True,
    ) -> Any:
        """Makes the script's launch, which is `own`, and returns what that does. `prepare` compiles a variant."""
        self.has_begun = True
        self._events.send("read", files=self._reading.end())
        memory = _Memory(inputs, self._session is not None)
        result = own()
        judge = _Judge(memory, own, self._events)

        def prepared(variant: Json) -> Trial:
            return prepare(arguments.evaluate(variant["values"], function.__globals__, aliases))

        variants, workers = self._sweep["variants"], self._sweep["workers"] if is_thread_safe else 1
        for start in range(0, len(variants), workers):
            batch = variants[start : start + workers]
            # No compile is under way while a launch is timed.
            with ThreadPoolExecutor(workers) as pool:
                trials = [pool.submit(prepared, each) if is_thread_safe else _now(prepared, each) for each in batch]
            # Python 3.11's own parser fails now and then on two threads, so what has failed is made once more, alone.
            if workers > 1:
                trials = [_now(prepared, each) if trial.exception() else trial for each, trial in zip(batch, trials)]
            for variant, trial in zip(batch, trials):
                self._try(variant["number"], trial, judge)
        self._events.send("swept")
        if not self._sweep["goes_on"]:
            _leave(0)
        memory.write(judge.left)
        return result

    def _try(self, number: int, prepared: Future[Trial], judge: _Judge) -> None:
        self._events.send("trial", number=number)
        found: Json = {}
        try:
            trial = prepared.result()
            found.update(keeps_grid=trial.keeps_grid, keeps=trial.keeps)
            found.update(judge.compare(trial.go))
            if self._session and all(each["count"] == 0 or each.get("same_sum") for each in found["outputs"]):
                judge.memory.restore()
                with self._session.timing():
                    trial.go()
        except Exception as error:
            found["error"] = summary(error)
        # After a fault, the driver gives the same answer to everything.
        found["faulted"] = self._session is not None and driver.status_of("cuCtxSynchronize") != 0
        self._events.send("tried", **found)
        if found["faulted"]:
            _leave(1)


def _now(work: Callable[[Json], Trial], variant: Json) -> Future[Trial]:
    future = Future[Trial]()
    try:
        future.set_result(work(variant))
    except Exception as error:
        future.set_exception(error)
    return future


def _leave(status: int) -> None:
    sys.stdout.flush()
    os._exit(status)


@contextlib.contextmanager
def _plainly() -> Iterator[None]:
    """The simulator must not take our look at a tensor for the script's."""
    with sys.modules["torch"]._C.DisableTorchFunction() if "torch" in sys.modules else contextlib.nullcontext():
        yield


class _Memory:
    """The tensors that a launch is given, and what they held before it."""

    def __init__(self, inputs: Sequence[tuple[str, Any]], is_on_gpu: bool) -> None:
        self.is_on_gpu = is_on_gpu
        self.tensors = list(tensors_in(inputs))
        self.tensors += storages_behind(self.tensors)
        self.before = self.read(self.tensors)

    def read(self, tensors: list[Tensor]) -> list[bytearray]:
        if not self.is_on_gpu:
            return [bytearray((ctypes.c_char * each.span).from_address(each.address)) for each in tensors]
        driver.current_device(tensors[0].address if tensors else 0)
        driver.call("cuCtxSynchronize")
        return [driver.read(each.address, each.span) for each in tensors]

    def write(self, contents: list[bytearray]) -> None:
        for tensor, data in zip(self.tensors, contents):
            if self.is_on_gpu:
                driver.write(tensor.address, data)
            else:
                ctypes.memmove(tensor.address, bytes(data), len(data))
        if self.is_on_gpu:
            driver.call("cuCtxSynchronize")

    def restore(self) -> None:
        self.write(self.before)


class _Judge:
    def __init__(self, memory: _Memory, own: Callable[[], Any], events: Events) -> None:
        self.memory, self._own, self._events = memory, own, events
        #: By the script's own launch.
        self.left = memory.read(memory.tensors)
        self._expected = self._outcome(own)

    def _made_in(self, result: Any) -> list[Tensor]:
        return [each for each in tensors_in([("its result", result)]) if each not in self.memory.tensors]

    def _wipes_results(self, result: Any) -> bool:
        """Those of the next launch will lie in the same memory, where an earlier one may have left the right values."""
        made = self._made_in(result) if self.memory.is_on_gpu else []
        for each in made:
            driver.call("cuCtxSynchronize")  # the launch may be on another stream
            driver.call("cuMemsetD8Async", each.address, 0xFF, each.span, 0)
            driver.call("cuCtxSynchronize")
        return bool(made)

    def _outcome(self, go: Callable[[], Any]) -> list[tuple[str, list[Any], list[Any]]]:
        """Each tensor's name, form, and bytes after and before the launch."""
        self.memory.restore()
        result, given = go(), self.memory.tensors
        if self._wipes_results(result):
            del result
            self.memory.restore()
            result = go()
        made = self._made_in(result)
        contents = self.memory.read(given + made)
        return [
            (each.name, [each.shape, each.strides, each.element_bytes, each.dtype], [after, before])
            for each, after, before in zip(given + made, contents, [*self.memory.before, *[None] * len(made)])
        ]

    def _differences(self, go: Callable[[], Any]) -> list[Json]:
        found, largest = [], max((math.prod(form[0]) for _, form, _ in self._expected), default=0)
        for (name, form, ours), (_, usual, theirs) in zip(self._outcome(go), self._expected):
            with _plainly():
                counted: Json = outputs.differences(form, ours, theirs) if form == usual else {"count": None}
            # A wrong softmax has the right total too, so that alone excuses only a tensor far smaller than its terms.
            is_small = 2 * math.prod(form[0]) <= largest
            counted["same_sum"] = counted.pop("is_split", False) or (counted.get("same_sum") and is_small)
            found.append({"name": name, "changes": theirs[0] != theirs[1], **counted})
        return found

    def _wavers(self) -> bool:
        self._events.send("own", begins=True)
        try:
            return any(each["count"] for each in self._differences(self._own))
        finally:
            self._events.send("own", begins=False)

    def compare(self, go: Callable[[], Any]) -> Json:
        found = self._differences(go)
        return {"outputs": found, "wavers": any(each["count"] for each in found) and self._wavers()}

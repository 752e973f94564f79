"""Takes the launches of every dialect to the engine, and tells Tilescope what came of them.

Events are JSON lines in a file, and analysis/model/run_log.cpp reads them.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import itertools
import json
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn, TypeVar

from ..base.callers import user_frames
from ..base.import_hooks import after_import
from ..base.protocol import VERSION, Json
from . import engine, findings
from .builds import Builds
from .counting import Counter
from .debugging.debugger import Debugger
from .debugging.subject import Subject
from .program import Call, Program
from .sampling import Sampler

_HANGS = ("waits-at-barrier", "waits-at-mbarrier", "spins", "no-mbarrier")
_LARGEST_GRID = (2**31 - 1, 65535, 65535)
_MOST_BLOCKS_OF_SM = 32

Configuration = TypeVar("Configuration")


class LaunchError(RuntimeError):
    """What a launch left is no result."""


@contextlib.contextmanager
def _stops_held_back() -> Iterator[list[int]]:
    """Gives the signals to stop that come meanwhile, and passes them on at the end."""
    caught: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {each: signal.getsignal(each) for each in stops if signal.getsignal(each) not in (signal.SIG_IGN, None)}
    for each in handlers:
        signal.signal(each, lambda number, _: caught.append(number))
    try:
        yield caught
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        if caught:
            signal.raise_signal(caught[0])


class Simulator:
    def __init__(self, settings: Json) -> None:
        self.target: Json = settings["target"]
        self.gpu: Json = settings["gpu"]
        self.builds = Builds(settings["cache"])
        self._library = settings["library"]
        self._blocks = settings["blocks"]
        self._seed = settings["seed"]
        self.debugger = Debugger(settings["debugger"]) if settings["debugger"] else None
        counts, profile = settings["counts"] and not self.debugger, settings["profile"]
        self._counter = Counter(self.gpu["name"], keeps_footprints=bool(profile)) if counts else None
        self._sampler = Sampler(profile["sample"]) if profile else None
        self._events = None if self.debugger else os.open(settings["events"], os.O_WRONLY | os.O_APPEND)
        self._launches = itertools.count()
        self._said: set[str] = set()
        #: Once PyTorch has been imported.
        self._outputs: Any = None
        self._mismatches: Any = None
        self._addressed: Callable[[], list[engine.Buffer]] = list

    def install(self) -> None:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
        after_import("torch", self._make_world)

    def _make_world(self) -> None:
        from . import memory, mismatches, outputs, runtime, world

        self._outputs = outputs.Outputs(lambda finding: self.send("finding", **finding))
        self._addressed = memory.addressed_buffers
        atexit.register(self._outputs.finish)
        runtime.install(self.gpu, functools.partial(self.note, "timing"), self.refuse)
        self._mismatches = mismatches.Mismatches(lambda found: self.send("mismatch", **found), self._seed)
        self._mismatches.install()
        if self._sampler:
            testing = sys.modules["torch"].testing
            testing.assert_close = self._sampler.guard(testing.assert_close)
        world.World(self._outputs).install()

    def send(self, event: str, **fields: Any) -> None:
        if self.debugger:
            self.debugger.channel.send(event, **fields)
        elif self._events is not None:
            os.write(self._events, json.dumps({"version": VERSION, "event": event, **fields}).encode() + b"\n")

    def note(self, subject: str) -> None:
        if subject not in self._said:
            self._said.add(subject)
            self.send("notice", subject=subject)

    def refuse(self, subject: str) -> NoReturn:
        self.send("unsupported", subject=subject, place=user_frames()[-1:])
        raise LaunchError(f"Tilescope's simulator does not run this: {subject}")

    def benchmark(self, function: Callable[[], Any], *args: Any, quantiles: Any = None, **kwargs: Any) -> Any:
        self.note("timing")
        function()
        return [1.0] * len(quantiles) if quantiles and len(quantiles) > 1 else 1.0

    def few(
        self, configurations: Sequence[Configuration], values: Callable[[Configuration], Any]
    ) -> list[Configuration]:
        """Two, so that a tuner still repeats its launch. The smallest is the likeliest to fit."""

        def bulk(each: Configuration) -> int:
            return math.prod(size for size in values(each) if isinstance(size, int) and size > 0)

        if len(configurations) <= 2:
            return list(configurations)
        self.note("tuning")
        return [configurations[0], min(configurations[1:], key=bulk)]

    def load(self, ptx: str) -> engine.Module:
        return engine.Module(self._library, ptx)

    def launch(self, program: Program, call: Call) -> None:
        """Raises `LaunchError` if it leaves no result."""
        plainly = sys.modules["torch"]._C.DisableTorchFunction() if self._outputs else contextlib.nullcontext()
        with plainly, _stops_held_back() as stops:
            self._launch(program, call, stops)

    def _shape_of(self, program: Program, call: Call) -> engine.Shape:
        """Raises where a GPU would refuse the launch."""
        gpu, threads, blocks = self.gpu, math.prod(call.block), math.prod(call.grid)
        by_memory = gpu["shared_memory_per_multiprocessor"] // (call.shared + 1024)
        of_sm = min(gpu["max_threads_per_multi_processor"] // max(threads, 1), max(by_memory, 1), _MOST_BLOCKS_OF_SM)
        resident = of_sm * gpu.get("multi_processor_count", 1)
        rules = {
            f"a grid of {call.grid}": all(0 < size <= most for size, most in zip(call.grid, _LARGEST_GRID)),
            f"a block of {threads} threads": 0 < threads <= gpu["max_threads_per_block"],
            f"{call.shared} bytes of shared memory": call.shared <= gpu["shared_memory_per_block_optin"],
            f"{blocks} blocks that must all run at once": not call.is_cooperative or blocks <= resident,
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise LaunchError(f"{gpu['name']} cannot launch {program.symbol} with {' and '.join(broken)}")
        return engine.Shape(call.grid, call.block, call.cluster, call.shared, resident, len(os.sched_getaffinity(0)))

    def _launch(self, program: Program, call: Call, stops: list[int]) -> None:
        shape, blocks = self._shape_of(program, call), math.prod(call.grid)
        ranges = [range(min(first, blocks - 1), min(last + 1, blocks)) for first, last in self._blocks]
        chosen = sorted(set(itertools.chain(*ranges)))
        buffers = [each.buffer for each in call.tensors] + self._addressed()
        about = {"symbol": program.symbol, "kernel": program.place, "caller": user_frames()[-1:]}
        about["test"] = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
        started = time.perf_counter()

        def goes_on(done: int) -> bool:
            total = len(launch.chosen_blocks) or blocks
            self.send("progress", **about, done=done, total=total, seconds=time.perf_counter() - started)
            return not stops

        launch = engine.Launch(program.symbol, shape, call.arguments, buffers, program.limits, chosen)
        launch.keeps_writers = bool(self._mismatches and self._mismatches.follows(call))
        if self._counter:
            self._counter.prepare(program, launch)
        number = next(self._launches)
        if self.debugger:
            outcome = self.debugger.run(Subject(number, program, call, launch, about, goes_on, lambda: bool(stops)))
        elif self._sampler:
            outcome = self._sampler.run(program.module, launch, goes_on)
        else:
            outcome = program.module.run(launch, goes_on)
        if self._mismatches:
            self._mismatches.note_launch(number, program, call, outcome)
        if outcome.status == "stopped":
            outcome.status, outcome.reason = "incomplete", "it was stopped"
        seconds = time.perf_counter() - started
        sys.stdout.write(outcome.printed)

        done = outcome.counts.totals.blocks if outcome.counts else len(launch.chosen_blocks) or blocks
        is_partial, is_after_sample = done < blocks, bool(self._sampler and self._sampler.has_left_gaps)
        if self._sampler and is_partial:
            self._sampler.has_left_gaps = True
            self.note("sample")
        # What a launch does with unfinished inputs says nothing of its kernel.
        shown = [
            each for each in outcome.findings if findings.counts(each, program, is_partial) and not is_after_sample
        ]
        found = [findings.describe(each, program, call, outcome) for each in shown]
        ending = {"reason": outcome.reason, "place": program.place_of(outcome.line)} if outcome.reason else {}
        is_open = is_after_sample or (is_partial and (outcome.status == "ran" or not found))
        status = "incomplete" if is_open else outcome.status
        counts = self._counter and outcome.counts and self._counter.describe(program, call, launch, outcome.counts)
        self.send(
            "launch",
            **about,
            **ending,
            status=status,
            seconds=seconds,
            findings=found,
            done=done,
            total=blocks,
            counts=counts and {**counts, "after_sample": is_after_sample},
        )

        spoilt = {each["buffer"] for each in found if each["kind"] == "uninitialized" and each["space"] == "global"}
        for (name, _, tensor), line in zip(call.tensors, outcome.written_on_lines):
            gap = {**about, "kind": "unwritten-output", "buffer": name, "place": program.place_of(line)}
            if tensor is not None:
                self._outputs.note_launch(tensor, gap if line and status == "ran" and name not in spoilt else None)
        kinds = {each["kind"] for each in found}
        if outcome.status == "incomplete":
            raise LaunchError(f"Tilescope's simulator could not finish {program.symbol}: {outcome.reason}")
        if kinds & {"trap", *_HANGS}:
            raise LaunchError(
                f"{program.symbol} {'would never end' if kinds & {*_HANGS} else 'stopped'} {outcome.reason}".strip()
            )

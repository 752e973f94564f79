"""The `call` events of a run: a kernel's arguments as Python, and what else it reads."""

from __future__ import annotations

import dis
import functools
import inspect
import linecache
import math
import os
import re
import threading
import time
import traceback
import types
from collections.abc import Callable, Iterable
from typing import Any

from ..base import callers
from ..base.protocol import Json
from . import configurations, state
from .forgiveness import Forgiver
from .job import Job
from .spelling import Spell, source_of

#: A local of each function that defines others: the arguments that it was called with.
ARGUMENTS = "__tilescope_arguments__"

#: Takes what a launch gives the dynamic sizes.
Launched = Callable[[dict[str, int]], None]

#: Of one kernel. A benchmark may sweep over thousands of sizes.
_MOST_CALLS = 16
#: How long a run that nobody asked for goes on after the last new call, once it has met all that it came for.
_PATIENCE_SECONDS = 3
_MOST_SECONDS = 60
_LOST = object()


class CallWriter:
    def __init__(self, spell: Spell) -> None:
        self._spell = spell
        self._enclosing: dict[Any, dict[str, Any]] = {}

    def _arguments_of(self, frame: types.FrameType) -> dict[str, Any]:
        return dict(frame.f_locals.get(ARGUMENTS, {}))

    def defined(self, function: Any) -> dict[str, Any]:
        """A kernel that a factory makes needs that factory's arguments too. Returns those."""
        names = function.__qualname__.split(".")
        found: dict[str, Any] = {}
        for frame, _ in traceback.walk_stack(None):
            if frame.f_code.co_name in names[:-1] and frame.f_code.co_filename == function.__code__.co_filename:
                names.remove(frame.f_code.co_name)
                found = {**self._arguments_of(frame), **found}
        return self._enclosing.setdefault(function, found)

    def _calls(self, function: Any, variants: Iterable[Json], options: Json | None, fields: Json) -> list[Json]:
        fields = {"options": self._written(function, options or {})[0], "provisional": False, "target": "", **fields}
        calls = []
        for values in variants:
            written, unwritten = self._written(function, {**self._enclosing.get(function, {}), **values})
            calls.append({"arguments": written, "unwritten": unwritten, **fields})
        return calls

    def _events(self, function: Any, calls: list[Json], test: str) -> list[Json]:
        file, kernel = _name_of(function)
        common = {"file": file, "kernel": kernel, "state": state.capture(function, self._spell), "test": test}
        return [{**common, "further": index > 0, **call} for index, call in enumerate(calls)]

    def _written(self, function: Any, values: dict[str, Any]) -> tuple[dict[str, str], list[str]]:
        texts = {name: self._text(function, value) for name, value in values.items()}
        written = {name: text for name, text in texts.items() if text is not None and not name.startswith("__")}
        return written, [name for name, text in texts.items() if text is None]

    def _text(self, function: Any, value: Any) -> str | None:
        if isinstance(value, float) and math.isnan(value):  # as a made-up number is
            return None
        text = source_of(value, function.__globals__, self._spell)
        if text is None or isinstance(value, str) or not state.may_be_secret(text):
            return text
        return source_of(state.without_secrets(value, function, self._spell), function.__globals__, self._spell)


class RealCalls(CallWriter):
    """Of a run on a GPU, whose code is left as it is."""

    def _arguments_of(self, frame: types.FrameType) -> dict[str, Any]:
        """What a factory was given for a parameter that it has since assigned to is lost."""
        code = frame.f_code
        names = inspect.getargs(code).args
        stores = (
            each.argval for each in dis.get_instructions(code) if re.search("(STORE|DELETE)_(FAST|DEREF)", each.opname)
        )
        assigned = {name for each in stores for name in (each if isinstance(each, tuple) else [each])}
        return {name: _LOST if name in assigned else frame.f_locals[name] for name in names}

    def enclosing(self, function: Any) -> Json:
        """The arguments of the factories that have made it, as far as they are known."""
        return {name: value for name, value in self._enclosing.get(function, {}).items() if value is not _LOST}

    def events(self, function: Any, values: Json, options: Json | None = None, **fields: Any) -> list[Json]:
        if any(value is _LOST and name not in values for name, value in self._enclosing.get(function, {}).items()):
            return []
        # A string that stands in none of the user's files is taken for a secret.
        for file in callers.imported_files():
            linecache.getlines(file)
        return self._events(function, self._calls(function, [values], options, fields), "")


class Calls(CallWriter):
    """Of a dry run, which ends once it has seen what it came for."""

    def __init__(self, job: Job, forgiver: Forgiver, spell: Spell) -> None:
        super().__init__(spell)
        self._job = job
        self._forgiver = forgiver
        self._sent: dict[tuple[str, str], dict[str, list[Json]]] = {}
        #: The kernels of the script that have not been called yet; None if the run was asked for.
        self._wanted: set[str] | None = None if job.request.wanted is None else set(job.request.wanted)
        self._countdown: threading.Timer | None = None
        #: The case that is being run.
        self.test = ""
        #: Those of the autotuner that is calling, if the dialect has told of one.
        self.tuned: list[Json] = []
        self._called: set[str] = set()
        if self._wanted is not None or "" in job.request.sought:
            threading.Timer(_MOST_SECONDS, self._give_up).start()

    def _give_up(self) -> None:
        # A script that has been working would go the same way again. One that was starved or waiting may not.
        kind = "python" if time.process_time() > _MOST_SECONDS / 3 else "timeout"
        self._job.send("failed", kind=kind, message=f"No call after {_MOST_SECONDS} s", detail="", frames=[])
        self._job.finish()

    def count(self, of_kernels: bool) -> int:
        """How many kernels, or else different calls, have been seen."""
        return len(self._sent) if of_kernels else sum(map(len, self._sent.values()))

    def lacks(self, kernels: list[str]) -> bool:
        return not self._called.issuperset(kernels)

    def note_skip(self, reason: str) -> None:
        self._forgiver.skip_reason = self._forgiver.skip_reason or reason

    def wants(self, function: Any) -> bool:
        return callers.owns(function.__code__.co_filename) and len(self._sent.get(_name_of(function), ())) < _MOST_CALLS

    def seeks_configurations(self, function: Any) -> bool:
        return self._is_for(function) and not self._job.request.points

    def seeks_grids(self, function: Any) -> bool:
        return self._is_for(function) and bool(self._job.request.points)

    def _is_for(self, function: Any) -> bool:
        file, kernel = _name_of(function)
        return self._job.request.configured == f"{os.path.basename(file)}::{kernel}"

    def called(
        self, function: Any, *variants: Json, options: Json | None = None, is_launch: bool = True, **fields: Any
    ) -> Launched | None:
        """`variants` are the arguments, once for each configuration of an autotuner. Unless the call `is_launch`,
        what it returns is to be told of the launches that follow."""
        self._forgiver.note_stand_in()
        if self.seeks_configurations(function) and not fields.get("provisional"):
            parameters = {*inspect.signature(function).parameters, *self._enclosing.get(function, {})}
            if found := self.tuned or configurations.held_by_callers(parameters):
                configurations.send(self._job, function, self._spell, found)
        if not self.wants(function):
            return None
        calls = self._calls(function, variants, options, fields)
        file, kernel = _name_of(function)
        sent = self._sent.setdefault((file, kernel), {})
        if repr(calls) not in sent:
            sent[repr(calls)] = self._events(function, calls, self.test)
            for event in sent[repr(calls)]:
                self._job.send("call", **event)
            self._called.update(() if fields.get("provisional") else [f"{file}::{kernel}"])
            self._finish_search(0 if is_launch else _PATIENCE_SECONDS)
            self._count_down(kernel if file == self._job.request.path else "")
        return functools.partial(self._launched, sent[repr(calls)])

    def _launched(self, events: list[Json], sizes: dict[str, int]) -> None:
        """Of the launches of one call, the largest is kept."""
        for event in events:
            before = event.get("sizes")
            if sizes and (before is None or _bulk(sizes.values()) > _bulk(map(int, before.values()))):
                event.update(sizes={name: str(size) for name, size in sizes.items()}, test=self.test)
                self._job.send("call", **event)
        self._finish_search(0)

    def _finish_search(self, seconds: float) -> None:
        """A script is run only until it has called all that is sought in it."""
        if "" in self._job.request.sought and not self.lacks(self._job.request.sought[""]):
            if not seconds:
                self._job.finish()
            threading.Timer(seconds, self._job.finish).start()

    def finish(self, scope: dict[str, Any]) -> None:
        """A kernel that the script never calls sees what the script has left."""
        for kernel in sorted(self._wanted or ()):
            function = state.function_in(scope.get(kernel.partition(".")[0]))
            if function is not None:
                found = state.capture(function, self._spell)
                self._job.send("uncalled", file=self._job.request.path, kernel=kernel, state=found)

    def _count_down(self, kernel: str) -> None:
        if self._wanted is None:
            return
        self._wanted.discard(kernel)
        if self._countdown:
            self._countdown.cancel()
        if not self._wanted:
            self._countdown = threading.Timer(_PATIENCE_SECONDS, self._job.finish)
            self._countdown.start()


def _bulk(sizes: Iterable[int]) -> float:
    """A huge size is there to probe for overflows."""
    return sum(math.log2(size) if 0 < size < 1 << 24 else -1 for size in sizes)


def _name_of(function: Any) -> tuple[str, str]:
    return os.path.abspath(function.__code__.co_filename), function.__qualname__.replace(".<locals>", "")

"""A dry run of a TileLang script: notes the arguments of each kernel as it is called."""

from __future__ import annotations

import contextlib
import inspect
import json
import os
from collections.abc import Iterator
from typing import Any

import tilelang.language

from .. import dry_run
from ..job import Job
from ..protocol import Json
from . import internals, no_gpu

#: Of one kernel. A benchmark may sweep over thousands of sizes.
_MOST_CALLS = 16


def run(job: Job) -> None:
    target = internals.make_target(job.request["target"])
    recorder = _Recorder(job)
    no_gpu.stand_in_for_gpu(job.request["gpu"], target, recorder.compiled)
    no_gpu.watch_kernels(recorder.defined, recorder.called)
    with target:
        dry_run.DryRun(job).run()


def _spell(value: Any, scope: dict[str, Any]) -> str | None:
    if not isinstance(value, tilelang.language.dtype):
        return None
    alias = next((name for name, module in scope.items() if module is tilelang.language), "tilelang.language")
    return f"{alias}.{value}" if hasattr(tilelang.language, value) else f'{alias}.dtype("{value}")'


class _Recorder:
    def __init__(self, job: Job) -> None:
        self._modules = job.modules
        self._job = job
        self._enclosing: dict[Any, dict[str, Any]] = {}
        self._sent: dict[tuple[str, str], set[str]] = {}

    def defined(self, function: Any) -> None:
        self._enclosing[function] = dry_run.enclosing_arguments(function)
        if self._enclosing[function] and not self._modules.is_tracing:
            self._send(function, {}, {}, provisional=True)

    @contextlib.contextmanager
    def called(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[None]:
        self._send(function, {**dict(zip(inspect.signature(function).parameters, args)), **kwargs}, {})
        was_tracing, self._modules.is_tracing = self._modules.is_tracing, True
        try:
            yield
        finally:
            self._modules.is_tracing = was_tracing
            self._modules.note_stand_in()

    def compiled(self, prim_func: Any, options: Json) -> None:
        self._modules.note_stand_in()
        function = getattr(prim_func, "orig_func", None)
        if function is not None and not self._modules.is_tracing:
            self._send(function, {}, options)

    def _send(self, function: Any, values: dict[str, Any], options: Json, provisional: bool = False) -> None:
        def written(items: dict[str, Any]) -> dict[str, str]:
            pairs = ((name, dry_run.source_of(item, function.__globals__, _spell)) for name, item in items.items())
            return {name: text for name, text in pairs if text is not None and not name.startswith("__")}

        file = os.path.abspath(function.__code__.co_filename)
        kernel = function.__qualname__.replace(".<locals>", "")
        chosen = {name: options[name] for name in ("pass_configs", "compile_flags") if options.get(name)}
        target = options.get("target")
        call = {
            "arguments": written({**self._enclosing.get(function, {}), **values}),
            "options": written(chosen),
            "provisional": provisional,
            "target": json.dumps(target, default=str) if isinstance(target, (str, dict)) else "",
        }
        sent = self._sent.setdefault((file, kernel), set())
        if self._modules.owns(file) and len(sent) < _MOST_CALLS and repr(call) not in sent:
            sent.add(repr(call))
            self._job.send("call", file=file, kernel=kernel, **call)

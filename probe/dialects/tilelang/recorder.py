"""A dry run of a TileLang script: notes the arguments of each kernel as it is called."""

from __future__ import annotations

import contextlib
import inspect
import json
from collections.abc import Iterator
from typing import Any

import tilelang.language

from ...base.protocol import Json
from ...user_code.calls import Launched
from ...user_code.dry_run import DryRun
from ...user_code.job import Job
from . import internals, no_gpu


def run(job: Job) -> None:
    target = internals.make_target(job.request.target)
    dry_run = DryRun(job, spell)
    recorder = _Recorder(dry_run)
    no_gpu.stand_in_for_gpu(job.request.gpu, target, recorder.compiled)
    no_gpu.rewrite_lazily(job.request.path)
    no_gpu.watch_kernels(recorder.defined, recorder.called)
    no_gpu.tune_nothing(lambda configurations: setattr(dry_run.calls, "tuned", configurations))
    with target:
        dry_run.run()


def silence(job: Job) -> None:
    target = internals.make_target(job.request.target)
    no_gpu.stand_in_for_gpu(job.request.gpu, target, lambda *_: None)
    target.__enter__()


def spell(value: Any, scope: dict[str, Any]) -> str | None:
    if not isinstance(value, tilelang.language.dtype):
        return None
    alias = next((name for name, module in scope.items() if module is tilelang.language), "tilelang.language")
    return f"{alias}.{value}" if hasattr(tilelang.language, value) else f'{alias}.dtype("{value}")'


def settings_in(options: Json) -> Json:
    """Those of a compile's options that a call keeps."""
    target = options.get("target")
    return {
        "options": {name: options[name] for name in ("pass_configs", "compile_flags") if options.get(name)},
        "target": json.dumps(target, default=str) if isinstance(target, (str, dict)) else "",
    }


class _Recorder:
    def __init__(self, dry_run: DryRun) -> None:
        self._calls = dry_run.calls
        self._forgiver = dry_run.forgiver
        self._launched: Launched | None = None

    def defined(self, function: Any) -> None:
        if self._calls.defined(function) and not self._forgiver.is_tracing:
            self._calls.called(function, {}, provisional=True)

    @contextlib.contextmanager
    def called(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[None]:
        values = {**dict(zip(inspect.signature(function).parameters, args)), **kwargs}
        outer, self._launched = self._launched, self._calls.called(function, values, is_launch=False)
        was_tracing, self._forgiver.is_tracing = self._forgiver.is_tracing, True
        try:
            yield
        finally:
            self._forgiver.is_tracing, self._launched = was_tracing, outer

    def compiled(self, prim_func: Any, options: Json) -> Launched | None:
        self._forgiver.note_stand_in()
        function = getattr(prim_func, "orig_func", None)
        if function is not None and not self._forgiver.is_tracing:
            return self._calls.called(function, {}, **settings_in(options), is_launch=False)
        return self._launched

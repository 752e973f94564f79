"""A dry run of a Triton script: notes the arguments of each launch."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import operator
import os
from typing import Any

import triton
import triton.language as tl

from .. import dry_run, gpu_properties, stand_ins
from ..job import Job
from . import binding, internals
from .tensors import dtype_name

_MOST_CONFIGURATIONS = 16
#: Of one kernel. A benchmark may sweep over thousands of sizes.
_MOST_LAUNCHES = 16


def run(job: Job) -> None:
    gpu = job.request["gpu"] or {}
    internals.stand_in_for_gpu(internals.make_target(job.request["target"]), gpu)
    if gpu and importlib.util.find_spec("torch") is not None:
        gpu_properties.pretend_gpu(importlib.import_module("torch"), gpu)
    recorder = _Recorder(job)
    internals.watch_launches(recorder.defined, recorder.launched)
    dry_run.DryRun(job).run()


def _spell(value: Any, scope: dict[str, Any]) -> str | None:
    if isinstance(value, tl.constexpr):
        return dry_run.source_of(value.value, scope, _spell)
    if isinstance(value, tl.dtype):
        alias = next((name for name, module in scope.items() if module is tl), "triton.language")
        name = next((name for name, known in vars(tl).items() if isinstance(known, tl.dtype) and known == value), None)
        return name and f"{alias}.{name}"
    if isinstance(value, (triton.TensorWrapper, triton.MockTensor)):
        return f'MockTensor({tuple(value.shape)}, dtype="{dtype_name(value.dtype)}")'
    if value is triton.tools.tensor_descriptor.TensorDescriptor:
        return "TensorDescriptor"
    return None


class _Recorder:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._enclosing: dict[Any, dict[str, Any]] = {}
        self._launches: dict[tuple[str, str], set[str]] = {}

    def defined(self, function: Any) -> None:
        self._enclosing[function] = dry_run.enclosing_arguments(function)

    def launched(self, kernel: internals.Kernel, args: tuple[Any, ...], kwargs: dict[str, Any], grid: Any) -> Any:
        self._job.modules.note_stand_in()
        file = os.path.abspath(kernel.function.__code__.co_filename)
        name = kernel.function.__qualname__.replace(".<locals>", "")
        seen = self._launches.setdefault((file, name), set())
        if self._job.modules.owns(file) and len(seen) < _MOST_LAUNCHES:
            given = {**_by_name(kernel, args), **kwargs}
            configurations = kernel.configurations(given)[:_MOST_CONFIGURATIONS] or [None]
            calls = [self._arguments(kernel, given, configuration, grid) for configuration in configurations]
            if repr(calls) not in seen:
                seen.add(repr(calls))
                for call in calls:
                    fixed = {"options": {}, "provisional": False, "target": ""}
                    self._job.send("call", file=file, kernel=name, arguments=call, **fixed)
        return stand_ins.Inert()

    def _arguments(self, kernel: internals.Kernel, given: dict[str, Any], chosen: Any, grid: Any) -> dict[str, str]:
        values = dict(given)
        if chosen is not None:
            values.update(chosen.all_kwargs())
            binding.shape_descriptors(chosen, values)
        if grid is not None and "grid" not in kernel.parameters:
            # A grid may be computed from data that a dry run does not have. The other arguments are still of use.
            with contextlib.suppress(Exception):
                extents = grid(binding.with_heuristics(kernel, values)) if callable(grid) else grid
                values["grid"] = tuple(map(operator.index, extents))
        values = {**self._enclosing.get(kernel.function, {}), **values}
        pairs = ((name, dry_run.source_of(item, kernel.function.__globals__, _spell)) for name, item in values.items())
        return {name: text for name, text in pairs if text is not None and not name.startswith("__")}


def _by_name(kernel: internals.Kernel, args: tuple[Any, ...]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for index, (name, parameter) in enumerate(list(kernel.parameters.items())[: len(args)]):
        if parameter.kind is parameter.VAR_POSITIONAL:
            return {**named, name: args[index:]}
        named[name] = args[index]
    return named

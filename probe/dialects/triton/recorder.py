"""A dry run of a Triton script: notes the arguments of each launch."""

from __future__ import annotations

import ast
import contextlib
import copy
import importlib
import importlib.util
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import triton
import triton.language as tl

from ...no_gpu import gpu_properties, stand_ins
from ...sweep.grids import Grid, send_grids
from ...user_code import configurations
from ...user_code.dry_run import DryRun
from ...user_code.job import Job
from ...user_code.spelling import source_of
from . import internals
from .tensors import dtype_name


def run(job: Job) -> None:
    gpu = job.request.gpu or {}
    internals.stand_in_for_gpu(internals.make_target(job.request.target), gpu)
    if gpu and importlib.util.find_spec("torch") is not None:
        gpu_properties.pretend_gpu(importlib.import_module("torch"), gpu)
    dry_run = DryRun(job, spell)
    recorder = _Recorder(job, dry_run)
    internals.watch_launches(dry_run.calls.defined, recorder.launch, recorder.bound)
    dry_run.run()


class _Constant(NamedTuple):
    """A `constexpr` that a launch gives a parameter which is not declared as one."""

    value: Any


def spell(value: Any, scope: dict[str, Any]) -> str | None:
    if isinstance(value, _Constant):
        text = source_of(value.value, scope, spell)
        return text and f"triton.language.constexpr({text})"
    if isinstance(value, tl.constexpr):
        return source_of(value.value, scope, spell)
    if isinstance(value, tl.dtype):
        alias = next((name for name, module in scope.items() if module is tl), "triton.language")
        name = next((name for name, known in vars(tl).items() if isinstance(known, tl.dtype) and known == value), None)
        return name and f"{alias}.{name}"
    if isinstance(value, (triton.TensorWrapper, triton.MockTensor)):
        return f'MockTensor({tuple(value.shape)}, dtype="{dtype_name(value.dtype)}")'
    if value is internals.TensorDescriptor and value is not None:
        return "TensorDescriptor"
    return None


class _Recorder:
    def __init__(self, job: Job, dry_run: DryRun) -> None:
        self._job, self._dry_run = job, dry_run
        self._kernel: Any = None
        self._variants: list[dict[str, Any]] = []

    def launch(self, kernel: internals.Kernel, go: Callable[[], Any]) -> Any:
        self._dry_run.forgiver.note_stand_in()
        if self._dry_run.calls.wants(kernel.function):
            self._kernel, self._variants = kernel, []
            go()
            self._dry_run.calls.called(kernel.function, *self._variants)
        return stand_ins.Inert()

    def bound(self, args: tuple[Any, ...], kwargs: dict[str, Any], grid: Any) -> None:
        calls, kernel, given = self._dry_run.calls, self._kernel, {**self._kernel.by_name(args), **kwargs}
        if calls.seeks_grids(kernel.function):
            send_grids(self._job, kernel.function, {"tl": tl}, given, grid_of(kernel, grid), kernel.computed)
        if calls.seeks_configurations(kernel.function):
            send_configurations(self._job, kernel, given)
        self._variants.append(arguments_of(self._kernel, args, kwargs, grid))


def grid_of(kernel: internals.Kernel, given: Any) -> Grid:
    def parts_of(call: ast.Call) -> tuple[ast.expr, Sequence[ast.expr]] | None:
        return (call.func.slice, call.args) if isinstance(call.func, ast.Subscript) else None

    return Grid(given, list(kernel.parameters), parts_of, kernel.tuned)


def send_configurations(job: Job, kernel: internals.Kernel, values: dict[str, Any]) -> None:
    """Ends the request, if the kernel has any."""
    listed = kernel.configurations(values)
    if found := [{**each.all_kwargs(), "maxnreg": each.maxnreg, "pre_hook": each.pre_hook} for each in listed]:
        configurations.send(job, kernel.function, spell, configurations.without_unset(found), ["pre_hook"])


def arguments_of(kernel: internals.Kernel, args: tuple[Any, ...], kwargs: dict[str, Any], grid: Any) -> dict[str, Any]:
    values = {**kernel.by_name(args), **kwargs}
    if grid is not None and "grid" not in kernel.parameters:
        defaults = {name: p.default for name, p in kernel.parameters.items() if p.default is not p.empty}
        # A grid may be computed from data that a dry run does not have. The other arguments are still of use.
        with contextlib.suppress(Exception):
            values["grid"] = tuple(map(operator.index, grid({**defaults, **values}) if callable(grid) else grid))
    # Heuristics are left to follow whichever values the other parameters finally get. A descriptor is copied,
    # since the next configuration's hook changes it.
    kept = {name: value for name, value in values.items() if name not in kernel.computed}
    for name, parameter in kernel.parameters.items():
        if isinstance(kept.get(name), tl.constexpr) and "constexpr" not in str(parameter.annotation):
            kept[name] = _Constant(kept[name].value)
    return {name: copy.copy(value) if hasattr(value, "block_shape") else value for name, value in kept.items()}

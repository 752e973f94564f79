"""A dry run of a cuTile script: notes the arguments of each launch."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Iterable, Sequence
from typing import Any

import cuda.tile as ct

from ...no_gpu import dlpack
from ...sweep.grids import Grid, send_grids
from ...user_code import configurations, matching
from ...user_code.dry_run import DryRun
from ...user_code.job import Job
from .. import surroundings
from . import internals

_END = re.compile(r"^[ \t]*#\s*cutile-typeviz:\s*end\b", re.MULTILINE)


def run(job: Job) -> None:
    dry_run = DryRun(job, spell)
    calls = dry_run.calls

    def launch(stream: Any, grid: Any, kernel: Any, kernel_args: Any, /, **_: Any) -> None:
        function = internals.function_of(kernel)
        given = inspect.signature(function).bind(*kernel_args).arguments
        if calls.seeks_grids(function):
            send_grids(job, function, {"ct": ct}, given, Grid(grid, list(given), parts_of))
        calls.called(function, {"grid": tuple(grid), **given})

    def search(kernel: Any, launches: Iterable[tuple[Any, Any]]) -> None:
        function = internals.function_of(kernel)
        if calls.seeks_configurations(function):
            bind = inspect.signature(function).bind
            found = [{**bind(*given).arguments, "grid": tuple(grid)} for grid, given in launches]
            if matching.differences(function, {}, job.request.call, found[0]):
                return
            numbers = (name for name, value in found[0].items() if isinstance(value, (int, float)))
            kept = ["grid", *(name for name in numbers if any(each[name] != found[0][name] for each in found))]
            configurations.send(job, function, spell, [{name: each[name] for name in kept} for each in found], ["grid"])

    internals.isolate()
    internals.watch_launches(calls.defined, launch, search)
    surroundings.pretend_gpu(job)
    _stop_at_marker(job)
    dry_run.run()


def parts_of(call: ast.Call) -> tuple[ast.expr, Sequence[ast.expr]] | None:
    is_launch = ast.unparse(call.func).endswith("launch") and len(call.args) == 4
    return (call.args[1], getattr(call.args[3], "elts", [])) if is_launch else None


def _stop_at_marker(job: Job) -> None:
    read = job.modules.read

    def read_to_marker(path: str) -> str:
        text = read(path)
        return _END.split(text)[0] if path == job.request.path else text

    job.modules.read = read_to_marker  # type: ignore[method-assign]


def spell(value: Any, scope: dict[str, Any]) -> str | None:
    if isinstance(value, ct.DType):
        return f"ct.{value}"
    tensor = dlpack.mock_of(value)
    return tensor.source() if tensor else None

"""Takes one launcher through the stages: tensors, layouts with the MLIR, then its launches, PTX and SASS."""

from __future__ import annotations

import functools
import inspect
import tempfile
from pathlib import Path
from typing import Any

import cutlass
from cutlass import cute

from ...base import failure
from ...base.failure import ProbeError
from ...base.protocol import Json
from ...toolchain import elf, mlir
from ...user_code import script
from ...user_code.job import Job
from ...user_code.stages import Chain, Stages
from .. import surroundings
from . import internals, messages, recorder, tensors
from .watcher import Watcher


def run(job: Job) -> None:
    _Compile(job).run()


class _Compile:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._stages = Stages(job)
        self._sites = self._stages.sites
        self._watcher = Watcher(self._sites, self._note)
        self._buffers: dict[tuple[str, int], Json] = {}
        self._layouts: list[Json] = []
        self._is_traced = False
        self._unreadable = ""

    def run(self) -> None:
        arch = surroundings.cuda_arch(self._job.request.target, "CuTe DSL")
        internals.isolate(arch)
        function, bound = self._specialise()
        here = self._watcher.here
        try:
            with internals.watching_launches(here) as launches, self._watcher.watching(function.__name__):
                compiled = internals.compile_launcher(function, bound, arch, here, self._traced)
        except Exception as error:
            if not self._is_traced:
                buffers = list(self._buffers.values())
                self._job.send("stage", stage="shapes", buffers=buffers, listings=[], sites=self._sites.chains())
            raise messages.explain(error, self._watcher.chain) from error

        @functools.cache
        def sass() -> str:
            path = Path(tempfile.mkdtemp(), "kernel.cubin")
            path.write_bytes(compiled.cubin)
            return surroundings.disassemble(self._job, str(path), "-gi") if compiled.cubin else ""

        found = [self._launch(launch, compiled) for launch in launches]
        for launch in found if not compiled.ptxas_log else ():  # 4.7 does not pass it on
            launch["resources"] = elf.Cubin(compiled.cubin).resources(
                launch["symbol"], compiled.ptx.split("\n"), sass()
            )
        self._stages.send("source", launches=found, listings=[])
        self._stages.send("ptx", text=compiled.ptx)
        self._stages.send("resources", log=compiled.ptxas_log)
        self._stages.send("sass", text=sass())

    def _specialise(self) -> tuple[Any, inspect.BoundArguments]:
        names = self._job.request.kernel
        aliases = {"MockTensor": tensors.mock_tensor, "cutlass": cutlass, "cute": cute}
        scope, values = surroundings.load(self._job, aliases, recorder.spell_numeric)
        launcher = script.reach(scope, names, values)
        function = internals.function_of(launcher)
        parameters = inspect.signature(function).parameters
        if inspect.ismethod(launcher):
            values[next(iter(parameters))] = launcher.__self__
        elif "self" in parameters and "self" not in values and len(names) > 1:
            try:
                values["self"] = script.reach(scope, names[:-1], values)()
            except Exception as error:
                message = f"{names[-2]}() fails with {failure.summary(error)}; give the object as self={names[-2]}(...)"
                raise ProbeError("argument", message) from error
        for name, parameter in parameters.items():
            is_stream = "stream" in f"{name} {parameter.annotation}".lower()
            if is_stream and name not in values and parameter.default in (parameter.empty, None):
                values[name] = cute.runtime.make_fake_stream()
        return function, surroundings.bind(function, values)

    def _note(self, name: str, chain: Chain, value: Any) -> None:
        try:
            described = internals.describe_value(value)
        except Exception as error:  # it must not surface in the user's code
            self._unreadable = self._unreadable or f"The type of {name} could not be read: {failure.summary(error)}"
            return
        if described is None or name == "_" or (not chain and described["scope"] != "global"):
            return
        site = self._sites.number(chain)
        if (name, site) not in self._buffers:
            place = {"name": name, "site": site}
            if "cute" in described:
                self._layouts.append({**place, "cute": described.pop("cute")})
            self._buffers[name, site] = {**place, "parameter": not chain, **described}

    def _traced(self, module: str) -> None:
        self._is_traced = True
        if self._unreadable:
            self._job.send("degraded", message=self._unreadable)
        self._stages.send("shapes", buffers=list(self._buffers.values()), listings=[])
        listing = mlir.listing("mlir", module, lambda chain: self._sites.number(self._watcher.chain(chain)))
        self._stages.send("layouts", buffers=self._layouts, listings=[listing])

    def _launch(self, launch: internals.Launch, compiled: internals.Compiled) -> Json:
        found: Json = {"symbol": launch.symbol, "kernel": launch.kernel, "site": self._sites.number(launch.chain)}
        found["grid"] = ["?" if size is None else size for size in launch.grid]
        if None not in launch.block:
            found["block"] = launch.block
        if launch.symbol in compiled.dynamic_shared:
            found["dynamic_shared"] = compiled.dynamic_shared[launch.symbol]
        else:
            self._job.send("degraded", message=f"The shared memory of {launch.kernel} is not known before it runs")
        return found

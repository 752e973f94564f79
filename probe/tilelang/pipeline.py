"""Takes one kernel through the stages: shapes, layouts, source, PTX, SASS."""

from __future__ import annotations

import contextlib
import os
import re
import traceback
from collections.abc import Iterator
from typing import Any

import tilelang.language

from .. import arguments, cuda_tools, fake_tensors, script
from ..failure import ProbeError, summary
from ..job import Job
from ..protocol import Json
from . import control, facts, formulas, internals, ir, listings, no_gpu, sites
from .repair import Repair


def run(job: Job) -> None:
    _Compile(job).run()


class _Compile:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._request = job.request
        self._sites = sites.Sites()
        self._lowered: list[Any] = []
        self._target = internals.make_target(job.request["target"])

    def run(self) -> None:
        traced = self._trace()
        self._repair = Repair(traced.function)
        source = self._lower(traced)
        if source["kind"] == "cuda":
            self._assemble(traced, source)

    def _send(self, stage: str, **fields: Any) -> None:
        self._job.send("stage", stage=stage, **fields)
        if stage == self._request["last_stage"]:
            self._job.finish()

    @contextlib.contextmanager
    def _optional(self, what: str) -> Iterator[None]:
        """For facts that rest on the IR's private shape: losing them must not lose the listings."""
        try:
            yield
        except Exception as error:
            version = tilelang.__version__
            self._job.send("degraded", message=f"Cannot read {what} from TileLang {version}: {summary(error)}")

    def _trace(self) -> internals.Traced:
        request = self._request
        os.chdir(request["folder"])
        no_gpu.stand_in_for_gpu(request["gpu"], self._target, lambda *_: None)
        fake_tensors.FakeGpu(_refuse_made_up_data).install()
        aliases = {"T": tilelang.language}
        with self._sites.recording(), self._target:
            scope = script.load(self._job.modules, request["path"], request["text"], request["kernel"])
            values = arguments.evaluate(request["arguments"], scope, aliases)
            traced = internals.trace(script.reach(scope, request["kernel"], values), values, self._target)
            options = arguments.evaluate(request["options"], scope, aliases)
        traced.configure(options.get("pass_configs"), options.get("compile_flags"))

        function = traced.function
        found: Json = {"sites": self._sites.chains, "buffers": facts.buffers(function)}
        with self._optional("the launch"):
            found["loops"] = facts.loops(function)
            found["launches"] = [
                {"site": sites.of(launch), **facts.geometry(launch), "accesses": control.global_accesses(launch)}
                for launch in ir.launches(function.body)
            ]
        with self._optional("the TIR"):
            found["listings"] = [listings.tir("tir", [function], found["buffers"])]
        self._send("shapes", **found)
        return traced

    def _after_pass(self, name: str, module: Any) -> None:
        if name == internals.LAYOUT_PASS:
            found: Json = {}
            with self._optional("layouts"):
                (function,) = ir.functions(module)
                self._repair.match_operations(function.body)
                found = facts.layouts(function)
                found["launches"] = [
                    {**facts.geometry(launch), "work": control.work(launch)} for launch in ir.launches(function.body)
                ]
            self._send("layouts", **found)
        elif internals.is_last_pass(name, module):
            self._lowered = ir.functions(module)
            with self._optional("source lines"):
                for function in self._lowered:
                    self._repair.fill(function.body)

    def _lower(self, traced: internals.Traced) -> Json:
        try:
            artifact = internals.lower(traced, self._target, self._after_pass)
        except Exception as error:
            raise self._lowering_error(error) from error

        source = listings.source(self._request["source_kind"], str(artifact.kernel_source))
        found: Json = {"listings": [source]}
        # Launches are numbered main_kernel, main_kernel_1, ... in the order they were traced in.
        functions = sorted(self._lowered, key=lambda function: (len(_symbol(function)), _symbol(function)))
        with self._optional("the lowered kernel"):
            found["launches"] = [
                {
                    "site": self._repair.launch_of(function.body),
                    "symbol": _symbol(function),
                    "dynamic_shared": formulas.size(function.attrs.get("dyn_shared_memory_buf", 0)),
                    **facts.geometry(function.body),
                }
                for function in functions
            ]
            found["instructions"] = [item for function in functions for item in facts.instructions(function)]
            found["listings"].append(listings.tir("lowered", functions, []))
        if self._target.kind.name in ("cuda", "hip"):
            with self._optional("the host code"):
                host = internals.host_source(artifact, traced, self._target)
                found["listings"].append(listings.source("host", host))
        self._send("source", **found)
        return source

    def _lowering_error(self, error: Exception) -> ProbeError:
        message, chain = self._sites.translate(str(error).strip() or summary(error))
        failure = ProbeError("compiler", message, self._sites.translate(traceback.format_exc())[0])
        failure.frames = list(chain)
        return failure

    def _assemble(self, traced: internals.Traced, source: Json) -> None:
        arch = str(self._target.attrs["arch"])
        build = cuda_tools.Build(internals.toolkit(), source["text"] + "\n", arch, internals.nvcc_options(traced))
        try:
            ptx = build.ptx()
        except ProbeError as error:
            place = re.search(rf"{re.escape(cuda_tools.SOURCE_NAME)}\((\d+)\)", error.detail)
            if place and int(place.group(1)) <= len(source["sites"]):
                error.frames = list(self._sites.chains[source["sites"][int(place.group(1)) - 1]])
            raise
        self._job.manifest.add(build.inputs())
        self._send("ptx", text=ptx)
        self._send("resources", log=build.assemble())
        sass = build.sass()
        self._job.manifest.add(build.inputs())
        self._send("sass", text=sass)


def _refuse_made_up_data() -> None:
    raise RuntimeError("This needs the data of a large tensor, and Tilescope compiles without a GPU")


def _symbol(function: Any) -> str:
    return str(function.attrs["global_symbol"])

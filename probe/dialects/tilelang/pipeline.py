"""Takes one kernel through the stages: shapes, layouts, source, PTX, SASS."""

from __future__ import annotations

import ast
import contextlib
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

import tilelang.language

from ...base.failure import ProbeError, describe, summary
from ...base.protocol import Json
from ...no_gpu import pytorch
from ...toolchain import cuda_tools
from ...user_code import arguments, script
from ...user_code.job import Job
from . import bisection, internals, listings, messages, no_gpu, recorder, sites, warnings
from .stages import Stages


def run(job: Job) -> None:
    _Compile(job).run()


class _Compile:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._request = job.request
        self._sites = sites.Sites()
        self._passes = 0
        self._warnings: list[Json] = []
        self._spellings: dict[str, Any] = {}
        self._postponed: list[tuple[int, Callable[[], Any]]] = []
        self._target = internals.make_target(job.request.target)

    def run(self) -> None:
        traced = self._trace()
        if self._request.crash:
            self._fail(ProbeError("crash", **self._request.crash), bisection.Search(traced, self._target, None, None))
        source = self._lower(traced)
        if source["kind"] == "cuda":
            self._assemble(traced, source)

    def _send(self, stage: str, **fields: Any) -> None:
        self._job.send("stage", stage=stage, **fields)
        is_last = stage == self._request.last_stage
        # The user is waiting for the layouts, and what is only checked comes after them.
        if is_last or stage != "shapes":
            self._send_programs()
            self._rewrite_postponed()
        if is_last:
            self._job.finish()

    def _rewrite_postponed(self) -> None:
        """TileLang rewrites a function that only returns a kernel too. It never runs the result, but may fail."""
        while self._postponed:
            line, rewrite = self._postponed.pop(0)
            try:
                rewrite()
            except Exception as error:
                self._job.send("failed", **{**self._job.describe(error), "frames": [(self._request.path, line)]})
                self._job.finish()

    def _send_programs(self) -> None:
        found = self._stages.programs()
        if self._spellings:
            found["targets"] = {code: internals.rejection(value) for code, value in self._spellings.items()}
            self._spellings = {}
        if self._warnings:
            found["warnings"], self._warnings = self._warnings, []
        if found:
            self._job.send("facts", **found)

    def _trace(self) -> internals.Traced:
        request = self._request
        no_gpu.stand_in_for_gpu(request.gpu, self._target, lambda *_: None)
        no_gpu.rewrite_lazily(request.path, self._postponed if request.expects_edits else None)
        pytorch.stand_in_when_imported(None)
        aliases = {"T": tilelang.language}
        with self._sites.recording(), self._target:
            scope = script.load(self._job, aliases, recorder.spell)
            values = arguments.evaluate(request.arguments, scope, aliases)
            traced = internals.trace(script.reach(scope, request.kernel, values), values, self._target)
            options = arguments.evaluate(request.options, scope, aliases)
        internals.enable_source_tools()
        traced.configure(options.get("pass_configs"), options.get("compile_flags"))

        for code in request.target_spellings:
            with contextlib.suppress(ValueError, SyntaxError):
                self._spellings[code] = ast.literal_eval(code)

        self._stages = Stages(traced.function, lambda message: self._job.send("degraded", message=message))
        self._send("shapes", **self._stages.shapes(self._sites.chains))
        return traced

    def _after_pass(self, name: str, module: Any) -> None:
        self._passes += 1
        layouts = self._stages.after_pass(name, module)
        if layouts is not None:
            self._send("layouts", **layouts)

    def _lower(self, traced: internals.Traced) -> Json:
        try:
            with warnings.caught() as said:
                artifact = internals.lower(traced, self._target, self._after_pass, self._stages.before_pass)
        except Exception as error:
            search = bisection.Search(traced, self._target, bisection.signature(error), self._passes)
            self._fail(self._lowering_error(error), search)

        source = listings.source(self._request.source_kind, str(artifact.kernel_source))
        found = self._stages.source(source)
        if not internals.LINKS_SOURCE:
            message = "cannot link the generated source, PTX and SASS to Python lines. That needs 0.1.14 or later"
            self._job.send("degraded", message=f"TileLang {internals.describe()['version']} {message}")
        if self._target.kind.name in ("cuda", "hip"):
            with self._stages.optional("the host code"):
                host = str(internals.host_module(artifact, traced, self._target).inspect_source())
                found["listings"].append(listings.source("host", host))
        with self._stages.optional("its warnings"):
            self._warnings = [warnings.describe(self._sites.translate(each)[0], traced.function) for each in said]
        self._send("source", **found)
        return source

    def _lowering_error(self, error: Exception) -> ProbeError:
        message, chain = self._sites.translate(str(error).strip() or summary(error))
        failure = ProbeError("compiler", message, self._sites.translate(traceback.format_exc())[0])
        failure.frames = list(chain)
        return failure

    def _fail(self, error: ProbeError, search: bisection.Search) -> NoReturn:
        """The message goes out at once, and its statement when the search has found it."""
        self._send_programs()
        self._job.send("failed", **describe(error))
        site = sites.NOWHERE
        with self._stages.optional("the failing statement"):
            site = search.run()
        self._job.send("located", site=site, layouts=messages.layouts(str(error)))
        self._job.finish()

    def _assemble(self, traced: internals.Traced, source: Json) -> None:
        attributes = self._target.attrs
        target = {"arch": str(attributes["arch"]), "code": [str(code) for code in attributes.get("code", [])]}
        build = cuda_tools.Build(
            internals.toolkit(), source["text"] + "\n", target, internals.nvcc_options(traced), self._job.shared
        )
        try:
            ptx = build.ptx()
        except ProbeError as error:
            line = cuda_tools.source_line(error.detail)
            if 0 < line <= len(source["sites"]):
                error.frames = list(self._sites.chains[source["sites"][line - 1]])
            raise
        self._job.manifest.add(build.inputs())
        self._send("ptx", text=ptx)
        self._send("resources", log=build.assemble())
        sass = build.sass()
        self._job.manifest.add(build.inputs())
        self._send("sass", text=sass)

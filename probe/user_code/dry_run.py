"""Runs a script or a test with no GPU. The dialect notes the kernels that it calls."""

from __future__ import annotations

import ast
import importlib
import importlib.util
import os
import sys
from typing import Any

from ..base import failure
from ..no_gpu.stand_ins import returning, run_once
from . import forgiveness, script, state
from .calls import ARGUMENTS, Calls
from .job import Job
from .spelling import Spell


class DryRun:
    def __init__(self, job: Job, spell: Spell) -> None:
        self._job = job
        self.forgiver = forgiveness.Forgiver(job)
        self.calls = Calls(job, self.forgiver, spell)
        job.modules.instrument = self._instrument
        job.before_finish = self.forgiver.report

    def _instrument(self, tree: ast.Module, path: str, scope: dict[str, Any]) -> None:
        scope[forgiveness.HOOK] = self.forgiver
        factories = [
            node
            for node in ast.walk(tree)
            if isinstance(node, ast.FunctionDef)
            and any(isinstance(inner, ast.FunctionDef) for inner in ast.walk(node) if inner is not node)
        ]
        self.forgiver.instrument(tree, path)
        for node in factories:
            note = forgiveness.placed(f"{ARGUMENTS} = dict(locals())", node.body[0])
            node.body.insert(1 if forgiveness.is_prologue(node.body[0]) else 0, note)

    def run(self) -> None:
        request = self._job.request
        os.chdir(request.folder)
        if importlib.util.find_spec("torch") is not None:
            fake_tensors = importlib.import_module("..no_gpu.fake_tensors", __package__)
            fake_tensors.FakeGpu(self.forgiver.note_stand_in).install()
        self._silence_triton()
        state.note_environment()
        module = script.new_module(request.path, "__main__")
        sys.argv += request.argv
        try:
            if request.test is None:
                tree = ast.parse(self._job.modules.read(request.path), request.path)
                self._job.modules.execute(module, request.path, tree)
            else:
                self._test(request.path, request.test)
        except SystemExit as stop:
            if stop.code:
                raise failure.ProbeError("python", f"The script exited with status {stop.code}") from stop
        self.calls.finish(vars(module))

    def _silence_triton(self) -> None:
        """Triton's launches and benchmarks need a driver. It is slow to import, so it is patched when it is."""

        def patch(event: str, _arguments: object) -> None:
            triton = sys.modules.get("triton") if event == "exec" else None
            if triton is not None and {"runtime", "testing"} <= vars(triton).keys():
                triton.runtime.KernelInterface.__getitem__ = returning(lambda *_, **__: self.forgiver.note_stand_in())
                triton.testing.do_bench = run_once

        sys.addaudithook(patch)

    def _test(self, path: str, name: str) -> None:
        if importlib.util.find_spec("pytest") is None:
            raise failure.ProbeError("missing-tool", f"pytest not found: {sys.executable} -m pip install pytest")
        outcome = _PytestPlugin()
        options = ["-q", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:faulthandler", "-o", "addopts="]
        importlib.import_module("pytest").main([f"{path}::{name}" if name else path, *options], plugins=[outcome])
        if outcome.problem or not outcome.has_tests:
            raise failure.ProbeError("python", outcome.problem or f"pytest found no such test in {path}")


class _PytestPlugin:
    def __init__(self) -> None:
        self.has_tests = False
        self.problem = ""

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        # Kernel tests are marked to be skipped where there is no GPU.
        self.has_tests = bool(items)
        for node in {node for item in items for node in item.listchain()}:
            node.own_markers = [marker for marker in node.own_markers if marker.name != "skipif"]

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        self.problem = self.problem or f"{node.name}: {failure.summary(call.excinfo.value)}"

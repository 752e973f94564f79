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
from . import forgiveness, script, state, tests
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
        # Tests are run from the root of their project, and a script from beside it.
        os.chdir(
            request.import_roots[0] if request.import_roots and request.test is not None else _folder_of(request.path)
        )
        if importlib.util.find_spec("torch") is not None:
            fake_tensors = importlib.import_module("..no_gpu.fake_tensors", __package__)
            fake_tensors.FakeGpu(self.forgiver.note_stand_in).install()
        self._silence_triton()
        state.note_environment()
        if request.test is not None:
            tests.run(request, self.calls)
            return
        module = script.new_module(request.path, "__main__", request.import_roots)
        sys.argv += request.argv
        try:
            tree = ast.parse(self._job.modules.read(request.path), request.path)
            self._job.modules.execute(module, request.path, tree)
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


def _folder_of(path: str) -> str:
    """It may be a pattern."""
    while not os.path.isdir(path):
        path = os.path.dirname(path)
    return path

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
from . import forgiveness, script, state, syntax, tests, twins
from .calls import ARGUMENTS, Calls
from .job import Job
from .spelling import Spell

#: Of the modules that are neither beside the script nor define a kernel that is sought. Each takes 0.3 ms.
_MOST_STATEMENTS = 2000


class DryRun:
    def __init__(self, job: Job, spell: Spell) -> None:
        self._job = job
        self.forgiver = forgiveness.Forgiver(job)
        self.calls = Calls(job, self.forgiver, spell)
        self._near = {kernel.rpartition("::")[0] for kernels in job.request.sought.values() for kernel in kernels}
        self._statements_left = _MOST_STATEMENTS
        job.modules.instrument = self._instrument
        job.before_finish = self.forgiver.report

    def _instrument(self, tree: ast.Module, path: str, scope: dict[str, Any]) -> None:
        scope[forgiveness.HOOK] = self.forgiver
        functions = [node for node in syntax.statements(tree) if isinstance(node, ast.FunctionDef)]
        factories = [
            node
            for node in functions
            if sum(isinstance(inner, ast.FunctionDef) for inner in syntax.statements(node)) > 1
        ]
        is_near = path in self._near or path.startswith(self._job.request.folder + os.sep) or _lacks_package(tree)
        self._statements_left -= 0 if is_near else sum(1 for _ in syntax.statements(tree))
        self.forgiver.instrument(tree, path, is_near or self._statements_left > 0)
        for node in factories:
            note = syntax.placed(f"{ARGUMENTS} = dict(locals())", node.body[0])
            node.body.insert(1 if syntax.is_prologue(node.body[0]) else 0, note)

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
        for usual, twin in request.twins.items():
            twins.switch_to(twin, usual, request.import_roots)
        if request.test is not None:
            tests.run(request, self.calls)
            return
        module = script.new_module(request.path, "__main__", request.import_roots)
        sys.argv += request.argv
        try:
            self._job.modules.execute(module, request.path, self._job.modules.read(request.path))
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


def _lacks_package(tree: ast.Module) -> bool:
    names = [alias.name for node in tree.body if isinstance(node, ast.Import) for alias in node.names]
    names += [str(node.module) for node in tree.body if isinstance(node, ast.ImportFrom) and not node.level]
    packages = {name.partition(".")[0] for name in names}
    return any(name not in sys.modules and importlib.util.find_spec(name) is None for name in packages)


def _folder_of(path: str) -> str:
    """It may be a pattern."""
    while not os.path.isdir(path):
        path = os.path.dirname(path)
    return path

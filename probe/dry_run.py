"""Runs a script or a test with no GPU. The dialect notes the kernels that it calls."""

from __future__ import annotations

import ast
import dataclasses
import enum
import importlib
import importlib.util
import inspect
import numbers
import os
import sys
import traceback
from typing import Any

from . import failure, imports, script
from .job import Job
from .stand_ins import returning, run_once

#: A local of each function that defines others: the arguments that it was called with.
ARGUMENTS = "__tilescope_arguments__"

_NOT_FORGIVEN = (ast.Try, ast.Raise, ast.Return, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal)


class DryRun:
    def __init__(self, job: Job) -> None:
        self._job = job
        job.modules.instrument = self._instrument

    def _instrument(self, tree: ast.Module) -> None:
        for node in [node for node in ast.walk(tree) if isinstance(node, (ast.Module, ast.FunctionDef))]:
            defines = any(isinstance(inner, ast.FunctionDef) for inner in ast.walk(node) if inner is not node)
            if isinstance(node, ast.FunctionDef) and defines:
                note = ast.parse(f"{ARGUMENTS} = dict(locals())").body[0]
                for part in ast.walk(note):
                    ast.copy_location(part, node.body[0])
                node.body.insert(1 if imports.is_prologue(node.body[0]) else 0, note)
            node.body = self._forgiving(node.body)

    def _forgiving(self, block: list[ast.stmt]) -> list[ast.stmt]:
        """A loop fails as a whole, so that it cannot become endless. The user's `try` and `raise` keep their sense."""
        result = []
        for statement in block:
            if isinstance(statement, (ast.If, ast.With)):
                statement.body = self._forgiving(statement.body)
            if isinstance(statement, ast.If):
                statement.orelse = self._forgiving(statement.orelse)
            for inner in statement.body if isinstance(statement, ast.Try) else []:
                if isinstance(inner, (ast.Import, ast.ImportFrom)):
                    self._job.modules.optional_names.update(alias.asname or alias.name for alias in inner.names)
            wrap = not isinstance(statement, _NOT_FORGIVEN) and not imports.is_prologue(statement)
            result.append(imports.guarded(statement, "Exception", "forgive()") if wrap else statement)
        return result

    def run(self) -> None:
        request = self._job.request
        os.chdir(request["folder"])
        if importlib.util.find_spec("torch") is not None:
            importlib.import_module(".fake_tensors", __package__).FakeGpu(self._job.modules.note_stand_in).install()
        self._silence_triton()
        try:
            module = script.new_module(request["path"], "__main__")
            sys.argv += request["argv"]
            if request["test"] is None:
                tree = ast.parse(self._job.modules.read(request["path"]), request["path"])
                self._job.modules.execute(module, request["path"], tree, is_forgiving=False)
            else:
                self._test(request["path"], request["test"])
        except SystemExit as stop:
            if stop.code:
                raise failure.ProbeError("python", f"The script exited with status {stop.code}") from stop
        finally:
            skipped = self._job.modules.skipped
            if skipped:
                places = traceback.extract_tb(skipped[0].__traceback__)
                place = places[0]
                first = f"{os.path.basename(place.filename)}:{place.lineno}: {failure.summary(skipped[0])}"
                self._job.send("skipped", count=len(skipped), first=first)

    def _silence_triton(self) -> None:
        """Triton's launches and benchmarks need a driver. It is slow to import, so it is patched when it is."""

        def patch(event: str, _arguments: object) -> None:
            triton = sys.modules.get("triton") if event == "exec" else None
            if triton is not None and {"runtime", "testing"} <= vars(triton).keys():
                triton.runtime.KernelInterface.__getitem__ = returning(
                    lambda *_, **__: self._job.modules.note_stand_in()
                )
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


def source_of(value: Any, scope: dict[str, Any], spell: Any) -> str | None:
    """Python that gives `value` again among the globals `scope`, or None. `spell` is asked first."""
    special: str | None = spell(value, scope)
    if special is not None:
        return special
    if isinstance(value, enum.Enum):
        owner = source_of(type(value), scope, spell)
        return owner and f"{owner}.{value.name}"
    if value is None or isinstance(value, (bool, str)):
        return repr(value)
    if isinstance(value, numbers.Real):
        text = repr(int(value) if isinstance(value, numbers.Integral) else float(value))
        return f'float("{text}")' if text.lstrip("-") in ("inf", "nan") else text
    if type(value).__module__ == "torch" and type(value).__name__ == "dtype":
        return str(value)
    if hasattr(value, "is_meta") and hasattr(value, "stride"):
        strides = "" if value.is_contiguous() else f", strides={tuple(value.stride())}"
        return f'MockTensor({tuple(value.shape)}, dtype="{str(value.dtype).removeprefix("torch.")}"{strides})'
    if isinstance(value, (tuple, list, dict)) or (dataclasses.is_dataclass(value) and not isinstance(value, type)):
        return _source_of_container(value, scope, spell)
    if inspect.isclass(value) and value.__name__ not in scope and not value.__module__.startswith("__"):
        return f"{value.__module__}.{value.__qualname__}"
    return next((name for name, candidate in scope.items() if candidate is value), None)


def _source_of_container(value: Any, scope: dict[str, Any], spell: Any) -> str | None:
    if isinstance(value, dict):
        form, items = "{%s}", [(source_of(key, scope, spell), ": ", item) for key, item in value.items()]
    elif isinstance(value, (tuple, list)):
        form = "[%s]" if isinstance(value, list) else "(%s,)" if len(value) == 1 else "(%s)"
        items = [("", "", item) for item in value]
    else:
        form = f"{source_of(type(value), scope, spell)}(%s)"
        items = [(field.name, "=", getattr(value, field.name)) for field in dataclasses.fields(value) if field.init]
    parts = [(key, joint, source_of(item, scope, spell)) for key, joint, item in items]
    if any(key is None or text is None for key, _, text in parts):
        return None
    return form % ", ".join(f"{key}{joint}{text}" for key, joint, text in parts)


def enclosing_arguments(function: Any) -> dict[str, Any]:
    """The arguments of the running functions that `function` is being defined in."""
    names = function.__qualname__.split(".")
    found: dict[str, Any] = {}
    for frame, _ in traceback.walk_stack(None):
        if frame.f_code.co_name in names[:-1] and frame.f_code.co_filename == function.__code__.co_filename:
            names.remove(frame.f_code.co_name)
            found = {**frame.f_locals.get(ARGUMENTS, {}), **found}
    return found

"""Lets a dry run go on past a statement that a stand-in has made fail, and past no other."""

from __future__ import annotations

import ast
import copy
import importlib.util
import os
import subprocess
import sys
import traceback
import types
from typing import Any

from ..base import callers, failure
from ..no_gpu.stand_ins import Missing, StandIn
from .job import Job
from .syntax import is_prologue, names_in, placed, statements

#: The name under which instrumented code finds the Forgiver.
HOOK = "__tilescope__"

_NOT_FORGIVEN = (ast.Try, ast.Raise, ast.Return, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal)
_GPU_PACKAGES = ("torch", "triton", "tilelang", "cutlass", "cuda", "cupy")


def _is_stand_in(value: Any) -> bool:
    items = list(value.values()) if isinstance(value, dict) else value if isinstance(value, (list, tuple)) else [value]
    for item in items[:100]:
        home = vars(item).get("__name__") if isinstance(item, types.ModuleType) else type(item).__module__
        if isinstance(item, StandIn) or str(home).partition(".")[0] in _GPU_PACKAGES:
            return True
    return False


class Forgiver:
    def __init__(self, job: Job) -> None:
        self._job = job
        #: Set while a kernel is being made, which must be made properly or not at all.
        self.is_tracing = False
        #: Why pytest skipped the first test that it did.
        self.skip_reason = ""
        self._has_used_stand_in = False
        self._skipped: list[BaseException] = []
        #: For each guarded statement: the names that it reads and binds, and what each name of its scope is made from.
        self._statements: list[tuple[set[str], set[str], dict[str, set[str]]]] = []
        #: The names that have no value, for want of a stand-in's or of a package.
        self._lost: set[str] = set()
        self._tried: dict[str, list[range]] = {}

    def note_stand_in(self) -> None:
        """From here on the script works with something that is not real."""
        self._has_used_stand_in = True

    def instrument(self, tree: ast.Module, path: str, is_thorough: bool) -> None:
        """Unless it `is_thorough`, what fails in the module is passed over only where it was called from."""
        for node in statements(tree):
            if isinstance(node, ast.Try) and node.handlers:
                self._tried.setdefault(path, []).append(range(node.lineno, node.handlers[0].lineno))
                imports = [inner for inner in node.body if isinstance(inner, (ast.Import, ast.ImportFrom))]
                self._lost.update(alias.asname or alias.name for inner in imports for alias in inner.names)
        for scope in statements(tree) if is_thorough else ():
            if isinstance(scope, (ast.Module, ast.FunctionDef)):
                scope.body = self._forgiving(scope.body, {})
        tree.body = self._guard_imports(tree.body)

    def _forgiving(self, block: list[ast.stmt], sources: dict[str, set[str]]) -> list[ast.stmt]:
        """A loop fails as a whole, so that it cannot become endless. The user's `try` and `raise` keep their sense."""
        result = []
        for statement in block:
            if is_prologue(statement) or isinstance(statement, (ast.Import, ast.ImportFrom)):
                result.append(statement)
                continue
            is_definition = isinstance(statement, (ast.FunctionDef, ast.ClassDef))
            head = ast.Tuple(getattr(statement, "decorator_list", []), ast.Load()) if is_definition else statement
            binds = names_in(statement, ast.Store)
            reads = names_in(getattr(head, "test", head) if isinstance(head, ast.If) else head, ast.Load)
            if isinstance(statement, (ast.If, ast.With)):
                statement.body = self._forgiving(statement.body, sources)
            if isinstance(statement, ast.If):
                statement.orelse = self._forgiving(statement.orelse, sources)
            else:
                for name in binds:
                    sources.setdefault(name, set()).update(reads)
            if isinstance(statement, _NOT_FORGIVEN):
                result.append(statement)
                continue
            # A name must not keep an older value, which a size could then be taken from.
            unbind = "".join(f"\n try: del {name}\n except NameError: pass" for name in sorted(binds))
            wrapper = placed(
                f"try: pass\nexcept Exception:\n {HOOK}.forgive({len(self._statements)}){unbind}", statement
            )
            wrapper.body = [statement]
            self._statements.append((reads, binds, sources))
            result.append(wrapper)
        return result

    def _guard_imports(self, block: list[ast.stmt]) -> list[ast.stmt]:
        """Lets each import fail on its own. Those in a `try` or a function are left to the user's handling."""
        result: list[ast.stmt] = []
        for statement in block:
            if not isinstance(statement, (ast.Import, ast.ImportFrom)) or is_prologue(statement):
                result.append(statement)
                continue
            for alias in statement.names:
                single = copy.copy(statement)
                single.names = [alias]
                name = alias.asname or alias.name.partition(".")[0]
                result.append(placed(f"try: pass\nexcept ImportError: {HOOK}.missing(globals(), {name!r})", statement))
                result[-1].body = [single]  # type: ignore[attr-defined]
        return result

    def missing(self, scope: dict[str, Any], name: str) -> None:
        """A package that is not installed gets a stand-in, unless the user's code is ready for the error."""
        error = sys.exc_info()[1]
        package = (getattr(error, "name", None) or "").partition(".")[0]
        is_expected = any(line in lines for file, line in callers.user_frames() for lines in self._tried.get(file, []))
        if (
            not isinstance(error, ModuleNotFoundError)
            or not package
            or is_expected
            or importlib.util.find_spec(package)
        ):
            raise  # the error that the calling handler has caught
        scope[name] = Missing(error, self.note_stand_in)
        self._skipped.extend([] if self._job.request.sought else [error])

    def forgive(self, index: int) -> None:
        error = sys.exc_info()[1]
        assert error is not None
        reads, binds, sources = self._statements[index]
        frame = sys._getframe(1)
        is_refused = failure.is_refusal(error) or isinstance(error, subprocess.CalledProcessError)
        is_refused = is_refused or (isinstance(error, OSError) and self._job.guard.has_refused)
        if self.is_tracing or not (is_refused or self._rests_on_stand_in(error, reads, sources, frame)):
            raise  # the error that the calling handler has caught
        if failure.is_refusal(error):
            is_ours = isinstance(error, failure.RefusedError)
            message = str(error).partition("] ")[2] if is_ours else f"This was refused ({failure.summary(error)[:200]})"
            self._job.guard.note(message, callers.user_frames())
        self._lost.update(binds)
        self._skipped.append(error)

    def _rests_on_stand_in(
        self, error: BaseException, reads: set[str], sources: dict[str, set[str]], frame: types.FrameType
    ) -> bool:
        if isinstance(error, NameError):
            return any(f"'{name}'" in str(error) for name in self._lost)
        if not self._has_used_stand_in:
            return False
        names = list(reads)
        for name in names:
            value = frame.f_locals.get(name, frame.f_globals.get(name))
            # What a function of the user's has returned may come from a kernel.
            if _is_stand_in(value) or (name not in reads and isinstance(value, types.FunctionType)):
                return True
            names.extend(sources.get(name, set()) - set(names))
        return isinstance(error, AssertionError) and any(callable(frame.f_globals.get(name)) for name in reads)

    def report(self) -> None:
        first = self.skip_reason
        # What a missing package was not needed for is no cause, and neither is a check of results.
        telling = [error for error in self._skipped if not isinstance(error, (NameError, AssertionError))]
        telling.sort(key=lambda error: not isinstance(error, ImportError))
        for error in telling[:1] if self._job.request.sought else self._skipped[:1]:
            place = traceback.extract_tb(error.__traceback__)[0]
            first = f"{os.path.basename(place.filename)}:{place.lineno}: {failure.summary(error)}"
        self._job.send("skipped", count=len(self._skipped), first=first)

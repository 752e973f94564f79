"""The script's own call of a kernel, as its text has it."""

from __future__ import annotations

import ast
import linecache
import sys
import types
from collections.abc import Callable, Collection, Sequence
from typing import Optional

from ..base.callers import user_frames
from ..base.protocol import Json
from ..user_code.syntax import names_in

#: For a call of the kernel: the expression of its grid, if it has one, and those of its arguments in their order.
Parts = Callable[[ast.Call], Optional[tuple[Optional[ast.expr], Sequence[ast.expr]]]]


class CallSite:
    """It is made while that call is on the stack. Unless its line has just one such, nothing is known."""

    def __init__(self, parameters: Sequence[str], parts_of: Parts) -> None:
        self.grid: ast.expr | None = None
        self.scope: Json = {}
        #: For each parameter that is given a plain variable, that.
        self.variables: dict[str, str] = {}
        #: Those of its function that come before it, in their order.
        self.assignments: list[ast.Assign] = []
        self._reads: dict[str, set[str]] = {}
        place = next(reversed(user_frames()), None)
        frame: types.FrameType | None = sys._getframe()
        while frame and (frame.f_code.co_filename, frame.f_lineno) != place:
            frame = frame.f_back
        if frame is None:
            return
        self.scope, line = {**frame.f_globals, **frame.f_locals}, frame.f_lineno
        tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
        around = [node for node in ast.walk(tree) if getattr(node, "lineno", line + 1) <= line <= _end_of(node)]
        calls = [(node, parts) for node in around if isinstance(node, ast.Call) and (parts := parts_of(node))]
        if len(calls) != 1:
            return
        call, (self.grid, positional) = calls[0]
        passed = [*zip(parameters, _until_starred(positional)), *((each.arg, each.value) for each in call.keywords)]
        self.variables = {name: value.id for name, value in passed if name and isinstance(value, ast.Name)}
        self._reads = {name: names_in(value, ast.Load) for name, value in passed if name}
        home = next((node for node in reversed(around) if isinstance(node, ast.FunctionDef)), tree)
        earlier = (node for node in ast.walk(home) if isinstance(node, ast.Assign) and node.lineno < line)
        self.assignments = sorted(earlier, key=lambda each: each.lineno)

    def left_behind(self, changed: Collection[str]) -> list[str]:
        """The other arguments that the script works out from the variables which it passes for those parameters."""
        moved = {self.variables[name] for name in changed if name in self.variables}
        for assignment in self.assignments:
            if names_in(assignment, ast.Load) & moved:
                moved |= names_in(assignment, ast.Store)
        return [name for name, reads in self._reads.items() if name not in changed and reads & moved]


def _end_of(node: ast.AST) -> int:
    return getattr(node, "end_lineno", None) or 0


def _until_starred(values: Sequence[ast.expr]) -> Sequence[ast.expr]:
    return values[: next((at for at, each in enumerate(values) if isinstance(each, ast.Starred)), len(values))]

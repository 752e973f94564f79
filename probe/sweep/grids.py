"""Works out a launch's grid again, as the script would if its variables had a variant's values."""

from __future__ import annotations

import ast
import contextlib
import inspect
import linecache
import operator
import sys
import types
from collections.abc import Callable, Collection, Sequence
from typing import Any, Optional

from ..base.callers import user_frames
from ..base.protocol import Json
from ..user_code import arguments, matching
from ..user_code.job import Job
from ..user_code.syntax import names_in

#: For a call that is a launch: the expression of its grid, and those of its arguments in their order.
Parts = Callable[[ast.Call], Optional[tuple[ast.expr, Sequence[ast.expr]]]]


class Grid:
    """It is made while the script's call is on the stack."""

    def __init__(self, given: Any, parameters: Sequence[str], parts_of: Parts, tuned: Collection[str] = ()) -> None:
        """The script does not know the values that are `tuned`, so only a function can rest on those."""
        self._given, self._passed, self._tuned = given, dict[str, str](), set(tuned)
        self._expression: ast.expr | None = None
        self._reads: dict[str, set[str]] = {}
        self._assignments: list[ast.Assign] = []
        place = next(reversed(user_frames()), None)
        frame: types.FrameType | None = sys._getframe()
        while frame and (frame.f_code.co_filename, frame.f_lineno) != place:
            frame = frame.f_back
        if frame is None:
            return
        self._scope, line = {**frame.f_globals, **frame.f_locals}, frame.f_lineno
        tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
        around = [node for node in ast.walk(tree) if getattr(node, "lineno", line + 1) <= line <= _end_of(node)]
        calls = [(node, parts) for node in around if isinstance(node, ast.Call) and (parts := parts_of(node))]
        if len(calls) != 1:
            return
        call, (self._expression, positional) = calls[0]
        passed = [*zip(parameters, _until_starred(positional)), *((each.arg, each.value) for each in call.keywords)]
        self._passed = {name: value.id for name, value in passed if name and isinstance(value, ast.Name)}
        self._reads = {name: names_in(value, ast.Load) for name, value in passed if name}
        home = next((node for node in reversed(around) if isinstance(node, ast.FunctionDef)), tree)
        self._assignments = [node for node in ast.walk(home) if isinstance(node, ast.Assign) and node.lineno < line]

    def left_behind(self, changed: Json) -> list[str]:
        """The launch's other arguments that the script works out from the variables which have those values."""
        moved = {self._passed[name] for name in changed if name in self._passed}
        for assignment in sorted(self._assignments, key=lambda each: each.lineno):
            if names_in(assignment, ast.Load) & moved:
                moved |= names_in(assignment, ast.Store)
        return [name for name, reads in self._reads.items() if name not in changed and reads & moved]

    def with_values(self, changed: Json) -> tuple[Any, bool]:
        """Also says whether the grid may rest on a value that could not be followed."""
        rebound = {self._passed[name]: value for name, value in changed.items() if name in self._passed}
        is_in_doubt = not callable(self._given) and bool(changed.keys() - self._passed.keys() - self._tuned)
        if not rebound or self._expression is None:
            return self._given, is_in_doubt
        scope, moved, needed = {**self._scope, **rebound}, set(rebound), names_in(self._expression, ast.Load)
        chain: list[ast.Assign] = []
        for assignment in sorted(self._assignments, key=lambda each: -each.lineno):
            stored = names_in(assignment, ast.Store)
            if stored & needed and not stored & rebound.keys():
                needed = needed - stored | names_in(assignment, ast.Load)
                chain.insert(0, assignment)
        for assignment in chain:
            if names_in(assignment, ast.Load) & moved:
                exec(compile(ast.Module([assignment], []), "<grid>", "exec"), scope)
                moved |= names_in(assignment, ast.Store)
        return eval(compile(ast.Expression(self._expression), "<grid>", "eval"), scope), is_in_doubt


def send_grids(job: Job, function: Any, aliases: Json, given: Json, grid: Grid, hidden: Collection[str] = ()) -> None:
    """Ends a dry run with the grid of each of its points, if this is their launch. None may read what is `hidden`."""
    if matching.differences(function, aliases, job.request.call, matching.compiled_in(function, given)):
        return
    parameters = inspect.signature(function).parameters
    usual = {name: given.get(name, each.default) for name, each in parameters.items()}
    known = {name: value for name, value in {**usual, **given}.items() if name not in hidden}
    found: list[Json] = []
    for point in job.request.points:
        found.append({"values": {}, "extras": {}})
        with contextlib.suppress(Exception):  # it may rest on data that a dry run does not have
            values = arguments.evaluate(point, function.__globals__, aliases)
            changed = {name: value for name, value in values.items() if name in usual and usual[name] != value}
            followed, is_in_doubt = grid.with_values(changed)
            sizes = tuple(map(operator.index, followed({**known, **values}) if callable(followed) else followed))
            found[-1]["extras"] = {} if is_in_doubt else {"grid": repr(sizes)}
    job.send("configurations", all=found)
    job.finish()


def _end_of(node: ast.AST) -> int:
    return getattr(node, "end_lineno", None) or 0


def _until_starred(values: Sequence[ast.expr]) -> Sequence[ast.expr]:
    return values[: next((at for at, each in enumerate(values) if isinstance(each, ast.Starred)), len(values))]

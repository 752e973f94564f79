"""Works out a launch's grid again, as the script would if its variables had a variant's values."""

from __future__ import annotations

import ast
import contextlib
import inspect
import operator
from collections.abc import Collection, Sequence
from typing import Any

from ..base.protocol import Json
from ..user_code import arguments, matching
from ..user_code.job import Job
from ..user_code.syntax import names_in
from .call_site import CallSite, Parts


class Grid:
    """It is made while the script's call is on the stack."""

    def __init__(self, given: Any, parameters: Sequence[str], parts_of: Parts, tuned: Collection[str] = ()) -> None:
        """The script does not know the values that are `tuned`, so only a function can rest on those."""
        self._given, self._tuned = given, set(tuned)
        self.site = CallSite(parameters, parts_of)

    def with_values(self, changed: Json) -> tuple[Any, bool]:
        """Also says whether the grid may rest on a value that could not be followed."""
        site = self.site
        rebound = {site.variables[name]: value for name, value in changed.items() if name in site.variables}
        is_in_doubt = not callable(self._given) and bool(changed.keys() - site.variables.keys() - self._tuned)
        if not rebound or site.grid is None:
            return self._given, is_in_doubt
        scope, moved, needed = {**site.scope, **rebound}, set(rebound), names_in(site.grid, ast.Load)
        chain: list[ast.Assign] = []
        for assignment in reversed(site.assignments):
            stored = names_in(assignment, ast.Store)
            if stored & needed and not stored & rebound.keys():
                needed = needed - stored | names_in(assignment, ast.Load)
                chain.insert(0, assignment)
        for assignment in chain:
            if names_in(assignment, ast.Load) & moved:
                exec(compile(ast.Module([assignment], []), "<grid>", "exec"), scope)
                moved |= names_in(assignment, ast.Store)
        return eval(compile(ast.Expression(site.grid), "<grid>", "eval"), scope), is_in_doubt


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

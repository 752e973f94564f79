"""cuTile's variants in a sweep."""

from __future__ import annotations

import functools
import inspect
from typing import Any

import cuda.tile as ct

from ...base.protocol import Json
from ...sweep.grids import Grid
from ...sweep.sweeper import Sweeper, Trial
from ...user_code.matching import compiled_in
from . import internals, recorder


def install(sweeper: Sweeper) -> None:
    real = ct.launch

    def launch(stream: Any, grid: Any, kernel: Any, given: Any, /, **options: Any) -> Any:
        own = functools.partial(real, stream, grid, kernel, given, **options)
        function = internals.function_of(kernel) if isinstance(kernel, ct.kernel) else None
        if function is None or not sweeper.awaits(function):
            return own()
        named = dict(zip(inspect.signature(function).parameters, given))
        if not sweeper.takes(function, {"ct": ct}, compiled_in(function, named)):
            return own()
        follower = Grid(grid, list(named), recorder.parts_of)

        def prepare(values: Json) -> Trial:
            own_grid = values.pop("grid", None)
            if strange := values.keys() - named.keys():
                raise TypeError(f"{', '.join(sorted(strange))} is not the launch's to set")
            changed = {name: new for name, new in values.items() if new != named[name]}
            followed, keeps_grid = (own_grid, False) if own_grid else follower.with_values(changed)
            arguments = tuple({**named, **values}.values())
            go = functools.partial(real, stream, followed, kernel, arguments, **options)
            return Trial(go, keeps_grid, follower.site.left_behind(changed))

        return sweeper.run(function, {"ct": ct}, list(named.items()), own, prepare, is_thread_safe=False)

    ct.launch = launch

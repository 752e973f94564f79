"""The CuTe DSL's variants in a sweep. Its `@cute.jit` function works out the grid itself."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

import cutlass
import cutlass.cute

from ...base.protocol import Json
from ...sweep.sweeper import Sweeper, Trial
from ...user_code.matching import compiled_in
from . import internals
from .gpu import tensor_of

_ALIASES = {"cutlass": cutlass, "cute": cutlass.cute}


class _Compiled:
    """In place of what `cute.compile` returns."""

    def __init__(self, real: Any, call: Callable[..., Any]) -> None:
        self._real, self._call = real, call

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


def install(sweeper: Sweeper) -> None:
    def sweep(function: Any, args: Any, kwargs: Json, own: Callable[[], Any], prepare: Callable[[Json], Trial]) -> Any:
        named = [*((f"argument {at + 1}", value) for at, value in enumerate(args)), *kwargs.items()]
        inputs = [(name, tensor_of(name, value)) for name, value in named]
        return sweeper.run(function, _ALIASES, inputs, own, prepare, is_thread_safe=False)

    def around(function: Any, args: Any, kwargs: Json, go: Callable[..., Any], is_compile: bool) -> Any:
        if not sweeper.awaits(function):
            return go()
        passed = {**dict(zip(inspect.signature(function).parameters, args)), **kwargs}
        if not sweeper.takes(function, _ALIASES, compiled_in(function, passed)):
            return go()

        def again(values: Json) -> Any:
            names = list(inspect.signature(function).parameters)[: len(args)]
            named = {name: value for name, value in values.items() if name not in names}
            return go(tuple(values.get(name, value) for name, value in zip(names, args)), {**kwargs, **named})

        if not is_compile:
            return sweep(function, args, kwargs, go, lambda values: Trial(functools.partial(again, values)))
        compiled = go()

        def call(*given: Any, **named: Any) -> Any:
            def prepare(values: Json) -> Trial:
                return Trial(functools.partial(again(values), *given, **named))

            own = functools.partial(compiled, *given, **named)
            return sweep(function, given, named, own, prepare) if sweeper.awaits(function) else own()

        return _Compiled(compiled, call)

    internals.surround_calls(lambda _: None, around)

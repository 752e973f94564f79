"""cuTile's launches on a GPU."""

from __future__ import annotations

import functools
import inspect
from typing import Any

import cuda.tile as ct

from ...base.callers import is_users_code
from ...gpu import driver
from ...gpu.launch import Binary, Code, Launch
from ...gpu.session import Session
from ...no_gpu import dlpack
from ...user_code.calls import RealCalls
from . import internals, recorder


def install(session: Session) -> None:
    calls, binaries, real = RealCalls(recorder.spell), dict[Any, Binary](), ct.launch

    @functools.cache
    def parameters_of(function: Any) -> dict[str, bool]:
        """With whether each is compiled in."""
        return {name: "Const" in str(each.annotation) for name, each in inspect.signature(function).parameters.items()}

    def launch(stream: Any, grid: Any, kernel: Any, values: Any, /, **options: Any) -> Any:
        function = internals.function_of(kernel) if isinstance(kernel, ct.kernel) else None
        own = next(
            (getattr(stream, name) for name in ("cuda_stream", "ptr", "handle") if hasattr(stream, name)), stream
        )
        if function is None or not is_users_code(function.__code__.co_filename) or not hasattr(own, "__int__"):
            return real(stream, grid, kernel, values, **options)
        named = list(zip(parameters_of(function), values))
        forms = (value if parameters_of(function)[name] else _form_of(value) for name, value in named)
        key = (kernel, *forms)
        if key not in binaries:
            mocks = tuple(_mock_of(value) for value in values)
            binaries[key] = Binary.of(function, lambda: _code_of(kernel, mocks))

        def go(on: int) -> Any:
            return real(stream if on == int(own) else on, grid, kernel, values, **options)

        recorded = functools.partial(calls.events, function, {"grid": tuple(grid), **dict(named)})
        return session.launch(Launch(binaries[key], named, int(own), go, recorded, grid=tuple(grid)))

    internals.offer_own_tileiras()
    internals.watch_definitions(calls.defined)
    ct.launch = launch


def _form_of(value: Any) -> Any:
    return (tuple(value.shape), str(value.dtype)) if hasattr(value, "shape") else type(value)


def _mock_of(value: Any) -> Any:
    return type(value)(map(_mock_of, value)) if type(value) in (list, tuple) else dlpack.mock_of(value) or value


def _code_of(kernel: Any, values: tuple[Any, ...]) -> Code:
    code = Code.of_cubin(internals.compile_again(kernel, values, driver.current_device().arch))
    # The driver gives such a kernel descriptors that its PTX does not declare.
    code.obstacle = "cuTile's code for TMA cannot be changed" if "cp.async.bulk" in code.ptx else code.obstacle
    return code

"""The CuTe DSL's launches on a GPU. One call of a `@cute.jit` function is one launch."""

from __future__ import annotations

import contextlib
import ctypes
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from ...base.callers import is_users_code
from ...base.protocol import Json
from ...gpu.launch import Binary, Code, Launch, Tensor, allocation_at, on_stream
from ...gpu.session import Session
from ...user_code.calls import RealCalls
from . import internals, recorder
from .ir_types import dtype_name


def install(session: Session) -> None:
    speller = recorder.Speller(stands_in=False)
    calls = RealCalls(speller.spell)

    def compiled(function: Any, args: tuple[Any, ...], kwargs: Json, result: Any) -> Any:
        if not is_users_code(function.__code__.co_filename):
            return None
        module = result.ir_module
        binary = Binary.of(function, lambda: Code.of_cubin(internals.cubin_in(module)))
        # A symbol goes on after its kernel's name.
        symbols = [symbol.removeprefix("kernel_cutlass_") for symbol in result.kernel_info]
        binary.other_names = [symbol[: end.start()] for symbol in symbols for end in re.finditer("_", symbol)]
        return binary, calls.events(function, recorder.arguments_of(function, args, kwargs))

    def launch(known: Any, values: list[tuple[str, Any]], run: Callable[[], Any], takes_torchs_stream: bool) -> Any:
        binary, events = known
        given = next((value for _, value in values if type(value).__name__ == "CUstream"), None)
        follows_torch = given is None and takes_torchs_stream and "torch" in sys.modules
        own = sys.modules["torch"].cuda.current_stream().cuda_stream if follows_torch else int(given or 0)

        def go(stream: int) -> Any:
            with (
                contextlib.nullcontext()
                if stream == own
                else on_stream(stream)
                if given is None
                else _as(given, stream)
            ):
                return run()

        tensors = [(name, tensor_of(name, value)) for name, value in values]
        takes_stream = given is not None or follows_torch
        return session.launch(Launch(binary, tensors, own, go, lambda: events, takes_stream=takes_stream))

    internals.watch_real_calls(calls.defined, compiled, launch)


@contextlib.contextmanager
def _as(stream: Any, other: int) -> Iterator[None]:
    """The packed arguments point at the stream's handle."""
    handle = ctypes.c_uint64.from_address(stream.getPtr())
    usual, handle.value = handle.value, other
    try:
        yield
    finally:
        handle.value = usual


def tensor_of(name: str, value: Any) -> Any:
    if type(value) is internals.RuntimePointer:
        return allocation_at(name, internals.address_of(value))
    if type(value) is not internals.RuntimeTensor:
        return value
    bits, shape = value.element_type.width, tuple(value.shape)
    if bits < 8 or 0 in shape:
        return allocation_at(name, value.data_ptr)
    return Tensor(name, value.data_ptr, shape, tuple(value.stride), bits // 8, dtype_name(value.element_type.__name__))

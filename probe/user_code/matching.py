"""Whether a launch is the call that a sweep's variants were compiled for."""

from __future__ import annotations

import contextlib
import inspect
import sys
from typing import Any, NamedTuple

from ..base.failure import ProbeError
from ..base.protocol import Json
from . import arguments


class _Form(NamedTuple):
    shape: tuple[int, ...]
    dtype: str

    def __repr__(self) -> str:
        return f"{self.dtype}{list(self.shape)}"


def _mock(shape: Any, dtype: Any = "float32", *_: Any, **__: Any) -> _Form:
    known = getattr(sys.modules["torch"], str(dtype).removeprefix("torch."))
    return _Form((shape,) if isinstance(shape, int) else tuple(shape), str(known).removeprefix("torch."))


def _comparable(value: Any) -> Any:
    """Raises TypeError for what may differ between two runs of one call, as an object's identity does."""
    if type(value).__name__ == "constexpr":
        return _comparable(value.value)
    if "torch" in sys.modules and sys.modules["torch"].is_tensor(value):
        return _mock(value.shape, value.dtype)
    if type(value).__name__ == "dtype" or isinstance(value, str):
        return str(value).removeprefix("torch.")
    if value is None or isinstance(value, (int, _Form)):
        return value
    if isinstance(value, (tuple, list)):
        return tuple(map(_comparable, value))
    raise TypeError


def differences(function: Any, aliases: Json, call: dict[str, str], given: Json) -> list[str]:
    """`call` has Python source. A value that either side does not settle is passed over."""
    parameters = inspect.signature(function).parameters
    defaults = {name: each.default for name, each in parameters.items() if each.default not in (each.empty, None)}
    found, scope = [], {**function.__globals__, "MockTensor": _mock}
    for name, value in {**defaults, **given}.items():
        with contextlib.suppress(KeyError, TypeError, ProbeError):
            wanted = _comparable(arguments.evaluate({name: call[name]}, scope, aliases)[name])
            if (launched := _comparable(value)) != wanted:
                found.append(f"{name}={launched!r}")
    return found


def compiled_in(function: Any, given: Json) -> Json:
    """Its tensors and its constants. Another number may be a random seed."""
    parameters = inspect.signature(function).parameters
    fixed = {name for name, each in parameters.items() if "const" in str(each.annotation).lower()}
    return {
        name: value if name in fixed or hasattr(value, "shape") else NotImplemented for name, value in given.items()
    }

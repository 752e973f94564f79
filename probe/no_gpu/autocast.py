"""`torch.autocast("cuda")` for tensors that only claim to be on a GPU, and that PyTorch therefore leaves alone."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils._pytree import tree_flatten, tree_map_only

from .stand_ins import returning

_BACKWARD = (torch.Tensor.backward, torch.autograd.backward, torch.autograd.grad)


@contextlib.contextmanager
def _with_no_gpu() -> Iterator[None]:
    """PyTorch's fake tensors would start one, and log each operation that fails."""
    is_available, torch.cuda.is_available = torch.cuda.is_available, returning(False)
    logged = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(logged)
        torch.cuda.is_available = is_available
        torch.set_autocast_enabled(True)


def _dtype_of(func: Any, call: Any, is_enabled: bool) -> Any:
    """Of its first result on a GPU, by PyTorch's own rules. None if it would fail, or needs data."""

    def faked(tensor: Any) -> Any:
        return torch.empty(tensor.shape, dtype=tensor.dtype, device="cuda")

    with _with_no_gpu(), contextlib.suppress(Exception), torch._subclasses.FakeTensorMode():
        torch.set_autocast_enabled(is_enabled)
        args, kwargs = tree_map_only(torch.Tensor, faked, call)
        return tree_flatten(func(*args, **kwargs))[0][0].dtype
    return None


def cast(func: Any, args: Any, kwargs: dict[str, Any], is_on_gpu: Callable[[Any], bool]) -> Any:
    """The arguments, in the dtype that autocast would have the operation work in."""

    def is_eligible(value: Any) -> bool:
        return isinstance(value, torch.Tensor) and value.is_floating_point() and is_on_gpu(value)

    call = args, kwargs
    if not torch.is_autocast_enabled() or not any(map(is_eligible, tree_flatten(call)[0])):
        return call
    # Its dtype is learnt by trying it, which must not run the user's code.
    if func in _BACKWARD or (type(func).__module__ == "torch._ops" and not str(func).startswith("aten.")):
        return call
    dtype = _dtype_of(func, call, True)
    if dtype is None or dtype == _dtype_of(func, call, False):
        return call
    return tree_map_only(torch.Tensor, lambda each: each.to(dtype) if is_eligible(each) else each, call)

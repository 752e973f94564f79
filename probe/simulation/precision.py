"""PyTorch's own operations, rounded as a GPU rounds them. A test's tolerances were chosen against that."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from . import memory

_PRODUCTS = {"matmul", "__matmul__", "mm", "bmm", "addmm", "baddbmm", "linear", "einsum"}
#: On halves, a GPU computes these in float32 and rounds once. The CPU would round on the way, or be slow.
_WIDENED = {
    *_PRODUCTS,
    *("cross_entropy", "nll_loss", "kl_div", "softmax", "log_softmax", "logsumexp", "cumsum"),
    *("layer_norm", "group_norm", "rms_norm", "scaled_dot_product_attention", "conv1d", "conv2d", "conv3d"),
}


def _to_tf32(tensor: Any) -> Any:
    return ((tensor.view(torch.int32) + 0x1000) & ~0x1FFF).view(torch.float32).where(tensor.isfinite(), tensor)


def _in_tf32(func: Any, *args: Any, **kwargs: Any) -> Any:
    def rounded(tensor: Any) -> Any:
        is_factor = tensor.dim() > 1 and not (func.__name__ in ("addmm", "baddbmm") and tensor is args[0])
        return tensor + (_to_tf32(tensor.detach()) - tensor.detach()).nan_to_num() if is_factor else tensor

    result = func(*tree_map_only(torch.Tensor, rounded, args), **kwargs)
    if result.requires_grad:
        result.grad_fn.register_prehook(lambda gradients: tuple(map(_to_tf32, gradients)))
    return result


def _in_float32(func: Any, narrow: Any, *args: Any, **kwargs: Any) -> Any:
    # Only a GPU's products take an `out_dtype`.
    out, wanted = kwargs.pop("out", None), kwargs.pop("out_dtype", None)
    if func.__name__ in _PRODUCTS and isinstance(args[-1], torch.dtype):
        args, wanted = args[:-1], args[-1]
    wanted = wanted or next((each for each in (*args, *kwargs.values()) if isinstance(each, torch.dtype)), narrow)
    args, kwargs = tree_map_only(
        torch.Tensor, lambda each: each.float() if each.dtype == narrow else each, (args, kwargs)
    )
    result = func(*args, **kwargs).to(wanted)
    return result if out is None else out.resize_(result.shape).copy_(result)


def as_on_gpu(name: str, func: Callable[..., Any], inputs: list[Any]) -> Callable[..., Any]:
    if name not in _WIDENED or not inputs or not memory.is_on_gpu(inputs[0]) or torch.is_autocast_enabled("cpu"):
        return func
    dtypes = {tensor.dtype for tensor in inputs if tensor.is_floating_point()}
    if dtypes == {torch.float32} and name in _PRODUCTS and torch.backends.cuda.matmul.allow_tf32:
        return functools.partial(_in_tf32, func)
    # What is added to a product may be wider than its factors.
    narrow = dtypes - {torch.float32} if name in ("addmm", "baddbmm", "mm", "bmm") else dtypes
    return functools.partial(_in_float32, func, *narrow) if narrow in ({torch.float16}, {torch.bfloat16}) else func

"""Keeps a backward pass going among tensors of which some have data and some only a shape.

Autograd ends the whole pass at a gradient that is not of its input's kind, so no earlier layer's kernel would be seen.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_flatten

#: On the context of a custom function: for each of its inputs, whether that has only a shape.
_KINDS = "_tilescope_kinds"


class _Shaped(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(_: Any, value: Any) -> Any:
        return value.to("meta")

    @staticmethod
    def backward(_: Any, gradient: Any) -> Any:
        return gradient  # `_of_kind` gives it data


def to_meta(value: Any) -> Any:
    if not isinstance(value, torch.Tensor) or value.is_meta:
        return value
    return _Shaped.apply(value) if value.requires_grad else value.to("meta")


def _of_kind(gradient: Any, is_meta: bool | None) -> Any:
    if is_meta is None or not isinstance(gradient, torch.Tensor) or gradient.is_meta == is_meta:
        return gradient
    return gradient.to("meta") if is_meta else torch.zeros(gradient.shape, dtype=gradient.dtype)


def install(entering: Callable[[Callable[..., Any]], Callable[..., Any]]) -> None:
    """The engine calls back into the user's code with our mode off. `entering` makes a function turn that on."""
    apply = inspect.getattr_static(torch.autograd.Function, "apply")

    def noting(function: Any, *args: Any, **kwargs: Any) -> Any:
        result = apply.__get__(None, function)(*args, **kwargs)
        for output in tree_flatten(result)[0]:
            if isinstance(output, torch.Tensor) and isinstance(output.grad_fn, function._backward_cls):
                kinds = {at: each.is_meta for at, each in enumerate(args) if isinstance(each, torch.Tensor)}
                vars(output.grad_fn).setdefault(_KINDS, kinds)
        return result

    def matching(backward: Callable[..., Any]) -> Callable[..., Any]:
        def matched(context: Any, *args: Any) -> Any:
            found, kinds = backward(context, *args), getattr(context, _KINDS, {})
            if not isinstance(found, tuple):
                return _of_kind(found, kinds.get(0))
            return tuple(_of_kind(each, kinds.get(at)) for at, each in enumerate(found))

        return matched

    torch.autograd.Function.apply = classmethod(noting)
    nodes = torch.autograd.function.BackwardCFunction
    for name in {"apply", "apply_boxed"} & vars(nodes).keys():
        setattr(nodes, name, matching(entering(getattr(nodes, name))))
    if hasattr(torch.autograd, "_engine_run_backward"):  # for hooks, such as a checkpoint's
        torch.autograd._engine_run_backward = entering(torch.autograd._engine_run_backward)

"""Runs the Python behind a `torch.library.custom_op`. PyTorch would give shape-only tensors to its fake twin."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from typing import Any

import torch


def implementation_of(func: Any) -> Callable[..., Any] | None:
    """None for an operator that is not the user's."""
    name = getattr(func, "_qualified_op_name", None) or getattr(func, "_name", None)
    known = getattr(sys.modules.get("torch._library.custom_ops"), "OPDEFS", {})
    definition = known.get(name) if isinstance(name, str) else None
    if definition is None:
        return None
    run: Callable[..., Any] = definition._backend_fns.get("cuda", definition._init_fn)
    if definition._backward_fn is None:
        return run

    def differentiable(*args: Any, **kwargs: Any) -> Any:
        call = inspect.signature(definition._init_fn).bind(*args, **kwargs)
        call.apply_defaults()

        def forward(context: Any, *inputs: Any) -> Any:
            output = run(*inputs, **call.kwargs)
            if definition._setup_context_fn is not None:
                named = {"keyword_only_inputs": call.kwargs} if call.kwargs else {}
                definition._setup_context_fn(ctx=context, inputs=inputs, output=output, **named)
            return output

        steps = {"forward": staticmethod(forward), "backward": staticmethod(definition._backward_fn)}
        function: Any = type("Operator", (torch.autograd.Function,), steps)
        return function.apply(*call.args)

    return differentiable

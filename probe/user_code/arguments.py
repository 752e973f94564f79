"""Evaluates the Python expressions in which a kernel's arguments arrive."""

from __future__ import annotations

import ast
import builtins
import importlib
from collections.abc import Sequence
from typing import Any

from ..base.failure import ProbeError, summary


def mock_tensor(
    shape: int | Sequence[int], dtype: Any = "float32", strides: Sequence[int] | None = None, offset: int = 0
) -> Any:
    """A tensor with a shape and a dtype, and no storage."""
    torch = importlib.import_module("torch")
    name = str(dtype).removeprefix("torch.")
    if not isinstance(getattr(torch, name, None), torch.dtype):
        raise ValueError(f"PyTorch has no dtype named {name!r}")
    tensor = torch.empty(shape, dtype=getattr(torch, name), device="meta")
    return tensor.as_strided(tensor.shape, tensor.stride() if strides is None else strides, offset)


def evaluate(expressions: dict[str, str], scope: dict[str, Any], aliases: dict[str, Any]) -> dict[str, Any]:
    """A name means the file's global, else one of the dialect's `aliases`, else a module."""
    values = {}
    for name, expression in expressions.items():
        try:
            names = {"MockTensor": mock_tensor, **aliases, **scope}
            tree = ast.parse(expression.strip(), mode="eval")
            _import_modules(tree, names)
            values[name] = eval(compile(tree, "<argument>", "eval"), names)
        except Exception as error:
            failure = ProbeError("argument", f"Cannot evaluate {name}={expression}: {summary(error)}")
            failure.argument = name
            raise failure from error
    return values


def _import_modules(tree: ast.AST, names: dict[str, Any]) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            root = node.value.id
            if root not in names and not hasattr(builtins, root):
                try:
                    names[root] = importlib.import_module(root)
                except ModuleNotFoundError:
                    continue  # evaluating it raises the NameError that the user expects

"""Evaluates the Python expressions in which a kernel's arguments arrive."""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import importlib
import inspect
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
    """What is not found is left to the evaluation, which raises the error that the user expects."""
    paths = {ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    for path in sorted(path for path in paths if all(map(str.isidentifier, path.split(".")))):
        root, *rest = path.split(".")
        with contextlib.suppress(ModuleNotFoundError):
            if root not in names and not hasattr(builtins, root):
                names[root] = importlib.import_module(root)
            owner = functools.reduce(lambda outer, name: getattr(outer, name, None), rest[:-1], names.get(root))
            if inspect.ismodule(owner) and hasattr(owner, "__path__") and not hasattr(owner, rest[-1]):
                importlib.import_module(f"{owner.__name__}.{rest[-1]}")

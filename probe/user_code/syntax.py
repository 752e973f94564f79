"""Small helpers for changing the syntax trees of the user's modules, quickly: a library has a million nodes."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def statements(root: ast.AST) -> Iterator[Any]:
    """The root and all statements below it, without a look at any expression."""
    nodes = [root]
    for node in nodes:
        for name in _BLOCKS:
            nodes.extend(getattr(node, name, ()))
    return iter(nodes)


def is_prologue(statement: ast.stmt) -> bool:
    """A docstring or a `__future__` import, which must stay where it is."""
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or getattr(statement, "module", "") == "__future__"


def placed(text: str, model: ast.stmt) -> Any:
    """The statement `text`, on the line of `model`."""
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, model)
    return statement


def names_in(node: ast.AST, context: type) -> set[str]:
    """Those read or bound in the scope where `node` stands."""
    nodes = [node]
    for inner in nodes:
        is_scope = isinstance(inner, (ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension))
        nodes.extend(() if is_scope and context is ast.Store else ast.iter_child_nodes(inner))
    return {inner.id for inner in nodes if isinstance(inner, ast.Name) and isinstance(inner.ctx, context)}

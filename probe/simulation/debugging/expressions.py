"""Conditions and watched expressions. They may be spelt as in C or as in Python, and nothing in them is run."""

from __future__ import annotations

import ast
import functools
import math
import operator
import re
from collections.abc import Callable
from typing import Any, Protocol

from .values import DebugError, Pointer, Value, bits_of

_SPELLINGS = (
    (r"&&", " and "),
    (r"\|\|", " or "),
    (r"!(?!=)", " not "),
    (r"\(char ?\*\)", "address"),
    (r"\((?:int|uint|int64_t|long)\)(?=[\w(])", ""),
    (r"\b(\d+(?:\.\d*)?(?:e[-+]?\d+)?)(?:f|[uU]|[lL]+)\b", r"\1"),
    (r"^\s*&(\w+)\[(.*)\]\s*$", r"\1 + (\2)"),
    (r"^\s*\*(\w+)", r"(\1 + 0)[0]"),
    (r"^\s*\*(\(.*\))\s*$", r"\1[0]"),
    (r"(^|[-+*/(\[,=<>&|]\s*)[%$](?=[a-z])", r"\1__register_"),
    (r"\b(?:tl\.)?program_id\((?:axis=)?([012])\)", lambda found: f"blockIdx.{'xyz'[int(found[1])]}"),
)


def _divide(left: Any, right: Any) -> Any:
    if isinstance(left, float) or isinstance(right, float):
        return left / right
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _shift(left: int, right: int) -> int:
    if right > 64:
        raise ValueError("the shift is too large")
    return left << right


_OPERATORS: dict[type, Callable[..., Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: _divide},
    **{ast.FloorDiv: operator.floordiv, ast.Mod: lambda left, right: left - _divide(left, right) * right},
    **{ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor},
    **{ast.LShift: _shift, ast.RShift: operator.rshift},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge},
    ast.Not: operator.not_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "isnan": math.isnan,
    "isinf": math.isinf,
    "abs": abs,
    "min": min,
    "max": max,
    "address": lambda value: Pointer(value.address if isinstance(value, Pointer) else value, "uint8"),
}


class Scope(Protocol):
    def named(self, name: str) -> Value:
        """A register has its `%`, and `threadIdx.x` is one name."""

    def element(self, name: str, index: list[int]) -> Value: ...

    def load(self, pointer: Pointer, offset: int) -> Value: ...


@functools.lru_cache(256)
def _parse(text: str) -> ast.expr:
    spelt = text
    for pattern, replacement in _SPELLINGS:
        spelt = re.sub(pattern, replacement, spelt)
    try:
        return ast.parse(spelt.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise DebugError(f"'{text}' is not an expression") from None


def _apply(kind: ast.AST, *values: Value) -> Any:
    if isinstance(first := values[0], Pointer) and isinstance(kind, (ast.Add, ast.Sub)) and isinstance(values[1], int):
        return Pointer(_OPERATORS[type(kind)](first.address, values[1] * bits_of(first.dtype) // 8), first.dtype)
    return _OPERATORS[type(kind)](*(each.address if isinstance(each, Pointer) else each for each in values))


def _value(node: ast.expr, scope: Scope) -> Any:
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        return node.value
    if isinstance(node, (ast.Name, ast.Attribute)):
        name = ast.unparse(node)
        return name == "true" if name in ("true", "false") else scope.named(name.replace("__register_", "%"))
    if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return scope.element(node.value.id, [operator.index(_value(part, scope)) for part in parts])
    if isinstance(node, ast.Subscript) and isinstance(pointer := _value(node.value, scope), Pointer):
        return scope.load(pointer, operator.index(_value(node.slice, scope)))
    if isinstance(node, ast.BoolOp):
        return (all if isinstance(node.op, ast.And) else any)(_value(each, scope) for each in node.values)
    if isinstance(node, ast.UnaryOp):
        return _apply(node.op, _value(node.operand, scope))
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _apply(node.op, _value(node.left, scope), _value(node.right, scope))
    if isinstance(node, ast.Compare) and all(type(each) in _OPERATORS for each in node.ops):
        values = [_value(each, scope) for each in (node.left, *node.comparators)]
        return all(map(_apply, node.ops, values, values[1:]))
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in _FUNCTIONS:
        return _FUNCTIONS[ast.unparse(node.func)](*(_value(each, scope) for each in node.args))
    raise DebugError(f"'{ast.unparse(node)}' cannot be evaluated on the simulator")


def evaluate(text: str, scope: Scope) -> Value:
    try:
        value: Value = _value(_parse(text), scope)
    except (ArithmeticError, TypeError, ValueError, KeyError, RecursionError) as error:
        raise DebugError(f"'{text}' has no value: {error}") from None
    return value


def required(text: str, name: str) -> list[int | None]:
    """What a condition demands of each axis of `blockIdx` or `threadIdx`, whatever else it asks."""
    axes: dict[str, int] = {}
    try:
        parts = [_parse(text)] if text else []
    except DebugError:
        parts = []
    for part in parts:
        if isinstance(part, ast.BoolOp) and isinstance(part.op, ast.And):
            parts += part.values
        elif found := re.fullmatch(rf"{name}\.([xyz]) == (\d+)", ast.unparse(part)):
            axes[found[1]] = int(found[2])
    return [axes.get(axis) for axis in "xyz"]

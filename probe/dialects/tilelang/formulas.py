"""Prints integer TIR expressions in the formula language that analysis/algebra/formula.h reads."""

from __future__ import annotations

import re
from typing import Any

from . import ir
from .internals import tirx

UNKNOWN = "?"
_LONGEST = 4000

_OPERATORS = {
    "Add": "+", "Sub": "-", "Mul": "*", "FloorDiv": "//", "FloorMod": "%",
    "LT": "<", "LE": "<=", "GT": ">", "GE": ">=", "EQ": "==", "NE": "!=", "And": "&&", "Or": "||",
    "bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^", "shift_left": "<<", "shift_right": ">>",
}  # fmt: skip
_FUNCTIONS = {"Min": "min", "Max": "max", "Div": "truncdiv", "Mod": "truncmod", "if_then_else": "select"}


class OwnNames(dict[Any, str]):
    """Calls every variable by its name. Passes replace variables by new ones of the same name."""

    def get(self, variable: Any, default: Any = None) -> str:
        return str(variable.name)


def is_integer(expression: Any) -> bool:
    return str(expression.dtype).startswith(("int", "uint", "bool"))


def formula(expression: Any, names: dict[Any, str]) -> str:
    """`names` gives the text for each variable. Whatever depends on data in memory becomes `?`."""
    if isinstance(expression, (int, tirx.IntImm)):
        return str(int(expression))
    if isinstance(expression, tirx.Var):
        return names.get(expression, UNKNOWN)
    if not is_integer(expression):
        return UNKNOWN
    if isinstance(expression, tirx.Cast):
        return formula(expression.value, names)
    if isinstance(expression, tirx.Not):
        return f"({formula(expression.a, names)} == 0)"

    kind = ir.call_name(expression) or type(expression).__name__
    if kind == "Select":
        kind, operands = "if_then_else", [expression.condition, expression.true_value, expression.false_value]
    elif kind in _OPERATORS or kind in _FUNCTIONS:
        operands = list(expression.args) if isinstance(expression, tirx.Call) else [expression.a, expression.b]
    else:
        return UNKNOWN
    texts = [formula(operand, names) for operand in operands]
    text = f"({texts[0]} {_OPERATORS[kind]} {texts[1]})" if kind in _OPERATORS else ""
    text = text or f"{_FUNCTIONS[kind]}({', '.join(texts)})"
    # Variables bound to other variables are written out, which can double the text at each step.
    return text if len(text) <= _LONGEST else UNKNOWN


def size(expression: Any) -> int | str:
    """A number, or the text of a size that is known only at run time."""
    if isinstance(expression, (int, tirx.IntImm)):
        return int(expression)
    # TVM has made shifts of the user's divisions.
    text = re.sub(r" >> (\d+)\)", lambda shift: f" // {1 << int(shift[1])})", formula(expression, OwnNames()))
    return text if UNKNOWN not in text else str(expression.script()).strip().splitlines()[-1]

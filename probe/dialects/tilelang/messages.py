"""Reads the layouts that TileLang prints in its error messages."""

from __future__ import annotations

import ast
import re

from ...base.protocol import Json
from .formulas import UNKNOWN

_FRAGMENT = re.compile(
    r"Fragment\(\((?P<shape>[\d, ]+)\) -> \((?P<slots>[\d, ]+)\), replicate: (?P<replicas>\d+), "
    r"thread: (?P<threads>\d+), forward_thread: (?P<thread>.+?), forward_index: (?P<index>\(.*?\))"
    r"(?:, thread_range: I\.Range\((?P<first>\d+), \d+\))?\)\s*$",
    re.MULTILINE,
)
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%"}
_CALLS = {"bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^", "shift_left": "<<", "shift_right": ">>"}


def layouts(message: str) -> list[Json]:
    """In the order in which they stand, and in the form of `facts.layout`."""
    try:
        return [_layout(match) for match in _FRAGMENT.finditer(message)]
    except (SyntaxError, ValueError):
        return []


def _layout(match: re.Match[str]) -> Json:
    index = ast.parse(match["index"], mode="eval").body
    return {
        "shape": [int(number) for number in re.findall(r"\d+", match["shape"])],
        "index": [_formula(item) for item in getattr(index, "elts", [index])],
        "index_shape": [int(number) for number in re.findall(r"\d+", match["slots"])],
        "thread": _formula(ast.parse(match["thread"], mode="eval").body),
        "threads": int(match["threads"]),
        "first_thread": int(match["first"] or 0),
        "replicas": int(match["replicas"]),
    }


def _formula(node: ast.expr) -> str:
    if isinstance(node, ast.Name):
        # The axes are called _i, _j, _k and so on.
        return f"i{ord(node.id[1]) - ord('i')}" if re.fullmatch("_[i-z]", node.id) else "replica"
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return f"({_formula(node.left)} {_OPERATORS[type(node.op)]} {_formula(node.right)})"
    if isinstance(node, ast.Call) and (operator := _CALLS.get(getattr(node.func, "attr", ""))):
        return f"({_formula(node.args[0])} {operator} {_formula(node.args[1])})"
    text = ast.unparse(node)
    return text if re.fullmatch(r"-?\d+", text) else UNKNOWN

"""Has Triton mark each statement and each assigned value of a debug build. Like `internals`, it uses private API."""

from __future__ import annotations

import ast
import contextlib
import inspect
import itertools
import math
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import triton.language as tl

from ...base.callers import is_users_code
from ...toolchain import value_marks
from . import internals
from .tensors import dtype_name

_tags = itertools.count()


def install(is_wanted: Callable[[], bool], keeps_values: bool) -> None:
    #: For the first statement of a body: the names that its function or its loop has just given values.
    entering: weakref.WeakKeyDictionary[ast.AST, list[str]] = weakref.WeakKeyDictionary()
    #: The generators that are inside an assignment, which may be translated as another.
    assigning: set[int] = set()

    @contextlib.contextmanager
    def visiting(generator: Any, node: ast.AST, place: tuple[str, int]) -> Iterator[None]:
        if (
            not isinstance(node, ast.stmt)
            or id(generator) in assigning
            or not is_wanted()
            or not is_users_code(place[0])
        ):
            yield
            return
        marker = _Marker(generator, place, keeps_values)
        marker.mark_values(entering.get(node, ()))
        if isinstance(node, ast.FunctionDef):
            entering[node.body[0]] = [each.arg for each in node.args.args]
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            marker.mark_statement(0 if hasattr(node, "body") else (node.end_lineno or node.lineno) - node.lineno)
        if isinstance(node, ast.For):
            entering[node.body[0]] = _stored(node.target)
        if not isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
            yield
            return
        assigning.add(id(generator))
        try:
            yield
        finally:
            assigning.remove(id(generator))
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        marker.mark_values([name for each in targets for name in _stored(each)])

    internals.watch_visits(visiting)


def _stored(target: ast.expr) -> list[str]:
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


class _Marker:
    def __init__(self, generator: Any, place: tuple[str, int], keeps_values: bool) -> None:
        self._generator, self._place = generator, place
        # Gluon wants a layout for each tensor, and so for the indices.
        self._keeps_values = keeps_values and not getattr(generator, "is_gluon", False)
        semantic = getattr(generator, "semantic", None)
        self._context = {"_semantic": semantic} if semantic else {"_builder": generator.builder}

    def _emit(self, text: str, operands: Sequence[Any] = ()) -> None:
        builder = self._generator.builder
        before = builder.get_loc()
        builder.set_loc(*self._place, 1)
        kind = (
            tl.block_type(tl.int32, list(operands[0].type.shape))
            if operands and operands[0].type.is_block()
            else tl.int32
        )
        handles = [each.handle for each in operands]
        builder.create_inline_asm(text, "=r" + ",r" * len(operands), handles, [kind.to_ir(builder)], False, 1)
        builder.set_loc(before)

    def mark_statement(self, further_lines: int) -> None:
        self._emit(f"{value_marks.STATEMENT} {self._place[1]} {self._place[1] + further_lines}")

    def mark_values(self, names: Sequence[str]) -> None:
        for name in names if self._keeps_values else ():
            value = internals.local(self._generator, name)
            if isinstance(value, tl.constexpr) and isinstance(value.value, (int, float)) and abs(value.value) < 2**63:
                value = tl.core.to_tensor(value, **self._context)
            if isinstance(value, tl.tensor) and _is_plain(value.dtype):
                self._mark_value(name, value)

    def _mark_value(self, name: str, value: Any) -> None:
        shape, tag = [int(size) for size in value.shape], next(_tags)
        if shape:
            index = tl.reshape(tl.arange(0, math.prod(shape), **self._context), shape, **self._context)
        else:
            index = tl.core.to_tensor(0, **self._context)
        operands = [index, *self._words(value)]
        self._emit(value_marks.element_comment(tag, [f"${at}" for at, _ in enumerate(operands, 1)]), operands)
        source, first = inspect.getsourcelines(self._generator.jit_fn.fn)
        dtype = dtype_name(value.dtype)
        self._emit(
            value_marks.value_comment(tag, name, dtype, shape, self._place[0], range(first, first + len(source)))
        )

    def _words(self, value: Any) -> list[Any]:
        def cast(tensor: Any, dtype: Any, keeps_bits: bool = False) -> Any:
            return tl.cast(tensor, dtype, bitcast=keeps_bits, **self._context)

        width = 64 if value.dtype.is_ptr() else value.dtype.primitive_bitwidth
        bits = value if width == 1 else cast(value, getattr(tl, f"uint{width}"), not value.dtype.is_ptr())
        halves = [bits, bits.__rshift__(32, **self._context)] if width == 64 else [bits]
        return [cast(half, tl.uint32) for half in halves]


def _is_plain(dtype: Any) -> bool:
    return bool(not dtype.element_ty.is_block() if dtype.is_ptr() else dtype.is_int() or dtype.is_floating())

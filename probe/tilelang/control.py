"""Which blocks and threads run each statement, and the global memory that it touches."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..protocol import Json
from . import ir, sites
from .formulas import UNKNOWN, formula, size
from .internals import tirx


class _Context(NamedTuple):
    loops: tuple[Json, ...] = ()
    guards: tuple[str, ...] = ()


class _Walk:
    """Visits the statements of one launch along with the loops and conditions around them."""

    def __init__(self) -> None:
        self.names: dict[Any, str] = {}

    def text(self, expression: Any) -> str:
        return formula(expression, self.names)

    def run(self, statement: Any, context: _Context) -> Iterator[tuple[Any, Any, _Context]]:
        """Yields (statement, the part of it that touches memory, context)."""
        axis = ir.thread_axis(statement)
        if axis is not None:
            self.names[axis[1]] = axis[0]
        elif isinstance(statement, tirx.For):
            yield statement, statement.extent, context
            name = self.names[statement.loop_var] = f"v{len(self.names)}"
            parallel = statement.kind in (tirx.ForKind.PARALLEL, tirx.ForKind.VECTORIZED)
            loop = {"name": name, "start": self.text(statement.min), "extent": self.text(statement.extent)}
            context = context._replace(loops=(*context.loops, {**loop, "parallel": parallel}))
        elif isinstance(statement, tirx.IfThenElse):
            yield statement, statement.condition, context
            condition = self.text(statement.condition)
            for branch, guard in zip(ir.children(statement), (condition, f"({condition} == 0)")):
                yield from self.run(branch, context._replace(guards=(*context.guards, guard)))
            return
        elif isinstance(statement, tirx.While):
            context = context._replace(guards=(*context.guards, UNKNOWN))
        elif ir.is_leaf(statement):
            yield statement, statement, context
            if isinstance(statement, tirx.Bind):
                self.names[statement.var] = self._bound(statement.value)
        for child in ir.children(statement):
            yield from self.run(child, context)

    def _bound(self, value: Any) -> str:
        if ir.call_name(value) == "launch_thread_idx":
            return "threadIdx." + "xyz"[int(value.args[0])]
        return self.text(value)


def global_accesses(launch: Any) -> list[Json]:
    walk = _Walk()
    return [
        {
            "site": sites.of(statement),
            "buffer": str(access.buffer.name),
            "shape": [size(extent) for extent in access.buffer.shape],
            "reads": access.reads,
            "writes": access.writes,
            "start": [walk.text(index) for index in access.start],
            "extent": [walk.text(extent) for extent in access.extent],
            "loops": context.loops,
            "guards": context.guards,
        }
        for statement, part, context in walk.run(launch, _Context())
        for access in ir.accesses(part)
        if access.buffer.scope() == "global"
    ]


def work(launch: Any) -> list[Json]:
    """Each statement that moves data, with the scopes it touches and its conditions on the thread index."""
    result = []
    for statement, part, context in _Walk().run(launch, _Context()):
        accesses = ir.accesses(part) if ir.is_leaf(statement) else []
        if accesses:
            result.append(
                {
                    "site": sites.of(statement),
                    "operation": ir.call_name(statement.value),
                    "reads": sorted({str(access.buffer.scope()) for access in accesses if access.reads}),
                    "writes": sorted({str(access.buffer.scope()) for access in accesses if access.writes}),
                    "guards": [guard for guard in context.guards if "threadIdx" in guard],
                }
            )
    return result

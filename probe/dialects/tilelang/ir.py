"""Small helpers for reading TIR."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from .internals import tirx

_READ, _WRITE = 1, 2


class Access(NamedTuple):
    buffer: Any
    start: list[Any]
    extent: list[Any]
    reads: bool
    writes: bool


def children(statement: Any) -> list[Any]:
    if isinstance(statement, tirx.SeqStmt):
        return list(statement.seq)
    if isinstance(statement, tirx.IfThenElse):
        return [branch for branch in (statement.then_case, statement.else_case) if branch is not None]
    if isinstance(statement, tirx.SBlockRealize):
        return [statement.block]
    body = getattr(statement, "body", None)
    return [] if body is None else [body]


def statements(root: Any) -> Iterator[Any]:
    """All statements in source order. It is far quicker than a visitor, which enters expressions too."""
    stack = [root]
    while stack:
        statement = stack.pop()
        yield statement
        stack.extend(reversed(children(statement)))


def functions(module: Any) -> list[Any]:
    return [function for function in module.functions.values() if isinstance(function, tirx.PrimFunc)]


def call_name(node: Any) -> str:
    """`copy` for a call of tl.tileop.copy; empty for anything that is not a call."""
    return str(getattr(node.op, "name", "")).rpartition(".")[2] if isinstance(node, tirx.Call) else ""


def is_leaf(statement: Any) -> bool:
    return isinstance(statement, (tirx.Evaluate, tirx.BufferStore, tirx.Bind))


def own_part(leaf: Any) -> Any:
    """Without the statements that follow it, which an old `Bind` holds."""
    return leaf.value if isinstance(leaf, tirx.Bind) else leaf


def thread_axis(statement: Any) -> tuple[str, Any, Any] | None:
    """(tag, variable, extent) if the statement opens a block or thread axis."""
    if isinstance(statement, tirx.For) and statement.thread_binding is not None:
        return str(statement.thread_binding.thread_tag), statement.loop_var, statement.extent
    if isinstance(statement, tirx.AttrStmt) and statement.attr_key == "thread_extent":
        return str(statement.node.thread_tag), statement.node.var, statement.value
    return None


def launches(statement: Any) -> list[Any]:
    """The outermost statement of each T.Kernel."""
    if thread_axis(statement) is not None:
        return [statement]
    return [launch for child in children(statement) for launch in launches(child)]


def accesses(node: Any) -> list[Access]:
    """The buffer regions that a leaf statement or an expression touches."""
    found: dict[Any, Access] = {}

    def visit(item: Any) -> None:
        if isinstance(item, (tirx.BufferLoad, tirx.BufferStore)):
            store = isinstance(item, tirx.BufferStore)
            spans = [span_of(index) for index in item.indices]
            found[item] = Access(item.buffer, [at for at, _ in spans], [size for _, size in spans], not store, store)
        elif isinstance(item, tirx.Call) and len(item.args) > 0 and item.args[0] in found:
            # A load as the first argument of these calls only names where the access starts.
            name, access = call_name(item), found[item.args[0]]
            if name == "region":
                mask, extent = int(item.args[1]), list(item.args)[2:]
                extent = ([1] * len(access.start) + extent)[len(extent) :]
            elif name == "access_ptr":
                mask, extent = int(item.args[2]), [*access.extent[:-1], item.args[1]]
            else:
                return
            found[item.args[0]] = access._replace(extent=extent, reads=bool(mask & _READ), writes=bool(mask & _WRITE))

    tirx.stmt_functor.post_order_visit(node, visit)
    return list(found.values())


def span_of(index: Any) -> tuple[Any, Any]:
    """Where a scalar or vector index starts, and how many elements it spans."""
    if isinstance(index, tirx.Ramp):
        return index.base, (index.lanes - 1) * index.stride + 1
    return index, 1

"""Reads buffers, layouts, launches and instructions out of the IR, as JSON."""

from __future__ import annotations

from typing import Any

from ...base.protocol import Json
from . import ir, sites
from .formulas import formula, size
from .internals import allocation, first_thread, tirx


def _scope(buffer: Any) -> str:
    return str(buffer.scope())


def _allocated(body: Any) -> list[Any]:
    found = []
    for statement in ir.statements(body):
        if isinstance(statement, tirx.SBlock):
            found += list(statement.alloc_buffers)
        elif isinstance(statement, tirx.AllocBuffer):
            found.append(statement.buffer)
    return found


def _buffers(function: Any) -> list[tuple[Any, bool]]:
    """With whether each is a parameter."""
    parameters = [(function.buffer_map[name], True) for name in function.params if name in function.buffer_map]
    return parameters + [(buffer, False) for buffer in _allocated(function.body)]


def storage(function: Any) -> list[Json]:
    """For each of `buffers`, the name of its memory, which a view takes over, and the number of its launch."""
    launches = {buffer: at for at, launch in enumerate(ir.launches(function.body)) for buffer in _allocated(launch)}
    return [{"name": str(buffer.data.name), "launch": launches.get(buffer)} for buffer, _ in _buffers(function)]


def buffers(function: Any) -> list[Json]:
    return [
        {
            "name": str(buffer.name),
            "site": sites.of_buffer(buffer),
            "parameter": is_parameter,
            "shape": [size(extent) for extent in buffer.shape],
            "dtype": str(buffer.dtype),
            "scope": _scope(buffer),
        }
        for buffer, is_parameter in _buffers(function)
    ]


def layout(found: Any) -> Json:
    shape = [size(extent) for extent in found.get_input_shape()]
    # A replicated layout's variables start with the replica. That of a loop may use the variables of loops around it.
    spellings = ["replica", *(f"i{axis}" for axis in range(len(shape)))]
    names = dict(zip(reversed(list(found.get_forward_vars())), reversed(spellings)))
    result: Json = {
        "shape": shape,
        "index": [formula(index, names) for index in found.index],
        "index_shape": [size(extent) for extent in found.get_output_shape()],
    }
    if hasattr(found, "get_thread_size"):
        result["thread"] = formula(found.thread, names)
        result["threads"] = size(found.get_thread_size())
        result["first_thread"] = size(first_thread(found))
        result["replicas"] = size(found.replicate_size)
    return result


def layouts(function: Any) -> Json:
    """The layouts of buffers and parallel loops, from the IR that layout inference leaves."""
    known: dict[Any, Any] = {}
    allocated, loops = [], []
    for statement in ir.statements(function.body):
        if isinstance(statement, tirx.SBlock):
            allocated += list(statement.alloc_buffers)
            if not known and "layout_map" in statement.annotations:
                known = dict(statement.annotations["layout_map"].items())
        elif isinstance(statement, tirx.For) and "parallel_loop_layout" in statement.annotations:
            loops.append({"site": sites.of(statement), "layout": layout(statement.annotations["parallel_loop_layout"])})
    placed = [
        {
            "name": str(buffer.name),
            "site": sites.of_buffer(buffer),
            "shape": [size(extent) for extent in buffer.shape],
            "layout": layout(known[buffer]) if buffer in known else None,
        }
        for buffer in allocated
    ]
    return {"buffers": placed, "loops": loops}


def geometry(launch: Any) -> Json:
    extents: dict[str, int | str] = {}
    for statement in ir.statements(launch):
        axis = ir.thread_axis(statement)
        if axis is not None:
            extents.setdefault(axis[0], size(axis[2]))
        elif isinstance(statement, tirx.SBlock) and "tl.launch_threads" in statement.annotations:
            for name, extent in zip("xyz", statement.annotations["tl.launch_threads"]):
                extents.setdefault(f"threadIdx.{name}", size(extent))
    return {
        "grid": [extents.get(f"blockIdx.{name}", 1) for name in "xyz"],
        "block": [extents.get(f"threadIdx.{name}", 1) for name in "xyz"] if "threadIdx.x" in extents else None,
    }


def loops(function: Any) -> list[Json]:
    """The pipelined and serial loops as traced."""
    return [
        {"site": sites.of(loop), "extent": size(loop.extent), "stages": int(loop.annotations.get("num_stages", 0))}
        for loop in ir.statements(function.body)
        if isinstance(loop, tirx.For) and loop.kind == tirx.ForKind.SERIAL
    ]


def shared_memory(unmerged: Any, merged: Any) -> list[Json]:
    """The shared buffers of one device function: their sizes before they are merged, and their places after."""
    offsets = {
        item.var: size(item.value.args[1])
        for item in ir.statements(merged.body)
        if isinstance(item, tirx.Bind) and ir.call_name(item.value) == "handle_add_byte_offset"
    }
    allocated = [buffer for buffer in map(allocation, ir.statements(unmerged.body)) if buffer is not None]
    # A lone buffer is not moved. 0.1.9 folds the offsets of the others into their indices.
    alone = 0 if offsets or sum(_scope(buffer) == "shared.dyn" for buffer in allocated) == 1 else None
    return [
        {
            "name": str(buffer.name),
            "shape": [size(extent) for extent in buffer.shape],
            "bits": buffer.dtype.bits * buffer.dtype.lanes,
            "offset": offsets.get(buffer.data, alone) if _scope(buffer) == "shared.dyn" else None,
            "static": _scope(buffer) != "shared.dyn",
        }
        for buffer in allocated
        if _scope(buffer).startswith("shared") and not _scope(buffer).endswith("tmem")
    ]


def _constant(argument: Any) -> str:
    """An intrinsic's argument: a literal, `*BITS` for a pointer to elements of that width, or nothing."""
    if isinstance(argument, (tirx.StringImm, tirx.IntImm)):
        return str(argument.value)
    if ir.call_name(argument) == "address_of":
        return f"*{argument.args[0].dtype.bits}"
    return ""


def instructions(function: Any) -> list[Json]:
    """For each site of a lowered function, its intrinsics and the widths of its loads and stores."""
    calls: dict[int, dict[tuple[str, ...], None]] = {}
    moves: dict[int, dict[tuple[str, bool, int], None]] = {}
    for statement in filter(ir.is_leaf, ir.statements(function.body)):
        nodes: list[Any] = []
        tirx.stmt_functor.post_order_visit(ir.own_part(statement), nodes.append)
        named = [(ir.call_name(node), node) for node in nodes if isinstance(node, tirx.Call)]
        pointers = {call.args[0] for name, call in named if name == "address_of"}

        site = sites.of(statement)
        site_calls, site_moves = calls.setdefault(site, {}), moves.setdefault(site, {})
        for name, call in named:
            if not name.startswith(("bitwise_", "shift_", "address_of")):
                site_calls[(name, *map(_constant, call.args))] = None
        for node in nodes:
            if isinstance(node, (tirx.BufferLoad, tirx.BufferStore)) and node not in pointers:
                store = isinstance(node, tirx.BufferStore)
                dtype = node.value.dtype if store else node.dtype
                site_moves[(_scope(node.buffer), store, dtype.bits * dtype.lanes)] = None
    return [
        {
            "site": site,
            "calls": list(calls[site]),
            "moves": [{"scope": scope, "store": store, "bits": bits} for scope, store, bits in moves[site]],
        }
        for site in calls
    ]

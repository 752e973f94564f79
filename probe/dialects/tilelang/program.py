"""One launch as a flat list of operations, in the form that analysis/model/program.h describes."""

from __future__ import annotations

from typing import Any

from ...base.protocol import Json
from . import facts, ir, sites
from .formulas import UNKNOWN, formula, is_integer, size
from .internals import tirx

_TOP = -1
_Guards = tuple[str, ...]


def describe(launch: Any, scopes: tuple[str, ...] = ("",)) -> Json:
    """Accesses are listed for the buffers whose scope starts with one of `scopes`."""
    walk = _Walk(scopes)
    walk.statement(launch, _TOP)
    found = {"buffers": walk.buffers, "controls": walk.controls, "operations": walk.operations}
    return {"site": sites.of(launch), **facts.geometry(launch), **found}


class _Walk:
    def __init__(self, scopes: tuple[str, ...]) -> None:
        self.buffers: list[Json] = []
        self.controls: list[Json] = []
        self.operations: list[Json] = []
        self._scopes = scopes
        self._names: dict[Any, str] = {}
        self._inputs: dict[Any, list[str]] = {}  # of each bound variable that is no plain formula
        self._numbers: dict[Any, int] = {}  # by buffer, and by the pointer to its storage
        self._layouts: dict[Any, Any] = {}
        self._own_padding: set[Any] = set()
        self._reducers: set[Any] = set()  # of the older kind, which pass for fragments
        self._operation: Json = {}

    def statement(self, statement: Any, control: int) -> None:
        axis = ir.thread_axis(statement)
        if axis is not None:
            self._names[axis[1]] = axis[0]
        elif isinstance(statement, tirx.For):
            self._add(statement, "header", statement.extent, control)
            control = self._loop(statement, control)
        elif isinstance(statement, tirx.IfThenElse):
            self._add(statement, "header", statement.condition, control)
            condition, other = self._text(statement.condition), _TOP
            for branch, guard in zip(ir.children(statement), (condition, f"({condition} == 0)")):
                other = self._control(statement, control, form="branch", condition=guard, other=other)
                self.statement(branch, other)
            return
        elif isinstance(statement, tirx.While):
            self._add(statement, "header", statement.condition, control)
            control = self._control(statement, control, form="while")
        elif isinstance(statement, tirx.SBlock):
            self._block(statement)
        elif isinstance(statement, tirx.AllocBuffer):
            self._buffer(statement.buffer)
        elif isinstance(statement, tirx.BufferStore):
            self._add(statement, "store", statement, control)
        elif isinstance(statement, tirx.Evaluate):
            self._add(statement, ir.call_name(statement.value), statement.value, control)
        elif isinstance(statement, tirx.Bind):
            self._bind(statement, control)
        for child in ir.children(statement):
            self.statement(child, control)

    def _text(self, expression: Any) -> str:
        return formula(expression, self._names)

    def _control(self, statement: Any, parent: int, **fields: Any) -> int:
        self.controls.append({"site": sites.of(statement), "parent": parent, **fields})
        return len(self.controls) - 1

    def _loop(self, loop: Any, parent: int) -> int:
        name, around = str(loop.loop_var.name), parent
        while around != _TOP:  # a macro's loop may have the name of one around its call
            taken = self.controls[around].get("variable") == name
            name, around = (name + "_", parent) if taken else (name, self.controls[around]["parent"])
        bounds = {"start": self._text(loop.min), "extent": self._text(loop.extent)}
        self._names[loop.loop_var] = name
        notes = loop.annotations
        layout = facts.layout(notes["parallel_loop_layout"]) if "parallel_loop_layout" in notes else None
        if layout and layout["shape"] == [1] and layout["replicas"] == 1:
            # TileLang wraps a lone store in a loop of one iteration, run by every thread that its predicate admits.
            self._names[loop.loop_var] = "0"
            return self._control(
                loop, parent, form="branch", condition=self._text(notes.get("parallel_loop_predicate", 1))
            )
        return self._control(
            loop,
            parent,
            form={tirx.ForKind.PARALLEL: "parallel", tirx.ForKind.VECTORIZED: "vector"}.get(loop.kind, "serial"),
            variable=name,
            stages=int(notes.get("num_stages", 0)),
            reordered="tl_pipeline_order" in notes,
            layout=layout,
            **bounds,
        )

    def _block(self, block: Any) -> None:
        if not self._layouts and "layout_map" in block.annotations:
            self._layouts = dict(block.annotations["layout_map"].items())
        self._own_padding.update(block.annotations.get("safe_value_map", {}).keys())
        self._reducers.update(block.annotations.get("reducer_info", {}).keys())
        for buffer in block.alloc_buffers:
            self._buffer(buffer)

    def _buffer(self, buffer: Any) -> int:
        if buffer not in self._numbers:
            self._numbers[buffer] = len(self.buffers)
            scope = "local.reducer" if buffer.data in self._reducers else str(buffer.scope())
            is_spread = scope == "local.fragment" and buffer in self._layouts
            self.buffers.append(
                {
                    "name": str(buffer.name),
                    "site": sites.of_buffer(buffer),
                    "shape": [size(extent) for extent in buffer.shape] if self._scopes == ("",) else [],
                    "dtype": str(buffer.dtype),
                    "scope": scope,
                    "storage": self._numbers.setdefault(buffer.data, len(self.buffers)),
                    "own_padding": buffer.data in self._own_padding,
                    "layout": facts.layout(self._layouts[buffer]) if is_spread else None,
                }
            )
        return self._numbers[buffer]

    def _bind(self, bind: Any, control: int) -> None:
        if ir.call_name(bind.value) == "launch_thread_idx":
            self._names[bind.var] = "threadIdx." + "xyz"[int(bind.value.args[0])]
            return
        self._add(bind, "bind", bind.value, control)
        self._names[bind.var] = self._text(bind.value)
        self._inputs[bind.var] = self._operation["inputs"]

    def _add(self, statement: Any, name: str, subject: Any, control: int) -> None:
        operation: Json = {"name": name, "accesses": [], "calls": [], "inputs": [], "arguments": []}
        self._operation = operation
        if name == "store":
            self._scan(subject.value, ())
            self._access(subject, (), bits=_bits(subject.value), reads=False, writes=True)
        else:
            self._scan(subject, ())
        if operation["accesses"] or operation["calls"] or name not in ("store", "bind", "header"):
            if isinstance(statement, tirx.Evaluate) and name:
                operation["arguments"] = self._arguments(subject)
            self.operations.append({"site": sites.of(statement), "control": control, **operation})

    def _arguments(self, call: Any) -> list[str]:
        return [str(item.value) if isinstance(item, tirx.StringImm) else self._text(item) for item in call.args]

    def _scan(self, node: Any, guards: _Guards) -> None:
        """Notes what an expression touches, and the integers that its value depends on."""
        if isinstance(node, (tirx.IntImm, tirx.FloatImm, tirx.StringImm)) or not isinstance(node, tirx.PrimExpr):
            return
        operation = self._operation
        if is_integer(node) and UNKNOWN not in (text := self._text(node)):
            operation["inputs"].append(text)
        elif isinstance(node, tirx.Var):
            operation["inputs"] += self._inputs.get(node, [])
            if node in self._numbers:
                operation["accesses"].append({"buffer": self._numbers[node], "form": "pointer", "guards": guards})
        elif isinstance(node, tirx.BufferLoad):
            self._access(node, guards, bits=_bits(node), reads=True, writes=False)
        elif isinstance(node, tirx.Call):
            self._call(node, guards)
        elif isinstance(node, tirx.Select):
            self._choice([node.condition, node.true_value, node.false_value], guards)
        elif isinstance(node, (tirx.And, tirx.Or)):
            self._scan(node.a, guards)
            self._scan(node.b, (*guards, f"({self._text(node.a)} {'!=' if isinstance(node, tirx.And) else '=='} 0)"))
        else:
            if isinstance(node, (tirx.Max, tirx.Min)):
                operation["calls"].append(type(node).__name__.lower())
            parts = [getattr(node, field, None) for field in ("a", "b", "value", "base", "body")]
            for part in parts + list(getattr(node, "vectors", ())):
                self._scan(part, guards)

    def _choice(self, operands: list[Any], guards: _Guards) -> None:
        self._operation["calls"].append("if_then_else")
        condition = self._text(operands[0])
        for operand, extra in zip(operands, ((), (condition,), (f"({condition} == 0)",))):
            self._scan(operand, guards + extra)

    def _call(self, call: Any, guards: _Guards) -> None:
        name, arguments = ir.call_name(call), list(call.args)
        if name == "if_then_else":
            self._choice(arguments, guards)
        elif name == "region":
            self._access(arguments[0], guards, form="tile", **self._use(call))
        else:
            external = name.startswith("call_") and isinstance(arguments[0], tirx.StringImm)
            self._operation["calls"].append(str(arguments[0].value) if external else name)
            # What is called for its effect may write to an element that it is given, as tvm_thread_allreduce does.
            takes_references = self._operation["name"] == name and not name.startswith(("atomic_", "fill"))
            for argument in [call] if _is_pointer(call) else arguments:
                if _is_pointer(argument):
                    use = self._use(argument) if ir.call_name(argument) == "access_ptr" else {}
                    self._access(argument.args[0], guards, form="pointer", via=[name, *self._arguments(call)], **use)
                elif takes_references and isinstance(argument, tirx.BufferLoad):
                    self._access(argument, guards, form="pointer")
                else:
                    self._scan(argument, guards)

    def _use(self, call: Any) -> Json:
        """What a region or a pointer says of the access that starts at its first argument."""
        use = ir.accesses(call)[-1]
        return {"extent": [self._text(item) for item in use.extent], "reads": use.reads, "writes": use.writes}

    def _access(self, node: Any, guards: _Guards, **fields: Any) -> None:
        inputs = len(self._operation["inputs"])
        is_listed = str(node.buffer.scope()).startswith(self._scopes)
        spans = [ir.span_of(index) for index in node.indices]
        start = [self._text(at) for at, _ in spans] if is_listed else []
        for (index, _), text in zip(spans, start):
            if UNKNOWN in text:
                self._scan(index, guards)
        self._operation["inputs"][inputs:] = start if fields.get("reads") else []
        if is_listed:
            extent = [self._text(count) for _, count in spans]
            access = {"buffer": self._buffer(node.buffer), "form": "element", "start": start, "extent": extent}
            self._operation["accesses"].append({**access, "guards": guards, **fields})


def _is_pointer(node: Any) -> bool:
    return ir.call_name(node) in ("address_of", "access_ptr") and isinstance(node.args[0], tirx.BufferLoad)


def _bits(value: Any) -> int:
    return int(value.dtype.bits * value.dtype.lanes)

"""What one thread of a stopped launch can see."""

from __future__ import annotations

import copy
import math
import re

from ...base.protocol import Json
from ..source import SourceVariable
from . import expressions
from .stepper import SPACES, Extent, Stepper
from .subject import Subject, index_at
from .symbols import Symbols
from .values import DebugError, Pointer, Value, bits_of, decode, dtype_of, spell

_UNSET = (1 << 64) - 1
_MOST_CHILDREN, _PREVIEWED = 1024, 4


def marked_element(
    stepper: Stepper, subject: Subject, block: int, number: int, element: int
) -> tuple[Value, int] | None:
    """Of that variable of the marks: the value and a thread that has it. None until it is assigned."""
    if not (assignment := _assignment(stepper, subject, block, 0, number)):
        return None
    first, stride = _marked(subject)[number]["word"], assignment["stride"]
    names = [f"%mark{first + word}" for word in range(assignment["count"] * stride)]
    words = stepper.registers(names, block, 0, math.prod(subject.call.block))
    if element not in (indices := words[::stride]):
        return None
    at = indices.index(element) * stride
    bits = words[at + 1] | (words[at + 2] << 32 if stride > 2 else 0)
    dtype = assignment["dtype"]
    return Pointer(bits, dtype[1:]) if dtype.startswith("*") else decode(bits, dtype), at // len(names)


def _marked(subject: Subject) -> list[Json]:
    return list((subject.program.marked_values or {}).get("variables", ()))


def _assignment(stepper: Stepper, subject: Subject, block: int, thread: int, number: int) -> Json | None:
    assignments = _marked(subject)[number]["assignments"]
    latest = next(iter(stepper.registers([f"%mark{1 + number}"], block, thread)), 0)
    return dict(assignments[latest - 1]) if 0 < latest <= len(assignments) else None


class Frame:
    def __init__(
        self, subject: Subject, symbols: Symbols, stepper: Stepper, block: int, thread: int, line: int
    ) -> None:
        """`line` is of the PTX."""
        self._subject, self._symbols, self._stepper = subject, symbols, stepper
        self.block, self.thread, self.line = block, thread, line
        self._hidden_calls = 0

    def caller(self, depth: int) -> Frame:
        frame = copy.copy(self)
        frame._hidden_calls = depth
        return frame

    def _register(self, name: str) -> int:
        if name not in self._stepper.register_table:
            return _UNSET
        return next(iter(self._stepper.registers([name], self.block, self.thread)), _UNSET)

    def _source_variables(self) -> dict[str, SourceVariable]:
        source, line = self._subject.program.source, self._symbols.source_line(self.line)
        return {each.name: each for each in (source.variables if source else ()) if line in each.scope}

    def _source_variable(self, name: str) -> SourceVariable | None:
        """TileLang numbers the copies that it makes of a variable, as of a loop's for each role of the warps."""
        variables = self._source_variables()
        copies = [each for each in variables.values() if re.fullmatch(rf"{re.escape(name)}_\d+", each.name)]
        return variables.get(name) or (copies[0] if len(copies) == 1 else None)

    def _marked_variables(self) -> dict[str, tuple[int, Json]]:
        """Those of the innermost function hide its callers'."""
        variables = _marked(self._subject)
        frames = self._symbols.frames(self.line) if variables else []
        return {
            variable["name"]: (number, assignment)
            for file, line in frames[: len(frames) - self._hidden_calls]
            for number, variable in enumerate(variables)
            if variable["file"] == file and variable["first"] <= line <= variable["last"]
            if (assignment := _assignment(self._stepper, self._subject, self.block, self.thread, number))
        }

    def tensors(self) -> dict[str, Pointer]:
        return {
            name: Pointer(
                buffer.storage + buffer.start,
                str(tensor.dtype).removeprefix("torch."),
                tuple(tensor.shape),
                tensor.stride(),
            )
            for name, buffer, tensor in self._subject.call.tensors
            if tensor is not None and tensor.dim() > 0 and tensor.numel() > 0
        }

    def _typed(self, name: str) -> tuple[Value, str]:
        call = self._subject.call
        if builtin := re.fullmatch(r"(threadIdx|blockIdx|blockDim|gridDim)\.([xyz])", name):
            indices = {"threadIdx": index_at(self.thread, call.block), "blockIdx": index_at(self.block, call.grid)}
            return {**indices, "blockDim": call.block, "gridDim": call.grid}[builtin[1]][
                "xyz".index(builtin[2])
            ], "uint32"
        if name in self._stepper.register_table:
            return self._register(name), f"uint{self._stepper.register_table[name][1]}"
        if variable := self._source_variable(name):
            bits, dtype = self._register(variable.register), dtype_of(variable.type)
            if variable.is_pointer:
                return Pointer(bits, dtype, (variable.length,) if variable.length else ()), dtype
            if bits == _UNSET and bits_of(dtype) < 64:
                raise DebugError(f"{name} has not been set yet")
            return decode(bits, dtype), dtype
        if found := self._marked_variables().get(name):
            number, assignment = found
            if assignment["shape"]:
                raise DebugError(f"{name} is a tile. See it among the tiles, or name an element")
            words = [
                self._register(f"%mark{_marked(self._subject)[number]['word'] + at}")
                for at in (1, assignment["stride"] - 1)
            ]
            bits, dtype = words[0] | words[1] << 32, assignment["dtype"]
            return Pointer(bits, dtype[1:]) if dtype.startswith("*") else decode(bits, dtype), dtype.lstrip("*")
        if tensor := self.tensors().get(name):
            return tensor, tensor.dtype
        raise DebugError(f"There is no {name} here")

    def named(self, name: str) -> Value:
        return self._typed(name)[0]

    def element(self, name: str, index: list[int]) -> Value:
        number, assignment = self._marked_variables().get(name, (0, {"shape": []}))
        if shape := assignment["shape"]:
            strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
            found = marked_element(
                self._stepper, self._subject, self.block, number, _offset(name, index, shape, strides)
            )
            if found is None:
                raise DebugError(f"No thread holds {name}{index}")
            return found[0]
        # A kernel may move its pointer, and an element must be the one that the tensor's tile shows.
        pointer = self.tensors().get(name) or self.named(name)
        if not isinstance(pointer, Pointer):
            raise DebugError(f"{name} has no elements")
        is_flat = len(index) == 1 and len(pointer.shape) != 1
        return self.load(pointer, index[0] if is_flat else _offset(name, index, pointer.shape, pointer.strides))

    def load(self, pointer: Pointer, offset: int) -> Value:
        width = bits_of(pointer.dtype) // 8
        found = self._stepper.read(self.extent("generic", pointer.address + offset * width, width))
        if len(found) < width:
            raise DebugError(f"There is no memory of this launch at {pointer.address + offset * width:#x}")
        return decode(int.from_bytes(found, "little"), pointer.dtype)

    def extent(self, space: str, address: int, size: int) -> Extent:
        """A pointer says itself which space it is in."""
        own = "generic" if address >> 32 else space
        return Extent(self.block, address % (1 << 64), size, self.thread, SPACES.index(own))

    def address(self, text: str) -> int:
        value = expressions.evaluate(text, self)
        if isinstance(value, float):
            raise DebugError(f"'{text}' is not an address")
        return value.address if isinstance(value, Pointer) else value

    def describe(self, text: str) -> Json:
        value, dtype = self._typed(text) if text.isidentifier() else (expressions.evaluate(text, self), "")
        if not isinstance(value, Pointer):
            return {"name": text, "value": spell(value, dtype), "type": dtype}
        if len(value.shape) != 1 or not value.dtype:
            return {"name": text, "value": spell(value), "type": f"{value.dtype or 'void'} *"}
        items = [spell(self.element(text, [at]), dtype) for at in range(min(value.shape[0], _MOST_CHILDREN))]
        preview = ", ".join(items[:_PREVIEWED] + ["..."] * (value.shape[0] > _PREVIEWED))
        children = [{"name": f"[{at}]", "value": item, "type": dtype} for at, item in enumerate(items)]
        return {"name": text, "value": f"{{{preview}}}", "type": f"{dtype} [{value.shape[0]}]", "children": children}

    def variables(self) -> list[Json]:
        scalars = [name for name, (_, assignment) in self._marked_variables().items() if not assignment["shape"]]
        found = []
        for name in (*self._source_variables(), *scalars):
            try:
                found.append(self.describe(name))
            except DebugError as error:
                found.append({"name": name, "value": str(error)})
        return found

    def registers(self) -> list[Json]:
        table = self._stepper.register_table
        names = [name for name in table if not name.startswith(("%mark", "%variable"))]
        names.sort(key=lambda name: (name.rstrip("0123456789"), len(name), name))
        values = self._stepper.registers(names, self.block, self.thread)
        return [
            {"name": name, "value": str(value) if table[name][1] == 1 else hex(value)}
            for name, value in zip(names, values)
        ]


def _offset(
    name: str, index: list[int], shape: tuple[int, ...] | list[int], strides: tuple[int, ...] | list[int]
) -> int:
    if len(index) != len(shape) or not all(0 <= at < size for at, size in zip(index, shape)):
        raise DebugError(f"{name} has the shape {list(shape)}, and no element {index}")
    return sum(at * stride for at, stride in zip(index, strides))

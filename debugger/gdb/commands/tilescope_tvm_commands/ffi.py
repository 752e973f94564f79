"""Objects of a TVM built on tvm-ffi. Only the printer, and the getters of unusual fields, run in the program."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from . import memory
from .calls import Caller
from .dtypes import dtype_name
from .model import NONE, Field, Problem, Runtime, Value, string_value
from .type_table import FIRST_OBJECT_INDEX, FieldInfo, TypeTable

_HEADER_SIZE = 24
_ANY_SIZE = 16
_INT, _BOOL, _FLOAT, _DTYPE, _DEVICE, _RAW_STRING, _SMALL_STRING, _SMALL_BYTES = 1, 2, 3, 5, 6, 8, 11, 12
_STRINGS = ("ffi.String", "ffi.Bytes")
_ARRAYS = ("ffi.Array", "ffi.List", "ffi.Shape")
_MAPS = ("ffi.Map", "ffi.Dict")


def _any(index: int, payload: bytes) -> bytes:
    return struct.pack("<iI8s", index, 0, payload)


class FfiRuntime(Runtime):
    def __init__(self, table: TypeTable, caller: Caller) -> None:
        self._table = table
        self._caller = caller
        self._printer = 0

    def object_at(self, address: int) -> Value | None:
        if address % 8 or not memory.readable(address, _HEADER_SIZE):
            return None
        strong, weak, index, deleter = memory.unpack("IIi4xQ", address)
        # All strong references share one weak one. The upper half of a pointer is zero or far larger, which tells
        # a reference, or a block on one of malloc's free lists, from an object.
        if not (0 < strong < 1 << 30 and 0 < weak < 256 and index >= FIRST_OBJECT_INDEX and memory.readable(deleter)):
            return None
        key = self._table.key(index)
        if key in _STRINGS:
            return string_value(key, memory.byte_array(address + _HEADER_SIZE), address)
        return Value(key, address) if key else None

    def any_at(self, address: int) -> Value | None:
        if not memory.readable(address, _ANY_SIZE):
            return None
        raw = memory.read(address, _ANY_SIZE)
        index, length, pointer = struct.unpack("<iIQ", raw)
        if index == _SMALL_STRING and 0 < length < 8 and len(raw[8:].rstrip(b"\0")) == length:
            return self.from_any(raw)
        held = self.object_at(pointer) if index >= FIRST_OBJECT_INDEX and length == 0 else None
        return held if held and _type_index(held) == index else None

    def from_any(self, raw: bytes) -> Value:
        index, length, number = struct.unpack("<iIq", raw)
        payload, pointer = raw[8:], number & memory.ADDRESS_MASK
        if index >= FIRST_OBJECT_INDEX:
            return self.pointee(pointer)
        if index == 0:
            return NONE
        if index == _INT:
            return Value("int", text=str(number), plain=number)
        if index == _BOOL:
            return Value("bool", text=str(bool(number)))
        if index == _FLOAT:
            return Value("float", text=repr(struct.unpack("<d", payload)[0]))
        if index == _DTYPE:
            return Value("DataType", text=dtype_name(payload))
        if index == _DEVICE:
            return Value("Device", text="device(type={}, id={})".format(*struct.unpack("<ii", payload)))
        if index == _RAW_STRING:
            return string_value("const char*", memory.c_string(pointer))
        if index in (_SMALL_STRING, _SMALL_BYTES):
            return string_value(_STRINGS[index - _SMALL_STRING], payload[:length].decode(errors="backslashreplace"))
        key = self._table.key(index)
        if key is None:
            raise Problem(f"This Any has the unknown type index {index}: it may not be initialised yet.")
        return Value(key, text=hex(pointer))

    def _stored_any(self, address: int) -> Value:
        return self.from_any(memory.read(address, _ANY_SIZE))

    def fields(self, value: Value) -> list[Field]:
        infos = self._table.fields(_type_index(value)) if value.address else []
        return [Field(info.name, partial(self._field, value.address + info.offset, info)) for info in infos]

    def _field(self, address: int, info: FieldInfo) -> Value:
        raw = _stored_form(address, info)
        if raw is not None:
            return self.from_any(raw)
        result = self._caller.scratch()
        memory.write(result, bytes(_ANY_SIZE))
        self._check(self._caller.call_address(info.getter, address, result), f"Reading {info.name}")
        value = self._stored_any(result)
        if value.address:
            self._caller.afterwards("TVMFFIObjectDecRef", value.address)
            if memory.unpack("I", value.address)[0] == 1:
                # The getter made this object, so its address dies with the command.
                return replace(value, address=0, text=self.dump(value))
        return value

    def is_map(self, value: Value) -> bool:
        return bool(value.address) and value.type in _MAPS

    def length(self, value: Value) -> int | None:
        if value.address and value.type in _ARRAYS + _MAPS:
            return memory.word(value.address + _HEADER_SIZE + 8)
        return None

    def item(self, array: Value, index: int) -> Value:
        data = memory.word(array.address + _HEADER_SIZE)
        if array.type == "ffi.Shape":
            return self.from_any(_any(_INT, memory.read(data + 8 * index, 8)))
        return self._stored_any(data + _ANY_SIZE * index)

    def entries(self, mapping: Value) -> Iterator[tuple[Value, Value]]:
        # The layouts are those of tvm/ffi/container/map_base.h.
        data, size, slots = memory.unpack("3Q", mapping.address + _HEADER_SIZE)
        small = slots >> 63
        slot = 0 if small else memory.word(mapping.address + _HEADER_SIZE + 40)
        for _ in range(size):
            # A dense map has blocks of 16 tag bytes and 16 items: a key, a value, the previous slot and the next.
            entry = data + 32 * slot if small else data + slot // 16 * (16 + 16 * 48) + 16 + slot % 16 * 48
            yield self._stored_any(entry), self._stored_any(entry + _ANY_SIZE)
            slot = slot + 1 if small else memory.word(entry + 40)

    def print_object(self, value: Value) -> str:
        printer = self._find_printer()
        argument = self._caller.scratch()
        result = argument + _ANY_SIZE
        memory.write(argument, _any(_type_index(value), struct.pack("<Q", value.address)) + bytes(_ANY_SIZE))
        self._check(self._caller.call("TVMFFIFunctionCall", printer, argument, 1, result), "TVM's printer")
        printed = self._stored_any(result)
        if printed.address:
            self._caller.call("TVMFFIObjectDecRef", printed.address)
        return str(printed.plain)

    def _find_printer(self) -> int:
        if self._printer:
            return self._printer
        scratch = self._caller.scratch()
        # A TVM that still registers a printer of its own has not taught tvm-ffi's about its nodes.
        for name in (b"node.AsRepr", b"ffi.ReprPrint"):
            memory.write(scratch, struct.pack("<3Q", 0, scratch + 24, len(name)) + name)
            self._check(self._caller.call("TVMFFIFunctionGetGlobal", scratch + 8, scratch), "Finding TVM's printer")
            self._printer = memory.word(scratch)
            if self._printer:
                self._caller.afterwards("TVMFFIObjectDecRef", self._printer)
                return self._printer
        raise Problem("The program has not registered ffi.ReprPrint.")

    def _check(self, status: int, action: str) -> None:
        if status == 0:
            return
        scratch = self._caller.scratch()
        memory.write(scratch, bytes(8))
        self._caller.call("TVMFFIErrorMoveFromRaised", scratch)
        error = memory.word(scratch)
        if not error:
            raise Problem(f"{action} failed.")
        self._caller.afterwards("TVMFFIObjectDecRef", error)
        kind, message = (memory.byte_array(error + _HEADER_SIZE + offset) for offset in (0, 16))
        raise Problem(f"{action} failed: {kind}: {message}")


def _type_index(value: Value) -> int:
    return int(memory.unpack("i", value.address + 8)[0])


def _stored_form(address: int, info: FieldInfo) -> bytes | None:
    """A field as an Any, where its declared type and its size leave no doubt about how it is stored."""
    declared = info.schema.get("type")
    if declared is None:
        return None
    raw = memory.read(address, info.size)
    if declared == "int":
        # The schema does not say whether a narrow integer is signed.
        return _any(_INT, raw) if info.size == 8 or (info.size < 8 and raw[-1] < 0x80) else None
    index = {("bool", 1): _BOOL, ("float", 8): _FLOAT, ("DataType", 4): _DTYPE}.get((declared, info.size))
    if index is not None:
        return _any(index, raw)
    held = {part.get("type", "") for part in info.schema.get("args", [])} if declared == "Optional" else {declared}
    # Only objects have dotted names, and a Variant is this small only if it holds nothing else.
    if info.size == 8 and all("." in name or name == "Variant" for name in held):
        return _any(FIRST_OBJECT_INDEX, raw)
    if info.size == _ANY_SIZE and (held <= {"Any", *_STRINGS} or declared == "Variant"):
        return raw
    return None

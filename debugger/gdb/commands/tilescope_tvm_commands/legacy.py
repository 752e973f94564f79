"""Objects of a TVM from before tvm-ffi: printed by tvm::Dump, with fields from debug info."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterator
from functools import partial

import gdb

from . import cxx_types, memory, state
from .calls import Caller
from .dtypes import dtype_name
from .model import MAX_DUMP_BYTES, Field, Problem, Runtime, Value, string_value

#: tvm::Dump(const tvm::runtime::ObjectRef&)
DUMP = "_ZN3tvm4DumpERKNS_7runtime9ObjectRefE"
_TYPE_KEY = "TVMObjectTypeIndex2Key"
_HEADER_SIZE = 16
_STRINGS = ("runtime.String", "tvm::runtime::StringObj", "tvm::runtime::StringObj::FromStd")
_ARRAYS = ("Array", "tvm::runtime::ArrayNode")
_MAPS = ("Map", "tvm::runtime::SmallMapNode", "tvm::runtime::DenseMapNode")
_SMALL_MAP_SLOTS = 4
_FIRST_FREE_TAG = 0xFE


class LegacyRuntime(Runtime):
    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._code = state.sections(".text")
        self._has_type_keys = state.function_address(_TYPE_KEY) is not None
        self._keys: dict[int, str | None] = {}
        self._output = 0

    def object_at(self, address: int) -> Value | None:
        if address % 8 or not memory.readable(address, _HEADER_SIZE):
            return None
        index, count, deleter = memory.unpack("IiQ", address)
        if not (index < 1 << 16 and 0 < count < 1 << 30 and any(deleter in code for code in self._code)):
            return None
        key = self._type_key(index) or _class_name(address)
        if key in _STRINGS:
            return string_value(key, memory.byte_array(address + _HEADER_SIZE), address)
        if key is None and self._has_type_keys:
            return None
        return Value(key or f"type index {index}", address)

    def _type_key(self, index: int) -> str | None:
        if self._has_type_keys and index not in self._keys:
            self._keys[index] = None
            try:
                result = self._caller.scratch()
                if self._caller.call(_TYPE_KEY, index, result) == 0:
                    self._keys[index] = memory.c_string(memory.word(result))
                    self._caller.call("free", memory.word(result))
            except Problem:
                self._has_type_keys = False
        return self._keys.get(index)

    def fields(self, value: Value) -> list[Field]:
        if value.text is not None or self.length(value) is not None:
            return []
        try:
            with state.setting("language", "c++"):
                node_type = gdb.lookup_type(_class_name(value.address) or "")
        except gdb.error:
            raise Problem(f"The fields of {value.type} need debug info, as this TVM has no tvm-ffi.") from None
        node = gdb.Value(value.address).cast(node_type.pointer()).dereference()
        return [Field(name, partial(self._member, member)) for name, member in cxx_types.data_members(node)]

    def _member(self, member: gdb.Value) -> Value:
        name = str(member.type.strip_typedefs().unqualified())
        if name in ("tvm::runtime::DataType", "DLDataType"):
            return Value("DataType", text=dtype_name(memory.read(int(member.address), 4)))
        handle = cxx_types.handle(member)
        if handle is not None and handle.type.strip_typedefs().code == gdb.TYPE_CODE_PTR:
            return self.pointee(int(handle))
        return Value(str(member.type), text=member.format_string(max_elements=200))

    def is_map(self, value: Value) -> bool:
        return value.type in _MAPS

    def length(self, value: Value) -> int | None:
        if value.type in _ARRAYS:
            return memory.word(value.address + _HEADER_SIZE)
        return memory.word(value.address + _HEADER_SIZE + 8) if self.is_map(value) else None

    def item(self, array: Value, index: int) -> Value:
        return self.pointee(memory.word(array.address + _HEADER_SIZE + 16 + 8 * index))

    def entries(self, mapping: Value) -> Iterator[tuple[Value, Value]]:
        slots, size = memory.unpack("QQ", mapping.address + _HEADER_SIZE)
        body = mapping.address + _HEADER_SIZE + 16
        pairs = range(body, body + 16 * size, 16) if slots <= _SMALL_MAP_SLOTS else _dense_pairs(body, slots)
        for pair in pairs:
            key, value = memory.unpack("QQ", pair)
            yield self.pointee(key), self.pointee(value)

    def print_object(self, value: Value) -> str:
        # tvm::Dump writes to the program's stderr, which may be another terminal, so lend it a file meanwhile.
        call = self._caller.call
        reference = self._caller.scratch()
        self._output = self._output or self._caller.allocate(MAX_DUMP_BYTES)
        memory.write(reference, struct.pack("<Q", value.address) + b"tvm_dump\0")
        capture = call("memfd_create", reference + 8, 0)
        stderr = call("dup", 2)
        try:
            if min(capture, stderr) < 0 or call("dup2", capture, 2) < 0:
                raise Problem("Cannot capture the output of tvm::Dump.")
            call(DUMP, reference)
            size = call("lseek", capture, 0, os.SEEK_CUR, returns="long")
            call("pread", capture, self._output, MAX_DUMP_BYTES, 0)
        finally:
            call("dup2", stderr, 2)
            call("close", stderr)
            call("close", capture)
        return memory.text(self._output, size).rstrip("\n")


def _dense_pairs(body: int, last_slot: int) -> Iterator[int]:
    """A dense map has blocks of 16 tag bytes and 16 pairs."""
    data = memory.word(body + 8)
    for block in range(data, data + (last_slot // 16 + 1) * 272, 272):
        for slot, tag in enumerate(memory.read(block, 16)):
            if tag < _FIRST_FREE_TAG:
                yield block + 16 + 16 * slot


def _class_name(address: int) -> str | None:
    """Objects have no vtable, but each one's deleter is instantiated for its class."""
    with state.setting("print demangle", "on"):
        symbol = state.run(f"info symbol {memory.word(address + 8):#x}")
    found = re.search(r"::Handler<(.+?) ?>::Deleter_|::ArrayHandler<([^,]+),", symbol)
    return (found[1] or found[2]) if found else None

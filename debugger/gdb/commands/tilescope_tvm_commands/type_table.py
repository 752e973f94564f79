"""tvm-ffi's table of types, read from memory. The layouts are those of tvm/ffi/c_api.h.

TVMFFIGetTypeInfo ends the process when given an unknown index, so it cannot be used to check a doubtful pointer.
"""

from __future__ import annotations

import json
import struct
from dataclasses import dataclass
from typing import Any

from . import memory, state
from .model import Problem

FIRST_OBJECT_INDEX = 64
_FIELD_INFO_SIZE = 120
_MAX_TYPES = 1 << 20

#: The vector found last. It is checked before each use, since the program may have been restarted.
_last_found = 0


@dataclass(frozen=True)
class FieldInfo:
    name: str
    size: int
    offset: int
    getter: int
    #: The declared type, as a tree of {"type": ..., "args": [...]}; empty if there is none.
    schema: dict[str, Any]


class TypeTable:
    def __init__(self, vector: int) -> None:
        self._begin, end = memory.unpack("QQ", vector)
        self._count = (end - self._begin) // 8
        self._fields: dict[int, list[FieldInfo]] = {}

    def _info(self, index: int) -> int:
        if not 0 <= index < self._count <= _MAX_TYPES:
            return 0
        info = memory.word(self._begin + 8 * index)
        return info if info and memory.unpack("i", info)[0] == index else 0

    def key(self, index: int) -> str | None:
        info = self._info(index)
        return memory.byte_array(info + 8) if info else None

    def fields(self, index: int) -> list[FieldInfo]:
        if index not in self._fields:
            info = self._info(index)
            depth, ancestors = memory.unpack("4xi16xQ", info)
            lineage = [*memory.unpack(f"{depth}Q", ancestors), info]
            self._fields[index] = [field for ancestor in lineage for field in _own_fields(ancestor)]
        return self._fields[index]


def _own_fields(info: int) -> list[FieldInfo]:
    count, first = memory.unpack("40xi4xQ", info)
    return [_field(first + index * _FIELD_INFO_SIZE) for index in range(count)]


def _field(address: int) -> FieldInfo:
    size, offset, getter = memory.unpack("56xq8xqQ", address)
    try:
        schema = json.loads(json.loads(memory.byte_array(address + 32))["type_schema"])
    except (ValueError, KeyError, TypeError):
        schema = {}
    return FieldInfo(memory.byte_array(address), size, offset, getter, schema)


def _is_table(vector: int) -> bool:
    try:
        return TypeTable(vector).key(FIRST_OBJECT_INDEX) == "ffi.Object"
    except Problem:
        return False


def _search(function: int) -> int:
    """The table is a vector near the start of a singleton, which a nameless static variable points at."""
    following = [section for section in state.sections(".bss") if section.start > function]
    if following:
        statics = min(following, key=lambda section: section.start)
        start = statics.start + -statics.start % 8
        words = struct.iter_unpack("<Q", memory.read(start, (statics.stop - start) // 8 * 8))
        for pointer in dict.fromkeys(pointer for (pointer,) in words if pointer and pointer % 8 == 0):
            for vector in range(pointer, pointer + 64, 8):
                if _is_table(vector):
                    return vector
    raise Problem("tvm-ffi has no table of types yet, or one that these commands do not know.")


def find() -> TypeTable | None:
    """The program's table, or None if it does not use tvm-ffi."""
    global _last_found
    if not _is_table(_last_found):
        state.load_symbols("libtvm_ffi")
        function = state.function_address("TVMFFIGetTypeInfo")
        if function is None:
            state.load_symbols("libtvm")
            function = state.function_address("TVMFFIGetTypeInfo")
        if function is None:
            return None
        _last_found = _search(function)
    return TypeTable(_last_found)

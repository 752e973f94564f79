"""Reads of the program's memory. TVM's layouts are taken as 64-bit and little-endian."""

from __future__ import annotations

import struct
from typing import Any

import gdb

from .model import MAX_DUMP_BYTES, Problem

ADDRESS_MASK = 2**64 - 1


def read(address: int, size: int) -> bytes:
    try:
        return bytes(gdb.selected_inferior().read_memory(address, size)) if size else b""
    except (gdb.MemoryError, OverflowError, ValueError):
        raise Problem(f"Cannot read memory at {address:#x}.") from None


def readable(address: int, size: int = 1) -> bool:
    try:
        read(address, size)
    except Problem:
        return False
    return True


def unpack(layout: str, address: int) -> tuple[Any, ...]:
    return struct.unpack("<" + layout, read(address, struct.calcsize("<" + layout)))


def word(address: int) -> int:
    return int(unpack("Q", address)[0])


def write(address: int, data: bytes) -> None:
    gdb.selected_inferior().write_memory(address, data)


def text(address: int, size: int) -> str:
    content = read(address, min(size, MAX_DUMP_BYTES)).decode(errors="backslashreplace")
    return content if size <= MAX_DUMP_BYTES else f"{content}... ({size - MAX_DUMP_BYTES:,} more bytes)"


def byte_array(address: int) -> str:
    """The text of a pointer followed by a size."""
    return text(*unpack("QQ", address))


def c_string(address: int) -> str:
    return str(gdb.Value(address).cast(gdb.lookup_type("char").pointer()).string("utf-8", "backslashreplace"))

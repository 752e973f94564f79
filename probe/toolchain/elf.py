"""Reads a cubin, for compilers that keep ptxas's own report to themselves."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator

from ..base.protocol import Json

_SIZED = 4
_SYMBOL_BYTES = 24
_REQUIRED_THREADS, _FRAME_SIZE, _REGISTER_COUNT, _BARRIER_COUNT = 0x10, 0x11, 0x2F, 0x4C


class Cubin:
    def __init__(self, image: bytes) -> None:
        (table,) = struct.unpack_from("<Q", image, 0x28)
        size, count, names = struct.unpack_from("<HHH", image, 0x3A)
        headers = [struct.unpack_from("<I20xQQ", image, table + index * size) for index in range(count)]
        self.sections = {
            _name_at(image, headers[names][1] + name): image[offset : offset + length]
            for name, offset, length in headers
        }

    def block(self, symbol: str) -> list[int] | None:
        return next(self._attributes(f".nv.info.{symbol}", _REQUIRED_THREADS), None)

    def registers(self, symbol: str) -> int:
        return self._figure(symbol, _REGISTER_COUNT)

    def resources(self, symbol: str, ptx: list[str], sass: str) -> Json:
        own = sass.partition(f"\n.text.{symbol}:")[2].partition(".section")[0]
        return {
            "registers": self.registers(symbol),
            "spill_bytes": spill_bytes(own, "STL"),
            "spill_load_bytes": spill_bytes(own, "LDL"),
            "barriers": next(self._attributes(f".nv.info.{symbol}", _BARRIER_COUNT), [0])[0],
            "stack_bytes": self._figure(symbol, _FRAME_SIZE),
            "static_shared": static_shared(ptx),
        }

    def _figure(self, symbol: str, attribute: int) -> int:
        for index, figure in self._attributes(".nv.info", attribute):
            (name,) = struct.unpack_from("<I", self.sections[".symtab"], index * _SYMBOL_BYTES)
            if _name_at(self.sections[".strtab"], name) == symbol:
                return figure
        raise ValueError(f"The cubin does not tell the resources of {symbol}")

    def _attributes(self, section: str, wanted: int) -> Iterator[list[int]]:
        data, at = self.sections.get(section, b""), 0
        while at < len(data):
            form, attribute, size = struct.unpack_from("<BBH", data, at)
            if attribute == wanted:
                yield list(struct.unpack_from(f"<{size // 4}I", data, at + 4)) if form == _SIZED else [size]
            at += 4 + (size if form == _SIZED else 0)


def _name_at(table: bytes, start: int) -> str:
    return table[start : table.index(0, start)].decode()


def static_shared(ptx: list[str]) -> int:
    """The size of the cubin's section would include what the driver reserves."""
    total = 0
    for match in filter(None, (re.match(r"\.shared \.align (\d+) \.b8 \S+\[(\d+)\]", line) for line in ptx)):
        total += -total % int(match[1]) + int(match[2])
    return total


def spill_bytes(sass: str, opcode: str) -> int:
    """The bytes of the STL or LDL that ptxas has marked as spills."""
    widths = re.findall(rf'\b{opcode}\S*?(?:\.[US]?(\d+))? .*"SpillRefill"', sass)
    return sum(int(width or 32) // 8 for width in widths)

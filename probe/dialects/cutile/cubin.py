"""Reads what tileiras leaves in a cubin: the PTX, the block size and the resources."""

from __future__ import annotations

import bisect
import collections
import re
import struct
from collections.abc import Callable, Iterator

from ...user_code.stages import Chain

PTX_SECTION = ".nv_debug_ptx_txt"

_SIZED = 4
_REQUIRED_THREADS, _FRAME_SIZE, _REGISTER_COUNT, _BARRIER_COUNT = 0x10, 0x11, 0x2F, 0x4C
_PLACE = re.compile(r'"([^"]*)", line (\d+)')
_MATRIX = re.compile(r"(?:@\S+\s+)?(?:mma\.|wgmma\.mma_async|tcgen05\.mma)")
_INSTRUCTION = re.compile(r"\s*/\*[0-9a-f]+\*/\s*(?:@\S+\s+)?(\w+)")


class Cubin:
    """One with a single kernel."""

    def __init__(self, image: bytes) -> None:
        (table,) = struct.unpack_from("<Q", image, 0x28)
        size, count, names = struct.unpack_from("<HHH", image, 0x3A)
        headers = [struct.unpack_from("<I20xQQ", image, table + index * size) for index in range(count)]
        self._sections = {}
        for name, offset, length in headers:
            start = headers[names][1] + name
            self._sections[image[start : image.index(0, start)].decode()] = image[offset : offset + length]

    def ptx(self) -> list[str]:
        """Its lines, as the line table counts them, without the copy of the Tile IR that follows."""
        lines = self._sections.get(PTX_SECTION, b"").decode(errors="replace").split("\0")
        ends = (index for index, line in enumerate(lines) if line.startswith((".nv_intermediate", ".section")))
        return lines[: next(ends, len(lines))]

    def block(self, symbol: str) -> list[int] | None:
        return next(self._attributes(f".nv.info.{symbol}", _REQUIRED_THREADS), None)

    def registers(self) -> int:
        return max(words[1] for words in self._attributes(".nv.info", _REGISTER_COUNT))

    def barriers(self, symbol: str) -> int:
        return next(self._attributes(f".nv.info.{symbol}", _BARRIER_COUNT), [0])[0]

    def stack_bytes(self) -> int:
        return max((words[1] for words in self._attributes(".nv.info", _FRAME_SIZE)), default=0)

    def _attributes(self, section: str, wanted: int) -> Iterator[list[int]]:
        data, at = self._sections.get(section, b""), 0
        while at < len(data):
            form, attribute, size = struct.unpack_from("<BBH", data, at)
            if attribute == wanted:
                yield list(struct.unpack_from(f"<{size // 4}I", data, at + 4)) if form == _SIZED else [size]
            at += 4 + (size if form == _SIZED else 0)


def static_shared(ptx: list[str]) -> int:
    """The size of the cubin's section would include what the driver reserves."""
    total = 0
    for match in filter(None, (re.match(r"\.shared \.align (\d+) \.b8 \S+\[(\d+)\]", line) for line in ptx)):
        total += -total % int(match[1]) + int(match[2])
    return total


def spill_bytes(sass: str, opcode: str) -> int:
    """The bytes of the STL or LDL that ptxas has marked as spills. Its own report is not to be had."""
    widths = re.findall(rf'\b{opcode}\S*?(?:\.[US]?(\d+))? .*"SpillRefill"', sass)
    return sum(int(width or 32) // 8 for width in widths)


def without_ptx_lines(sass: str) -> str:
    return "\n".join(line for line in sass.split("\n") if f'File "{PTX_SECTION}"' not in line)


def without_strays(sass: str, is_stray: Callable[[tuple[str, int]], bool]) -> str:
    """tileiras gives some instructions a line that has no operation. They stay with the line before."""

    def keeps(line: str) -> bool:
        place = _PLACE.search(line) if "//## File" in line else None
        return place is None or place[1] == PTX_SECTION or not is_stray((_unquote(place[1]), int(place[2])))

    return "\n".join(filter(keeps, sass.split("\n")))


def _unquote(path: str) -> str:
    return re.sub(rb"\\([0-3][0-7]{2})", lambda byte: bytes([int(byte[1], 8)]), path.encode()).decode(errors="replace")


def matrix_lines(ptx: list[str]) -> list[int]:
    return [number for number, line in enumerate(ptx, 1) if _MATRIX.match(line)]


def ptx_origins(sass: str) -> dict[int, Chain]:
    """For the lines of PTX that became instructions, by number. `sass` is what `nvdisasm -gi -gp` prints."""
    votes: dict[int, collections.Counter[Chain]] = collections.defaultdict(collections.Counter)
    chain: Chain = ()
    links: list[tuple[str, int]] = []
    ptx_line = 0
    for line in sass.split("\n"):
        place = _PLACE.search(line) if "//## File" in line else None
        if place and place[1] == PTX_SECTION:
            ptx_line = int(place[2])
        elif place:
            links.insert(0, (_unquote(place[1]), int(place[2])))
        elif instruction := _INSTRUCTION.match(line):
            chain, links = tuple(links) or chain, []
            if instruction[1] != "NOP":
                votes[ptx_line][chain] += 1
    return {line: counts.most_common(1)[0][0] for line, counts in votes.items()}


def with_line_table(ptx: list[str], origins: dict[int, Chain]) -> str:
    """The cubin's PTX has blank lines where its `.loc` directives were, and has lost its indentation.

    So the lines between two blanks share an origin, which one that left no instruction of its own can take.
    Failing that, they take the origin of the lines before and after them, if those agree.
    """
    files: dict[str, int] = {}
    result: list[str] = []
    numbers = sorted(origins)
    depth = 0
    current: Chain | None = None
    for first, run in _runs(ptx):
        known = [origins[number] for number in range(first, first + len(run)) if origins.get(number)]
        after = bisect.bisect(numbers, first)
        if not known and 0 < after < len(numbers) and origins[numbers[after - 1]] == origins[numbers[after]]:
            known = [origins[numbers[after]]]
        chain = known[0] if known else ()
        for number, line in enumerate(run, first):
            is_instruction = depth > 0 and not line.startswith((".", "{", "}")) and not line.endswith(":")
            chain = origins.get(number) or chain
            if is_instruction and chain != current:
                result += _directives(chain, files)
                current = chain
            depth -= line.startswith("}")
            result.append(line if depth <= 0 or line.endswith(":") else "\t" + line)
            depth += line.count("{") - line.count("}") + line.startswith("}")
    return "\n".join([*result, *(f'\t.file\t{number} "{path}"' for path, number in files.items()), ""])


def _runs(ptx: list[str]) -> Iterator[tuple[int, list[str]]]:
    run: list[str] = []
    for number, line in enumerate([*ptx, ""], 1):
        if line:
            run.append(line)
        elif run:
            yield number - len(run), run
            run = []


def _directives(chain: Chain, files: dict[str, int]) -> list[str]:
    places = [f"{files.setdefault(file, len(files) + 1)} {line} 0" for file, line in chain] or ["1 0 0"]
    inlined = [f"{inner}, function_name $L__helper, inlined_at {outer}" for outer, inner in zip(places, places[1:])]
    return [f"\t.loc\t{fields}" for fields in [places[0], *inlined]]

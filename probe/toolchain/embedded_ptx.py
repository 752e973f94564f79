"""Reads what a compile with line information leaves in a cubin: the PTX, and where its instructions come from."""

from __future__ import annotations

import bisect
import collections
import re
from collections.abc import Callable, Iterator

from .elf import Cubin

Chain = tuple[tuple[str, int], ...]

PTX_SECTION = ".nv_debug_ptx_txt"

_PLACE = re.compile(r'"([^"]*)", line (\d+)')
_MATRIX = re.compile(r"(?:@\S+\s+)?(?:mma\.|wgmma\.mma_async|tcgen05\.mma)")
_INSTRUCTION = re.compile(r"\s*/\*[0-9a-f]+\*/\s*(?:@\S+\s+)?(\w+)")


def ptx_in(binary: Cubin) -> list[str]:
    """Its lines, as the line table counts them, without the copy of the Tile IR that follows."""
    lines = binary.sections.get(PTX_SECTION, b"").decode(errors="replace").split("\0")
    ends = (index for index, line in enumerate(lines) if line.startswith((".nv_intermediate", ".section")))
    return lines[: next(ends, len(lines))]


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

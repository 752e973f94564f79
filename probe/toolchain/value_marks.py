"""Keeps a kernel's named values where a debugger can read them, for a compiler that has no variables of its own.

A debug build leaves comments in its PTX: one with the registers of each element that a thread holds, and then one that
names the value. They become stores to an array of 32-bit words that each thread has, its *marks*:

    word 0        the number of the table that describes the rest
    word 1 + v    which assignment last ran for variable v, from 1; or 0
    the rest      for each variable its elements, each as its row-major index and then one or two words of bits

debugger/engine/marked_values.cpp reads the table and the words.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..base.protocol import Json

_COMMENT = re.compile(r"// tilescope (element|value) (\S+) (.*)")
_BODY = re.compile(r"\.(?:entry|func)\b[^{;]*\{")
#: A debugger stops at these, which do nothing.
STATEMENT, ASSIGNED = "pmevent 0; // tilescope statement", "pmevent 0; // tilescope assigned"


def element_comment(tag: int, operands: Sequence[str]) -> str:
    return f"// tilescope element {tag} {' '.join(operands)}"


def value_comment(tag: int, name: str, dtype: str, shape: Sequence[int], file: str, lines: range) -> str:
    """It follows the elements of that tag. `lines` are those of the variable's function."""
    words = (quote(name), dtype, ",".join(map(str, shape)), quote(file), lines.start, lines.stop)
    return f"// tilescope value {tag} {' '.join(map(str, words))}\n{ASSIGNED}"


class Storage(NamedTuple):
    declare: Callable[[int], str]
    store: Callable[[int, str], str]


#: The simulator reads any register by its name.
REGISTERS = Storage(lambda words: f".reg .b32 %mark<{words}>;", lambda word, value: f"mov.b32 %mark{word}, {value};")
#: A GPU's debugger finds this at the start of the kernel's frame.
LOCAL_MEMORY = Storage(
    lambda words: f".local .align 16 .b32 tilescope_marks[{words}];",
    lambda word, value: f"st.local.b32 [tilescope_marks+{4 * word}], {value};",
)


def stored(ptx: str, storage: Storage) -> tuple[str, Json | None]:
    """Every line keeps its number. There is no table if nothing is marked."""
    lines = ptx.split("\n")
    variables: dict[tuple[str, ...], Json] = {}
    pending: dict[str, list[tuple[int, list[str]]]] = {}
    for at, line in enumerate(lines):
        if (found := _COMMENT.search(line)) and found[1] == "element":
            pending.setdefault(found[2], []).append((at, found[3].split()))
        elif found and (elements := pending.pop(found[2], None)):
            name, dtype, shape, file, first, end = found[3].split(" ")
            scope = {"name": unquote(name), "file": unquote(file), "first": int(first), "last": int(end) - 1}
            variable = variables.setdefault((name, file, first), {**scope, "assignments": []})
            sizes = [int(size) for size in shape.split(",") if size]
            layout = {"count": len(elements), "stride": len(elements[0][1]), "elements": elements}
            variable["assignments"].append({"dtype": dtype, "shape": sizes, "line": at + 1, **layout})
    if not variables:
        return ptx, None

    words = 1 + len(variables)
    for header, variable in enumerate(variables.values(), 1):
        variable["word"] = words
        for number, assignment in enumerate(variable["assignments"], 1):
            lines[assignment["line"] - 1] = "\t" + storage.store(header, str(number))
            for index, (at, operands) in enumerate(assignment.pop("elements")):
                first_word = words + index * len(operands)
                lines[at] = "\t" + " ".join(storage.store(*each) for each in enumerate(operands, first_word))
        words += max(each["count"] * each["stride"] for each in variable["assignments"])
    table = {"id": zlib.crc32(ptx.encode()) >> 1 | 1 << 30, "variables": list(variables.values())}
    headers = [storage.store(word, "0" if word else str(table["id"])) for word in range(1 + len(variables))]
    prologue = " ".join([storage.declare(words), *headers])
    return _BODY.sub(lambda opening: f"{opening[0]} {prologue}", "\n".join(lines)), table


def with_lines_of_statements(ptx: str) -> str:
    """A line then begins at its mark, and not at an instruction that was moved ahead of earlier statements' values."""
    lines, latest, is_first = [], "", True
    for line in ptx.split("\n"):
        is_first = is_first or bool(re.search(r"\.(?:entry|func)\b", line))
        if re.match(r"\s*\.loc\s", line):
            latest = line.partition(",")[0]
            lines += [latest] * is_first
            is_first = False
        else:
            lines += [latest, line] if STATEMENT in line else [line]
    return "\n".join(lines)

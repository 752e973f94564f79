"""Makes generated CUDA fit for the simulator's debugger, in an optimised build whose lines all keep their numbers.

Each statement begins with a mark that no access to memory may cross. Each variable is copied to a PTX register of its
own when it is set. For an array that is its address, which keeps the array in local memory.
"""

from __future__ import annotations

import re

from ...simulation.source import LINE_MARK, TURN_MARK, SourceVariable

_QUALIFIERS = r"(?:(?:extern|const|volatile|__shared__|__align__\(\d+\)|alignas\(\d+\)) )*"
_DECLARATION = re.compile(
    _QUALIFIERS + r"((?:unsigned |signed )?[\w:]+) ?(\*)? ?(?:__restrict__ )?\b(\w+)(\[\d*\])?(?: = .*|;)?$"
)
_LOOP = re.compile(r"for \((\w+) (\w+) = ")
_SCALAR = re.compile(
    r"bool|float|double|half_t|bfloat16_t|(?:unsigned |signed |u)?(?:char|short|int|long)|u?int\d+_t|fp8_e\d_t"
)
_KEYWORDS = {"return", "goto", "else", "using"}


def _mark(text: str, line: int) -> str:
    return f'asm volatile("{text} {line}" ::: "memory"); '


def _copy(variable: SourceVariable) -> str:
    return (
        f" {{ unsigned long long tilescope_bits = 0; auto tilescope_copy = {variable.name};"
        " memcpy(&tilescope_bits, &tilescope_copy, sizeof tilescope_copy);"
        f' asm volatile("mov.b64 %{variable.register}, %0;" :: "l"(tilescope_bits) : "memory"); }}'
    )


class _Marker:
    def __init__(self, keeps_variables: bool) -> None:
        self._keeps_variables = keeps_variables
        self.variables: list[SourceVariable] = []
        #: For each open brace: whether it is a loop's, and the numbers of its variables.
        self._open: list[tuple[bool, list[int]]] = []

    def _declare(self, kind: str, star: str | None, name: str, bounds: str | None, line: int) -> str:
        is_readable = not (star and bounds) and (star or bounds or _SCALAR.fullmatch(kind)) and kind not in _KEYWORDS
        if not self._keeps_variables or not is_readable:
            return ""
        length = int(bounds.strip("[]") or 0) if bounds else 0
        register = f"%variable{len(self.variables)}"
        self._open[-1][1].append(len(self.variables))
        self.variables.append(SourceVariable(name, kind, register, range(line + 1, 0), bool(star or bounds), length))
        return _copy(self.variables[-1])

    def _close(self, line: int) -> str:
        is_loop, numbers = self._open.pop()
        for number in numbers:
            self.variables[number] = self.variables[number]._replace(
                scope=range(self.variables[number].scope.start, line + 1)
            )
        return _mark(TURN_MARK, line) if is_loop else ""

    def begin(self, signature: str, line: int, lines: int) -> str:
        """Returns what follows the kernel's opening brace."""
        self._open.append((False, []))
        listed = signature[: signature.rindex(")")].rpartition("(")[2].split(", ")
        parameters = (_DECLARATION.match(each) for each in listed)
        copies = [self._declare(found[1], found[2], found[3], found[4], line - 1) for found in parameters if found]
        return f' asm volatile(".reg .b64 %variable<{lines + len(listed)}>;" ::: "memory");' + "".join(copies)

    @property
    def is_in_kernel(self) -> bool:
        return bool(self._open)

    def around(self, code: str, line: int) -> tuple[str, str]:
        """What goes before and after a line on which a statement starts."""
        before = self._close(line) if code.startswith("}") else "" if code.startswith("{") else _mark(LINE_MARK, line)
        if code.endswith("{"):
            self._open.append((code.startswith(("for (", "while (")), []))
            loop = _LOOP.match(code)
            return before, self._declare(loop[1], None, loop[2], None, line) if loop else ""
        if not code.endswith(";"):
            return before, ""
        if found := _DECLARATION.match(code):
            is_unset = " = " not in code and not found[4]
            copy = self._declare(found[1], found[2], found[3], found[4], line)
            return before, "" if is_unset else copy
        visible = (self.variables[number] for _, numbers in reversed(self._open) for number in numbers)
        assigned = next((each for each in visible if re.match(rf"{each.name} \S?= ", code)), None)
        return before, _copy(assigned) if assigned else ""


def additions(source: str, keeps_variables: bool) -> tuple[list[tuple[str, str]], list[SourceVariable]]:
    """What goes before and after each line, and the variables."""
    lines, marker = source.split("\n"), _Marker(keeps_variables)
    added, is_between = [], True
    for number, line in enumerate(lines, 1):
        code = line.strip()
        if not marker.is_in_kernel:
            is_start = "__global__" in code and code.endswith("{")
            added.append(("", marker.begin(code, number, len(lines)) if is_start else ""))
        elif not code or code.startswith(("#", "//")):
            added.append(("", ""))
        else:
            added.append(marker.around(code, number) if is_between else ("", ""))
            is_between = code.endswith((";", "{", "}"))
    return added, marker.variables


def marked(source: str, added: list[tuple[str, str]]) -> str:
    """A loop's own mark would stand between it and its `#pragma unroll`, so those go."""
    return "\n".join(
        "" if line.lstrip().startswith("#pragma unroll") else before + line + after
        for line, (before, after) in zip(source.split("\n"), added)
    )

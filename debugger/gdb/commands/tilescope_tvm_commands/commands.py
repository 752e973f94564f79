"""The commands. Each function's docstring is its `help`."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from dataclasses import asdict

import gdb

from . import listing, members, paths
from .lookup import Lookup, stopped_program
from .model import Problem

_ABOUT_X = """
X is an address, a register, a convenience variable or a C expression. It may
give the object, a reference to it (ObjectRef, ObjectPtr, Any) or the address
of either. Steps may follow: .field, [index], ["key"], or [#position] in a map."""


def tvm_dump(lookup: Lookup, path: str) -> str:
    """Print a TVM object as TVM does.
    Usage: tvm_dump X, or tvd X"""
    return lookup.runtime.dump(lookup.find(path))


def tvm_type(lookup: Lookup, path: str) -> str:
    """Print the dynamic type of a TVM object.
    Usage: tvm_type X, or tvt X"""
    return lookup.find(path).type


def tvm_attr(lookup: Lookup, path: str) -> str:
    """Follow the fields of a TVM object, and print the path, the type and the dump.
    Usage: tvm_attr X.a.args[0], or tvat X.attrs["key"]. Tab completes each step."""
    value = lookup.find(path)
    try:
        dump = lookup.runtime.dump(value)
    except Problem as problem:
        dump = f"<{listing.one_line(str(problem))}>"
    separator = "\n" if "\n" in dump else " "
    return f"{path}: {value.type} ={separator}{dump}"


def tvm_fields(lookup: Lookup, path: str) -> str:
    """List the fields of a TVM object, inherited ones first, or the items of an array or a map.
    Usage: tvm_fields X, or tvf X"""
    value = lookup.find(path)
    rows = listing.rows(lookup.runtime, value)
    lines = [value.type, *(f"  {row.name}: {row.type} = {row.text}" for row in rows)]
    unlisted = members.count(lookup.runtime, value) - len(rows)
    if unlisted:
        lines.append(f"  ... and {unlisted:,} more")
    return "\n".join(lines)


def tvm_json(lookup: Lookup, path: str) -> str:
    """Describe a TVM object and its members in one line of JSON, for Tilescope's trees.
    Usage: tvm_json X"""
    value = lookup.find(path)
    try:
        children = [asdict(row) for row in listing.rows(lookup.runtime, value)]
    except Problem:
        children = []  # An older TVM without debug info still has a type and a text.
    return json.dumps({"type": value.type, "text": listing.summary(lookup.runtime, value), "children": children})


def _completions(path: str, unfinished: str) -> list[str]:
    with stopped_program() as lookup:
        value = lookup.find(path, may_call=False)
        if unfinished.startswith("["):
            value = members.container(lookup.runtime, value)
        steps = [member.step for member in members.listed(lookup.runtime, value)]
    if unfinished.startswith("->"):
        steps = ["->" + step[1:] for step in steps if step.startswith(".")]
    return [step for step in steps if step.startswith(unfinished)]


class _Command(gdb.Command):  # type: ignore[misc]
    def __init__(self, name: str, answer: Callable[[Lookup, str], str], category: int) -> None:
        self.__doc__ = f"{inspect.getdoc(answer)}\n{_ABOUT_X}"
        self._answer = answer
        super().__init__(name, category)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        try:
            with stopped_program() as lookup:
                text = self._answer(lookup, argument.strip())
        except (Problem, gdb.error) as problem:
            raise gdb.GdbError(_printable(listing.one_line(str(problem), 400))) from None
        gdb.write(_printable(text) + "\n")

    def complete(self, text: str, word: str | None) -> list[str] | int:
        path, unfinished = paths.split_unfinished(text)
        try:
            steps = _completions(path.strip(), unfinished) if unfinished else None
        except (Problem, gdb.error):
            steps = None
        if steps is None:
            # After a register or an address gdb would offer every symbol in the program.
            return [] if unfinished and not path.lstrip()[:1].isalpha() else int(gdb.COMPLETE_EXPRESSION)
        # gdb replaces only the last word, and closes an open quote itself.
        start = len(text) - len(word or "")
        return [_without_closing(path + step, unfinished)[start:] for step in steps]


def _without_closing(completed: str, unfinished: str) -> str:
    return completed[:-2] if unfinished.startswith('["') else completed


def _printable(text: str) -> str:
    """gdb raises on a NUL, and on a character that its host character set lacks."""
    charset = gdb.host_charset() if hasattr(gdb, "host_charset") else "ascii"
    return text.replace("\0", "\\0").encode(charset, "backslashreplace").decode(charset)


def register() -> None:
    # The short names are commands too: `alias` fails when this file is sourced again.
    for answer, short_name in ((tvm_dump, "tvd"), (tvm_type, "tvt"), (tvm_attr, "tvat"), (tvm_fields, "tvf")):
        _Command(answer.__name__, answer, gdb.COMMAND_DATA)
        _Command(short_name, answer, gdb.COMMAND_DATA)
    _Command("tvm_json", tvm_json, gdb.COMMAND_MAINTENANCE)

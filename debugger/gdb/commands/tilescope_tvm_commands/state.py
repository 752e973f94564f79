"""Changes to gdb's own state that last for one block, and the symbols that the commands need."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

import gdb


def run(command: str) -> str:
    return str(gdb.execute(command, to_string=True))


@contextmanager
def setting(name: str, value: str) -> Iterator[None]:
    before = gdb.parameter(name)
    if isinstance(before, bool):
        before = "on" if before else "off"
    if before == value:
        yield
        return
    run(f"set {name} {value}")
    try:
        yield
    finally:
        run(f"set {name} {before}")


@contextmanager
def same_frame() -> Iterator[None]:
    """Loading symbols, and a call that fails, can each select the innermost frame."""
    frame = gdb.selected_frame()
    try:
        yield
    finally:
        if frame.is_valid() and gdb.selected_frame() != frame:
            frame.select()


@contextmanager
def breakpoints_disabled() -> Iterator[None]:
    enabled = [point for point in gdb.breakpoints() if point.enabled]
    try:
        for point in enabled:
            point.enabled = False
        yield
    finally:
        for point in enabled:
            if point.is_valid():
                point.enabled = True


def load_symbols(library: str) -> None:
    """Loads the libraries whose file name starts so, since `auto-solib-add` may be off."""
    with same_frame():
        run(f"sharedlibrary /{library}[^/]*$")


def function_address(name: str) -> int | None:
    # The :: keeps a local variable called `free` or `read` out of the way.
    with setting("language", "c++"):
        try:
            return int(gdb.parse_and_eval(f"(unsigned long) &::{name}"))
        except gdb.error:
            return None


def sections(name: str) -> list[range]:
    """Where each loaded file has the section of that name. gdb knows this without the file's symbols."""
    found = re.findall(rf"(0x\w+) - (0x\w+) is {re.escape(name)}(?: in .*)?$", run("info files"), re.MULTILINE)
    return [range(int(start, 16), int(end, 16)) for start, end in found]

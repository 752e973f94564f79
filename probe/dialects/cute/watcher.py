"""Follows the user's code while the DSL traces it, and sees the value of each name that it assigns."""

from __future__ import annotations

import ast
import contextlib
import functools
import linecache
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from ...user_code.stages import Chain, Sites


@dataclass(frozen=True)
class Assignment:
    line: int
    names: tuple[str, ...]


@dataclass
class Outline:
    """What each line of a file belongs to."""

    functions: dict[int, int] = field(default_factory=dict)
    #: The lines that define functions decorated as kernels.
    kernels: set[int] = field(default_factory=set)
    assignments: dict[int, Assignment] = field(default_factory=dict)
    #: For the lines of a loop's first statement, by which time its variables have their values.
    loops: dict[int, Assignment] = field(default_factory=dict)


def outline(text: str) -> Outline:
    def lines(node: ast.stmt) -> range:
        return range(node.lineno, (node.end_lineno or node.lineno) + 1)

    def assigning(node: ast.stmt, targets: Iterable[ast.expr]) -> Assignment:
        names = [name for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)]
        return Assignment(node.lineno, tuple(name.id for name in names if isinstance(name.ctx, ast.Store)))

    found = Outline()
    # Breadth first, so that an inner function overwrites the outer.
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef):
            start = min((decorator.lineno for decorator in node.decorator_list), default=node.lineno)
            found.functions.update(dict.fromkeys(range(start, lines(node).stop), node.lineno))
            if any(re.match(r"[\w.]*\bkernel\b", ast.unparse(decorator)) for decorator in node.decorator_list):
                found.kernels.add(node.lineno)
        elif isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            known = found.assignments.get(node.lineno, Assignment(0, ())).names  # a = 1; b = 2
            assignment = Assignment(node.lineno, known + assigning(node, targets).names)
            found.assignments.update(dict.fromkeys(lines(node), assignment))
        elif isinstance(node, ast.For):
            found.loops.update(dict.fromkeys(lines(node.body[0]), assigning(node, [node.target])))
    return found


@functools.cache
def _outline_of(path: str) -> Outline:
    try:
        return outline("".join(linecache.getlines(path)))
    except (SyntaxError, ValueError):
        return Outline()


class Watcher:
    def __init__(self, sites: Sites, note: Callable[[str, Chain, Any], None]) -> None:
        """`note` gets the launcher's parameters too, with an empty chain."""
        self._note = note
        self._has_entered = False
        probe = Sites.__init__.__code__.co_filename.rsplit("/", 2)[0] + "/"
        self._is_users = functools.cache(
            lambda file: not file.startswith(("<", probe)) and bool(sites.chain([(file, 1)]))
        )

    def chain(self, frames: Iterable[tuple[str, int]]) -> Chain:
        """The user's frames, from the kernel's on if there is one.

        The DSL makes a function of each loop's body and branch, which is no call of theirs.
        """
        chain: list[tuple[str, int]] = []
        for file, line in frames:
            if line and self._is_users(file):
                known = _outline_of(file)
                function = known.functions.get(line)
                if function in known.kernels:
                    chain.clear()
                elif chain and chain[-1][0] == file and known.functions.get(chain[-1][1]) == function:
                    chain.pop()
                chain.append((file, line))
        return tuple(chain)

    def here(self) -> Chain:
        stack = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_stack(sys._getframe())]
        return self.chain(reversed(stack))

    @contextlib.contextmanager
    def watching(self, launcher: str) -> Iterator[None]:
        def on_call(frame: FrameType, event: str, argument: Any) -> Any:
            if not self._is_users(frame.f_code.co_filename):
                return None
            if not self._has_entered and frame.f_code.co_name == launcher and frame.f_code.co_argcount:
                self._has_entered = True
                for name, value in list(frame.f_locals.items()):
                    self._note(name, (), value)
            return self._follower(frame)

        sys.settrace(on_call)
        try:
            yield
        finally:
            sys.settrace(None)

    def _follower(self, entered: FrameType) -> Callable[..., Any]:
        file = entered.f_code.co_filename
        known = _outline_of(file)
        running: Assignment | None = None
        # A lambda, or a function that the DSL makes of a conditional expression, stands on its statement's lines.
        # It ends before the statement has assigned anything.
        enclosing = known.assignments.get(entered.f_code.co_firstlineno)

        def read(frame: FrameType, assignment: Assignment) -> None:
            chain = self.chain([*self.here(), (file, assignment.line)])
            values = frame.f_locals
            for name in assignment.names:
                if name in values:
                    self._note(name, chain, values[name])

        def on_event(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal running
            current = known.assignments.get(frame.f_lineno) if event == "line" else None
            if running and running is not current and running is not enclosing and event != "exception":
                read(frame, running)
            running = current
            if event == "line" and frame.f_lineno in known.loops:
                read(frame, known.loops[frame.f_lineno])
            return on_event

        return on_event

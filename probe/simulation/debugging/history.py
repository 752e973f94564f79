"""Looks for earlier moments of a launch, by replaying it. The stepper is left wherever the search ended."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from .elements import InMemory, Marked, Write
from .stepper import AT_INSTRUCTION, AT_MARK, AT_TRAP, ENDED, Goal, Progress, Stepper, Trap, goal_of
from .symbols import Symbols

Found = TypeVar("Found")


class History:
    def __init__(self, stepper: Stepper, symbols: Symbols, between: Callable[[], None]) -> None:
        """`between` is called now and then, and may raise."""
        self._stepper, self._symbols, self._between = stepper, symbols, between
        #: For each block, a time by which it had ended.
        self.ends: dict[int, int] = {}

    def earlier(
        self,
        goal: Goal,
        pick: Callable[[Progress], Found | None],
        block: int | None,
        restart: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[int, Found]]:
        """What `pick` finds up to now, with its time, the latest first. With a block, only since that began."""
        stepper, end, width = self._stepper, self._stepper.now.time, 4096
        while end > 0:
            start = max(end - width, 0)
            stepper.seek(start)
            restart()
            is_first = start == 0 or (block is not None and all(each.block != block for each in stepper.positions()))
            goal.time, goal.counts_present, found = end, start == 0, []
            while stepper.now.time < end and not stepper.now.happened & ENDED:
                progress = stepper.advance(goal)
                goal.counts_present = False
                if progress.happened and (picked := pick(progress)) is not None:
                    found.append((progress.time, picked))
                self._between()
            yield from reversed(found)
            end, width = 0 if is_first else start, min(6 * width, 1 << 20)

    def _marks(self, lines: Sequence[int], block: int, thread: int) -> Iterator[tuple[int, int]]:
        def line_here(progress: Progress) -> int | None:
            positions = self._stepper.positions() if progress.happened & AT_TRAP else ()
            return next((each.line for each in positions if each.state == AT_MARK and each.holds(block, thread)), None)

        return self.earlier(goal_of([Trap(line, thread, block) for line in lines]), line_here, block)

    def visits(self, block: int, thread: int) -> tuple[int, int] | None:
        """The statement that the thread is in, as a line of the PTX, and how often it has begun that."""
        now = self._stepper.now.time
        for _, line in self._marks(list(self._symbols.statements), block, thread):
            self._stepper.seek(now)
            return line, max(len(list(self._marks([line], block, thread))), 1)
        return None

    def instruction(self, block: int, thread: int) -> int | None:
        """The time before the thread's previous one."""
        now, goal = self._stepper.now.time, goal_of([], AT_INSTRUCTION)
        goal.thread = Trap(0, thread, block)

        def is_at_one(progress: Progress) -> bool | None:
            positions = self._stepper.positions() if progress.happened & AT_INSTRUCTION else ()
            return any(self._symbols.is_shown(each.line) for each in positions if each.holds(block, thread)) or None

        found = self.earlier(goal, is_at_one, block)
        return next((time for time, _ in found if time < now), None)

    def own_line(self, block: int, thread: int, depth: int | None) -> int | None:
        """The time at which the thread began its previous line, or this one if it is inside it.

        With a depth, the lines of deeper calls are passed over.
        """
        now, symbols = self._stepper.now.time, self._symbols
        lines = [at for at in symbols.statements if depth is None or len(symbols.frames(at)) <= depth]
        later: tuple[int, int] | None = None
        for time, at in self._marks(lines, block, thread):
            if later and (symbols.has_exact_statements or symbols.frames(at) != symbols.frames(later[1])):
                break
            later = (time, at) if time < now else None
        return later[0] if later else None

    def statement(self, block: int, thread: int, follows: Mapping[int, Sequence[int]]) -> int | None:
        """The same for Python's statements in a generated source.

        `follows` has each line that begins one, with those that a step from it ends on.
        """
        now, statements = self._stepper.now.time, self._symbols.statements
        lines = [at for at, (_, line) in statements.items() if line in follows]
        later: tuple[int, int] | None = None
        for time, at in self._marks(lines, block, thread):
            if later and later[1] in follows[statements[at][1]]:
                break
            if time < now:
                later = (time, statements[at][1])
        return later[0] if later else None

    def write(self, element: InMemory | Marked, skips_present: bool) -> tuple[int, Write] | None:
        now, goal = self._stepper.now.time, goal_of(element.traps)
        element.arm(goal)
        if isinstance(element, InMemory) and element.block is None:
            if (block := self._stepper.writing_block(element.extent)) is None:
                return None
            self._stepper.seek(min(self.ends.get(block, now), now))
        found = self.earlier(goal, lambda progress: element.write(self._stepper, progress), element.block)
        return next((each for each in found if each[0] < now or not skips_present), None)

"""Takes a stepped launch from one stop to the next, forwards or backwards."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...base.protocol import Json
from .. import engine
from . import breakpoints, races
from .breakpoints import Breakpoint
from .elements import InMemory, Watch, Write, element_of
from .frame import Frame
from .history import History
from .orders import Orders, key_of
from .stepper import AT_INSTRUCTION, AT_TRAP, BLOCK_ENDED, ENDED, FOUND, Extent, Goal, Progress, Stepper, Trap, goal_of
from .subject import Subject, index_at, linear_index
from .symbols import Symbols
from .values import DebugError

_HANGS = ("waits-at-barrier", "waits-at-mbarrier", "waits-for-lanes", "spins")


class Stop(NamedTuple):
    reason: str
    frame: Frame
    facts: Json = {}  # noqa: RUF012


class HurryError(Exception):
    """Nothing is left to stop for."""


class RestartError(Exception):
    """What is left to stop for is in blocks that would come late."""

    def __init__(self, blocks: Sequence[int]) -> None:
        self.blocks = blocks


class _PausedError(Exception):
    pass


class Moves:
    stepper: Stepper
    focus: Frame

    def __init__(
        self, subject: Subject, symbols: Symbols, orders: Orders, check_interrupts: Callable[[], None]
    ) -> None:
        self._subject, self._symbols, self._orders, self._check_interrupts = subject, symbols, orders, check_interrupts
        self._is_open = False
        self._first: list[int] = []
        self._visited: set[int] = set()
        self._verdicts: dict[object, bool] = {}
        self._watch: Watch | None = None
        self._at_write: int | None = None
        self._preferred_thread = 0
        self._last_report = time.monotonic()
        self.awaits_finding = False
        #: Blocks that had run have been undone for a pause.
        self.is_repeat = False
        destination = orders.destination
        self._destination = destination if destination and destination["launch"] == subject.number else None

    def open(self, first: Sequence[int]) -> None:
        self.close(undoes=True)
        self._first = list(dict.fromkeys(first))
        self._visited.update(first)
        launch = dataclasses.replace(self._subject.launch, first_blocks=self._first)
        self.stepper, self._is_open = Stepper(self._subject.program.module, launch, self._symbols.marks), True
        self._history = History(self.stepper, self._symbols, self._between)

    def close(self, undoes: bool) -> None:
        if self._is_open:
            self.stepper.close(undoes)
        self._is_open = False

    def _breakpoints(self, purposes: Sequence[str]) -> list[Breakpoint]:
        traps = (each for each in self._orders.traps if each["purpose"] in purposes)
        entries = self._symbols.entries if "launch" in purposes and self._orders.awaits_entry(self._subject) else []
        unmet = functools.partial(self._orders.note_unmet, self._subject)
        placed = breakpoints.placed(traps, self._subject, self._symbols, unmet)
        return placed + [Breakpoint(Trap(line, -1, -1), given={"purpose": "launch"}) for line in entries]

    def _wanted_blocks(self) -> list[int]:
        """-1 stands for any."""
        blocks = [each.trap.block for each in self._breakpoints(("user", "launch"))]
        if self._watch:
            blocks.append(-1 if self._watch.element.block is None else self._watch.element.block)
        if self._destination:
            blocks.insert(0, linear_index(self._destination["block"], self._subject.call.grid) or 0)
        return blocks + [-1] * (self.awaits_finding or self._orders.wants_pause)

    def first_blocks(self) -> list[int] | None:
        """None if nothing in the launch can stop."""
        wanted = self._wanted_blocks()
        return [block for block in wanted if block >= 0] if wanted else None

    def _check_for_work(self) -> None:
        """Raises unless it is worth stepping on."""
        wanted, done = self._wanted_blocks(), self.stepper.now.blocks_done
        ahead = {
            *self._first[done // math.prod(self._subject.call.cluster) :],
            *self.stepper.resident(),
        }
        if -1 in wanted or ahead.intersection(wanted):
            return
        if fresh := [block for block in wanted if block not in self._visited]:
            raise RestartError(fresh)
        if math.prod(self._subject.call.grid) - done > max(done, 1):
            raise HurryError

    def _between(self) -> None:
        if time.monotonic() - self._last_report > 0.25:
            self._last_report = time.monotonic()
            self._subject.goes_on(self.stepper.now.blocks_done)
            self._check_interrupts()
            self._orders.catch_up()
            if self._orders.wants_pause:
                raise _PausedError

    def _frame(self, block: int, thread: int, line: int = 0) -> Frame:
        """If that thread is not there, another."""
        positions = [] if line else self.stepper.positions()
        own = next((each for each in positions if each.holds(block, thread)), None)
        if not line and not own and positions:
            own = min(positions, key=lambda each: (each.block != block, each.block != self.stepper.now.block))
            block, thread = own.block, own.threads()[0]
        return Frame(self._subject, self._symbols, self.stepper, block, thread, own.line if own else line)

    def _here(self, reason: str, facts: Json | None = None) -> Stop:
        return Stop(reason, self._frame(self.stepper.now.block, self.stepper.now.thread), facts or {})

    def start(self) -> Stop | None:
        if self._destination:
            given, self._destination = self._destination, None
            if stop := self._go_to_destination(given):
                return stop
        return self._guarded(lambda: self._forward([], counts_present=True))

    def _guarded(self, move: Callable[[], Stop | None]) -> Stop | None:
        self._last_report = time.monotonic()
        try:
            return move()
        except _PausedError:
            self._reach_statement()
            facts, self.is_repeat = {"is_again": self.is_repeat}, False
            return self._here("pause", facts) if not self.stepper.now.happened & ENDED else self._last_moment()

    def _reach_statement(self) -> None:
        """If one comes soon. What lies before a block's first has no line."""
        goal = goal_of([Trap(line, -1, -1) for line in self._symbols.statements])
        goal.counts_present, goal.time = True, self.stepper.now.time + 4096
        self.stepper.advance(goal)

    def make(self, order: Json) -> Stop | None:
        """None once the launch has ended."""
        self._preferred_thread = self.focus.thread
        self._visited.add(self.focus.block)
        moves: dict[str, Callable[[], Stop | None]] = {
            "continue": lambda: self._forward([]),
            "step": lambda: self._step(order["step"]),
            "step-back": lambda: self._step_back(order),
            "reverse": self._reverse,
            "go-to-writer": lambda: self._go_to_writer(order),
        }
        return self._guarded(moves[order["command"]])

    # Forwards

    def _own(self, lines: Sequence[int]) -> list[Breakpoint]:
        return [Breakpoint(Trap(line, self.focus.thread, self.focus.block)) for line in lines]

    def _step(self, step: str) -> Stop | None:
        symbols = self._symbols
        if step == "traps":
            return self._forward(self._breakpoints(["step"]) + self._own(symbols.ends))
        if step == "out":
            return self._forward([], goes_to_end=True)
        if step == "instruction":
            return self._forward([], is_one_instruction=True)
        here = symbols.frames(self.focus.line)
        others = ((at, symbols.frames(at)) for at in symbols.statements)
        lines = [
            at
            for at, there in others
            if (symbols.has_exact_statements if there == here else step == "into" or there[: len(here)] != here)
        ]
        return self._forward(self._own([*lines, *symbols.ends]))

    def _goal(self, placed: Sequence[Breakpoint], wanted: int = 0) -> Goal:
        goal = goal_of([each.trap for each in placed] + (self._watch.element.traps if self._watch else []), wanted)
        if self._watch:
            self._watch.element.arm(goal)
        return goal

    def _look(self) -> None:
        if self._watch:
            self._watch.look(self.stepper)

    def _writer_facts(self, write: Write) -> Json:
        call = self._subject.call
        return {
            "block": index_at(write.block, call.grid),
            "thread": index_at(write.thread, call.block),
            "place": self._symbols.place(write.line),
        }

    def _stop_for(self, progress: Progress, placed: Sequence[Breakpoint]) -> Stop | None:
        if self._watch and (change := self._watch.check(self.stepper, progress)):
            write = self._watch.write
            if write and write == self._watch.element.write(self.stepper, progress):
                return Stop("watch", self._frame(write.block, write.thread, write.line), change)
            return self._here("watch", {**change, "writer": self._writer_facts(write) if write else None})
        positions = self.stepper.positions() if progress.happened & AT_TRAP else ()
        if hit := breakpoints.first_hit(placed, positions, self._frame, self._preferred_thread):
            reason = (
                "last"
                if hit.frame.line in self._symbols.ends and hit.given == {"purpose": "step"}
                else hit.given["purpose"]
            )
            return Stop(reason, hit.frame, {"trap": hit.given, "problem": hit.problem})
        return None

    def _forward(
        self,
        steps: list[Breakpoint],
        counts_present: bool = False,
        is_one_instruction: bool = False,
        goes_to_end: bool = False,
    ) -> Stop | None:
        orders, edition = self._orders, None
        self._look()
        resident, line = self.stepper.resident(), self.focus.line if is_one_instruction else 0
        while True:
            if edition != orders.edition:
                edition, placed = orders.edition, steps + self._breakpoints(("user", "launch"))
                if not (steps or is_one_instruction or goes_to_end):
                    self._check_for_work()
                goal = self._goal(placed, FOUND | BLOCK_ENDED | (AT_INSTRUCTION if is_one_instruction else 0))
                goal.thread = Trap(0, self.focus.thread, self.focus.block) if is_one_instruction else Trap()
            goal.counts_present, counts_present = counts_present, False
            progress = self.stepper.advance(goal)
            if progress.happened & BLOCK_ENDED:
                earlier, resident = resident, self.stepper.resident()
                self._history.ends.update(dict.fromkeys(earlier - resident, progress.time))
            if progress.happened & (FOUND | ENDED) and (stop := self._stop_for_finding()):
                return stop
            if progress.happened & ENDED:
                return self._last_moment() if goes_to_end else None
            if stop := self._stop_for(progress, placed):
                return stop
            if progress.happened & AT_INSTRUCTION:
                frame = self._frame(self.focus.block, self.focus.thread)
                if self._symbols.is_shown(line):
                    return Stop("step", frame)
                line = frame.line
            if progress.happened & BLOCK_ENDED:
                edition = None
                if (steps or is_one_instruction) and self.focus.block not in resident:
                    steps, is_one_instruction = [], False
            self._between()

    def _last_moment(self) -> Stop:
        self.stepper.seek(self.stepper.now.time - 1)
        return self._here("end")

    def _is_true(self, found: engine.Finding) -> bool:
        if not races.is_in_doubt(found):
            return True
        if (key := key_of(self._subject, found)) not in self._verdicts:
            now = self.stepper.now.time
            self.close(undoes=True)
            self._verdicts[key] = races.is_confirmed(self._subject, found)
            self.open(self._first)
            self.stepper.seek(now)
        return self._verdicts[key]

    def outcome(self) -> engine.Outcome:
        """So far."""
        outcome = self.stepper.outcome()
        true = [each for each in outcome.findings if self._is_true(each)]
        if len(true) < len(outcome.findings) and all(engine.KINDS[each.kind] == "not-finite" for each in true):
            outcome.status = "ran" if outcome.status == "faulted" else outcome.status
        outcome.findings = true
        return outcome

    def _stop_for_finding(self) -> Stop | None:
        news = self._orders.news(self._subject, self.outcome())
        if not news:
            return None
        (found, text), self.awaits_finding = news[0], False
        is_hang = bool(self.stepper.now.happened & ENDED) and engine.KINDS[found.kind] in _HANGS
        for each, _ in news if is_hang else news[:1]:
            self._orders.note_shown(self._subject, each)
        if not is_hang:
            self.stepper.seek(found.time)
        return Stop("finding", self._frame(found.block, found.thread, found.line), {"text": text})

    def _go_to_destination(self, given: Json) -> Stop | None:
        buffers = self._subject.launch.buffers
        if not 0 <= given["buffer"] < len(buffers):
            return None
        buffer = buffers[given["buffer"]]
        element = InMemory(Extent(0, buffer.storage + buffer.start + given["offset"], 1), "uint8", 0, True)
        goal = goal_of([], BLOCK_ENDED)
        element.arm(goal)
        last = None
        with contextlib.suppress(_PausedError):
            while not self.stepper.now.happened & (ENDED | (BLOCK_ENDED if last else 0)):
                write = element.write(self.stepper, self.stepper.advance(goal))
                last = (self.stepper.now.time, write) if write else last
                self._between()
        self.stepper.seek(last[0] if last else 0)
        return self._stop_at_write(*last, given["label"]) if last else None

    # Backwards

    def _back_to(self, time: int | None, now: int) -> Stop:
        self.stepper.seek(now if time is None else time)
        return Stop("start" if time is None else "step", self._frame(self.focus.block, self.focus.thread))

    def _step_back(self, order: Json) -> Stop:
        now, block, thread = self.stepper.now.time, self.focus.block, self.focus.thread
        if order["step"] == "instruction":
            return self._back_to(self._history.instruction(block, thread), now)
        if follows := {int(line): after for line, after in (order["follows"] or {}).items()}:
            return self._back_to(self._history.statement(block, thread, follows), now)
        depth = len(self._symbols.frames(self.focus.line)) if order["step"] == "over" else None
        return self._back_to(self._history.own_line(block, thread, depth), now)

    def _reverse(self) -> Stop:
        now, placed = self.stepper.now.time, self._breakpoints(["user"])
        stops = self._history.earlier(
            self._goal(placed), lambda progress: self._stop_for(progress, placed), None, self._look
        )
        time, stop = next((each for each in stops if each[0] < now), (0, None)) if placed or self._watch else (0, None)
        self.stepper.seek(time)
        if not stop:
            self._reach_statement()
        return stop or self._here("start")

    def _stop_at_write(self, time: int, write: Write, label: str) -> Stop:
        self.stepper.seek(time)
        self._at_write = time
        reason = "issued" if self._symbols.is_asynchronous(write.line) else "written"
        return Stop(reason, self._frame(write.block, write.thread, write.line), {"label": label})

    def _go_to_writer(self, order: Json) -> Stop:
        now = self.stepper.now.time
        try:
            found = self._history.write(element_of(self._subject, self.focus, order["element"]), self._at_write == now)
        except DebugError as error:
            return Stop("step", self.focus, {"problem": str(error)})
        if found:
            return self._stop_at_write(*found, order["element"]["label"])
        self.stepper.seek(now)
        return Stop("unwritten", self.focus, {"label": order["element"]["label"]})

    # At a stop

    def last_writer(self, request: Json) -> Json | None:
        now = self.stepper.now.time
        try:
            found = self._history.write(element_of(self._subject, self.focus, request["element"]), False)
        except _PausedError:
            raise DebugError("The search was stopped") from None
        finally:
            self.stepper.seek(now)
        return self._writer_facts(found[1]) if found else None

    def watch(self, request: Json) -> None:
        given = request["element"]
        self._watch = given and Watch(element_of(self._subject, self.focus, given), given["label"], request["nan"])

    def move_focus(self, block_index: Sequence[int], thread_index: Sequence[int]) -> None:
        """A block that is not resident is run first, up to where the one in focus stands."""
        call, chosen = self._subject.call, self._subject.launch.chosen_blocks
        block, thread = linear_index(block_index, call.grid), linear_index(thread_index, call.block)
        if block is None or thread is None or (chosen and block not in chosen):
            raise DebugError("The launch has no such thread")
        positions = self.stepper.positions()
        if any(each.block == block for each in positions):
            if not any(each.holds(block, thread) for each in positions):
                raise DebugError("That thread has ended")
        else:
            with contextlib.suppress(_PausedError):
                self._bring(block, thread)
        self.focus = self._frame(block, thread)

    def _bring(self, block: int, thread: int) -> None:
        line, visits = self._history.visits(self.focus.block, self.focus.thread) or (0, 0)
        self.open([block])
        goal, reached = goal_of([Trap(line, -1, block)], BLOCK_ENDED), 0
        goal.counts_present = True
        try:
            while visits > 0 and not self.stepper.now.happened & (BLOCK_ENDED | ENDED):
                if self.stepper.advance(goal).happened & AT_TRAP:
                    visits, reached = visits - 1, self.stepper.now.time
                goal.counts_present = False
                self._between()
        finally:
            self.stepper.seek(reached)

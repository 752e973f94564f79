"""One debugged launch, from its start to its outcome.

It is stepped, on one thread, only while something in it may stop. Otherwise it is undone and run on all cores. If that
finds a mistake, it is undone again, and stepped with the block at fault first.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from ...base.protocol import Json
from .. import engine
from .moves import HurryError, Moves, RestartError, Stop
from .orders import Orders
from .reading import Reader
from .stepper import CannotStartError
from .subject import Subject, index_at
from .symbols import Symbols
from .values import DebugError


class _InterruptedError(Exception):
    pass


class Visit:
    def __init__(self, subject: Subject, symbols: Symbols, orders: Orders) -> None:
        self._subject, self._symbols, self._orders = subject, symbols, orders
        self._moves = Moves(subject, symbols, orders, self._check_interrupts)

    def _check_interrupts(self) -> None:
        if self._subject.is_interrupted():
            raise _InterruptedError

    def run(self) -> engine.Outcome:
        moves = self._moves
        self._orders.catch_up()
        try:
            first: Sequence[int] | None = moves.first_blocks()
            while True:
                try:
                    if first is not None:
                        return self._step_through(first)
                except RestartError as restart:
                    first = restart.blocks
                    continue
                except HurryError:
                    moves.close(undoes=True)
                outcome, first = self._run_at_once()
                if first is None:
                    return outcome
        except CannotStartError:
            return self._subject.program.module.run(self._subject.launch, self._subject.goes_on)
        except _InterruptedError:
            return engine.Outcome("stopped")
        finally:
            moves.close(undoes=False)

    def _run_at_once(self) -> tuple[engine.Outcome, Sequence[int] | None]:
        """With the outcome come the blocks to step first, if it has been undone."""
        subject, orders, moves = self._subject, self._orders, self._moves
        edition, done = orders.edition, 0

        def goes_on(blocks: int) -> bool:
            nonlocal done
            done = blocks
            orders.catch_up()
            is_wanted = orders.wants_pause or (orders.edition != edition and moves.first_blocks() is not None)
            return subject.goes_on(blocks) and not is_wanted

        outcome = subject.program.module.run(dataclasses.replace(subject.launch, is_undoable=True), goes_on)
        first: Sequence[int] | None = None
        if subject.is_interrupted():
            pass
        elif news := orders.news(subject, outcome):
            found = news[0][0]
            first = [found.other_block, found.block] if engine.KINDS[found.kind] == "race" else [found.block]
            moves.awaits_finding = True
        elif outcome.status == "stopped":
            workers = subject.launch.shape.workers
            under_way = range(max(done - workers, 0), min(done + workers, math.prod(subject.call.grid)))
            moves.is_repeat = orders.wants_pause
            first = under_way if orders.wants_pause else moves.first_blocks() or []
        subject.program.module.settle(undoes=first is not None)
        return outcome, first

    def _step_through(self, first: Sequence[int]) -> engine.Outcome:
        self._moves.open(first)
        stop = self._moves.start()
        while stop:
            stop = self._moves.make(self._halt(stop))
        return self._moves.outcome()

    def _describe(self, stop: Stop) -> Json:
        call, frame = self._subject.call, self._moves.focus
        return {
            **stop.facts,
            "reason": stop.reason,
            "block": index_at(frame.block, call.grid),
            "thread": index_at(frame.thread, call.block),
            "block_size": call.block,
            "place": self._symbols.place(frame.line),
        }

    def _answer(self, request: Json, stop: Stop) -> Any:
        moves = self._moves
        if request["command"] == "focus":
            moves.move_focus(request["block"], request["thread"])
            return self._describe(stop)
        if request["command"] == "watch":
            return moves.watch(request)
        if request["command"] == "writer":
            return moves.last_writer(request)
        return Reader(self._subject, self._symbols, moves.stepper, moves.focus).answer(request)

    def _halt(self, stop: Stop) -> Json:
        """Answers until it is told to move."""
        orders, moves = self._orders, self._moves
        moves.focus, orders.wants_pause = stop.frame, False
        orders.note_entry(self._subject)
        orders.channel.send("stopped", **self._describe(stop))
        while True:
            self._check_interrupts()
            if (message := orders.receive(0.1)) and "id" not in message:
                orders.wants_pause = False
                return message
            if not message:
                continue
            try:
                orders.channel.send("answer", id=message["id"], value=self._answer(message, stop))
            except DebugError as error:
                orders.channel.send("answer", id=message["id"], error=str(error))

"""What lasts from one debugged launch to the next."""

from __future__ import annotations

import threading

from ...base.protocol import Json
from .. import engine
from .channel import Channel
from .orders import Orders
from .subject import Subject
from .symbols import Symbols
from .visit import Visit


class Debugger:
    def __init__(self, settings: Json) -> None:
        #: The build is to keep variables and tiles.
        self.is_full = bool(settings["full"])
        #: For generated sources.
        self.folder = str(settings["folder"])
        self.channel = Channel(settings["terminal"])
        self._orders = Orders(self.channel, settings["destination"])
        self._symbols: dict[tuple[engine.Module, str], Symbols] = {}
        self._lock = threading.RLock()

    def report(self, facts: Json) -> None:
        """Of a compile. Returns once the breakpoints in it are known."""
        with self._lock:
            self._orders.ask("compiled", **facts)

    def run(self, subject: Subject) -> engine.Outcome:
        program = subject.program
        with self._lock:
            if (key := (program.module, program.symbol)) not in self._symbols:
                self._symbols[key] = Symbols(program)
            return Visit(subject, self._symbols[key], self._orders).run()

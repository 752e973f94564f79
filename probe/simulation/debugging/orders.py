"""What Tilescope has asked for so far."""

from __future__ import annotations

from typing import Any

from ...base.callers import is_users_code
from ...base.protocol import Json
from .. import findings
from ..engine import Finding, Outcome
from .channel import Channel
from .subject import Subject


def key_of(subject: Subject, found: Finding) -> tuple[Any, ...]:
    places = (tuple(subject.program.place_of(line)) if line else () for line in (found.line, found.other_line))
    return (subject.program.symbol, found.kind, found.buffer, frozenset(places))


class Orders:
    def __init__(self, channel: Channel, destination: Json | None) -> None:
        self.channel = channel
        #: The write that the run is to stop at, as a mismatch names it.
        self.destination = destination
        self.traps: list[Json] = []
        #: It counts up whenever those change.
        self.edition = 0
        self.wants_pause = False
        self._breaks_on_launch = False
        self._entered: set[tuple[Any, ...]] = set()
        self._unmet: set[str] = set()
        #: For each finding, what to say of it. That is nothing once it has been shown, or if it is suppressed.
        self._texts: dict[tuple[Any, ...], str] = {}

    def receive(self, seconds: float) -> Json | None:
        """The next message that is for a stopped launch."""
        while message := self.channel.receive(seconds):
            if "traps" in message:
                self.traps, self.edition = message["traps"], self.edition + 1
            self._breaks_on_launch = message.get("breaks_on_launch", self._breaks_on_launch)
            if message["command"] == "pause":
                self.wants_pause = True
            elif message["command"] != "traps":
                return message
        return None

    def _refuse(self, message: Json) -> None:
        if "id" in message:
            self.channel.send("answer", id=message["id"], error="The program is not stopped")

    def catch_up(self) -> None:
        """While it runs."""
        while message := self.receive(0):
            self._refuse(message)

    def ask(self, event: str, **fields: Any) -> Json:
        self.channel.send(event, **fields)
        while not (message := self.receive(1)) or message["command"] != "reply":
            self._refuse(message or {})
        return message

    def awaits_entry(self, subject: Subject) -> bool:
        """Whether a kernel with no generated source is to stop as it starts."""
        program = subject.program
        is_new = self._breaks_on_launch and not program.source and tuple(program.place) not in self._entered
        return is_new and any(is_users_code(file) for file, _ in program.place)

    def note_entry(self, subject: Subject) -> None:
        self._entered.add(tuple(subject.program.place))

    def note_unmet(self, subject: Subject, trap: Json) -> None:
        call = subject.call
        key = repr((subject.program.symbol, trap["condition"]))
        if key not in self._unmet:
            self._unmet.add(key)
            self.channel.send("unmet", symbol=subject.program.symbol, grid=call.grid, block=call.block)

    def news(self, subject: Subject, outcome: Outcome) -> list[tuple[Finding, str]]:
        """The findings that are yet to be shown, with their words."""
        found = []
        for each in outcome.findings:
            key = key_of(subject, each)
            if key not in self._texts and findings.counts(each, subject.program, bool(subject.launch.chosen_blocks)):
                facts = findings.describe(each, subject.program, subject.call, outcome)
                self._texts[key] = self.ask("found", **subject.about, **facts)["text"]
            found += [(each, self._texts[key])] if self._texts.get(key) else []
        return sorted(found, key=lambda each: (each[0].time, each[0].thread))

    def note_shown(self, subject: Subject, found: Finding) -> None:
        self._texts[key_of(subject, found)] = ""

"""Sends the `call` events of a dry run."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from . import dry_run
from .job import Job

#: Of one kernel. A benchmark may sweep over thousands of sizes.
_MOST_CALLS = 16


class Calls:
    def __init__(self, job: Job, spell: Callable[[Any, dict[str, Any]], str | None]) -> None:
        self._job = job
        self._spell = spell
        self._enclosing: dict[Any, dict[str, Any]] = {}
        self._sent: dict[tuple[str, str], list[dict[str, str]]] = {}

    def defined(self, function: Any) -> None:
        """A kernel that a factory makes needs that factory's arguments too."""
        self._enclosing.setdefault(function, dry_run.enclosing_arguments(function))

    def called(self, function: Any, values: dict[str, Any]) -> None:
        self._job.modules.note_stand_in()
        values = {**self._enclosing.get(function, {}), **values}
        texts = {name: dry_run.source_of(value, function.__globals__, self._spell) for name, value in values.items()}
        written = {name: text for name, text in texts.items() if text is not None and not name.startswith("__")}
        file = os.path.abspath(function.__code__.co_filename)
        kernel = function.__qualname__.replace(".<locals>", "")
        sent = self._sent.setdefault((file, kernel), [])
        if self._job.modules.owns(file) and len(sent) < _MOST_CALLS and written not in sent:
            sent.append(written)
            self._job.send(
                "call", file=file, kernel=kernel, arguments=written, options={}, provisional=False, target=""
            )

"""The `configurations` event: what a kernel's autotuner would try."""

from __future__ import annotations

import contextlib
import dataclasses
import re
import traceback
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NoReturn

from ..base.failure import ProbeError
from ..base.protocol import Json
from .job import Job
from .spelling import Spell, is_namespace, source_of

_HOLDERS = re.compile(r"config(uration)?s$|(config|search)_space$", re.IGNORECASE)


def send(job: Job, function: Any, spell: Spell, found: Iterable[Json], extras: Collection[str] = ()) -> NoReturn:
    """Ends the request. `extras` are the keys that are no values of the kernel's."""
    written = []
    for configuration in found:
        texts = {name: source_of(value, function.__globals__, spell) for name, value in configuration.items()}
        if unwritten := [name for name, text in texts.items() if text is None and name not in extras]:
            raise ProbeError("argument", f"A configuration's {unwritten[0]} cannot be written down as Python")
        values = {name: text for name, text in texts.items() if name not in extras}
        written.append({"values": values, "extras": {name: texts[name] or "..." for name in extras if name in texts}})
    job.send("configurations", all=written)
    job.finish()


def held_by_callers(parameters: Collection[str]) -> list[Json]:
    """Of an object whose method is under way: a list such as `autotune_configs`, if it names those parameters."""
    for frame, _ in traceback.walk_stack(None):
        owner = frame.f_locals.get("self", frame.f_locals.get("cls"))
        for name in filter(_HOLDERS.search, dir(owner)):
            with contextlib.suppress(Exception):  # it may be abstract, or want arguments
                held = getattr(owner, name)
                found = [_chosen(each, parameters) for each in (held() if callable(held) else held)]
                if found and all(found):
                    return found
    return []


def _chosen(configuration: Any, parameters: Collection[str]) -> Json:
    is_record = dataclasses.is_dataclass(configuration) or is_namespace(configuration)
    values = vars(configuration) if is_record else getattr(configuration, "_asdict", lambda: configuration)()
    return {name: value for name, value in values.items() if name in parameters}


def without_unset(found: Sequence[Json]) -> list[Json]:
    """An option that is None in all is left out."""
    used = {name for each in found for name, value in each.items() if value is not None}
    return [{name: value for name, value in each.items() if name in used} for each in found]

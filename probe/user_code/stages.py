"""What the dialects share whose binaries name the user's own lines. analysis/dialects/common reads their events."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..base.callers import is_users_code
from .job import Job

Chain = tuple[tuple[str, int], ...]


class Sites:
    """Numbers places in the user's code. A chain runs from the kernel's statement to the innermost helper's."""

    def __init__(self, job: Job) -> None:
        self._document = job.request.path
        self._numbers: dict[Chain, int] = {(): 0}

    def chain(self, frames: Iterable[tuple[str, int]]) -> Chain:
        """Without the frames of installed packages and of compilers."""
        return tuple(
            (file, line) for file, line in frames if line > 0 and (file == self._document or is_users_code(file))
        )

    def number(self, frames: Iterable[tuple[str, int]]) -> int:
        return self._numbers.setdefault(self.chain(frames), len(self._numbers))

    def chains(self) -> list[Chain]:
        return list(self._numbers)


class Stages:
    """Sends a compile's stages, which must come in order and with none left out, and ends it after the last wanted."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.sites = Sites(job)

    def send(self, stage: str, **fields: Any) -> None:
        # From PTX on Tilescope numbers sites itself, out of the line tables.
        if stage in ("shapes", "layouts", "source"):
            fields["sites"] = self.sites.chains()
        self._job.send("stage", stage=stage, **fields)
        if stage == self._job.request.last_stage:
            self._job.finish()

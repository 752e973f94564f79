"""What `tilescope run` reports. Fields have the names and meanings of the JSON's keys."""

from dataclasses import dataclass
from typing import Optional


@dataclass(frozen=True)
class RunLaunch:
    kernel: str
    file: str
    line: int
    status: str
    seconds: float


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    message: str


@dataclass(frozen=True)
class Finding:
    file: str
    line: int
    severity: str
    code: str
    kind: Optional[str]
    message: str
    related: tuple[Place, ...]


@dataclass(frozen=True)
class Run:
    on: str
    exit_code: int
    script_exit_code: Optional[int]
    launches: tuple[RunLaunch, ...]
    diagnostics: tuple[Finding, ...]

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

"""What `tilescope run` and `tilescope profile` report. Fields have the names and meanings of the JSON's keys."""

from dataclasses import dataclass
from typing import Optional


@dataclass(frozen=True)
class LineCost:
    file: str
    line: int
    instructions: int
    divergent: int
    flops: int
    global_bytes: int
    sectors: int
    excess_sectors: int
    bank_conflicts: int
    time_share: Optional[float]


@dataclass(frozen=True)
class Sample:
    blocks: int
    of: int


@dataclass(frozen=True)
class Bound:
    gpu: str
    seconds: float
    limited_by: str


@dataclass(frozen=True)
class RunLaunch:
    kernel: str
    file: str
    line: int
    status: str
    seconds: float
    lines: tuple[LineCost, ...]
    sample: Optional[Sample]
    after_sample: bool
    distinct_bytes: Optional[int]
    arithmetic_intensity: Optional[float]
    bound: Optional[Bound]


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

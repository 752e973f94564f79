"""What `run`, `profile` and `benchmark` report. Fields have the names and meanings of the JSON's keys."""

from dataclasses import dataclass
from typing import Any, Optional


@dataclass(frozen=True)
class LineCost:
    file: str
    line: int
    instructions: Optional[int]
    divergent: Optional[int]
    flops: Optional[int]
    global_bytes: Optional[int]
    sectors: Optional[int]
    excess_sectors: Optional[int]
    bank_conflicts: Optional[int]
    time_share: Optional[float]
    reason: Optional[str]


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
class Timing:
    runs: int
    low: float
    high: float
    bytes_per_second: Optional[float]
    bandwidth_share: Optional[float]
    flops_per_second: Optional[float]
    flops_share: Optional[float]


@dataclass(frozen=True)
class Baseline:
    seconds: float
    speedup: float
    noise: float
    verdict: str
    outputs: str


@dataclass(frozen=True)
class StampedRole:
    role: str
    warps: tuple[int, ...]
    math: float
    load: float
    store: float
    wait: float
    barrier: float
    other: float


@dataclass(frozen=True)
class Stamps:
    overhead: Optional[float]
    blocks: int
    roles: tuple[StampedRole, ...]


@dataclass(frozen=True)
class RunLaunch:
    kernel: str
    file: str
    line: int
    status: str
    seconds: Optional[float]
    lines: tuple[LineCost, ...]
    sample: Optional[Sample]
    after_sample: bool
    distinct_bytes: Optional[int]
    arithmetic_intensity: Optional[float]
    bound: Optional[Bound]
    reason: Optional[str]
    unplaced_share: Optional[float]
    timing: Optional[Timing]
    baseline: Optional[Baseline]
    stamps: Optional[Stamps]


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
class Writer:
    launch: int
    block: tuple[int, ...]
    file: Optional[str]
    line: Optional[int]
    count: int
    first: tuple[int, ...]
    stop_at: dict[str, Any]


@dataclass(frozen=True)
class Mismatch:
    file: Optional[str]
    line: Optional[int]
    tensor: str
    shape: tuple[int, ...]
    count: int
    traced: int
    first: tuple[int, ...]
    blocks: int
    writers: tuple[Writer, ...]


@dataclass(frozen=True)
class Run:
    version: int
    on: str
    exit_code: int
    script_exit_code: Optional[int]
    launches: tuple[RunLaunch, ...]
    diagnostics: tuple[Finding, ...]
    mismatches: tuple[Mismatch, ...]
    gpu: Optional[str]

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

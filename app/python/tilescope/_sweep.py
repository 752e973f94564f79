"""What `sweep` reports. Fields have the names and meanings of the JSON's keys."""

from dataclasses import dataclass
from typing import Optional

from ._report import Diagnostic, Launch


@dataclass(frozen=True)
class Variant:
    arguments: dict[str, str]
    target: Optional[str]
    status: str
    reason: Optional[str]
    launches: tuple[Launch, ...]
    bank_conflict_degree: Optional[int]
    diagnostics: tuple[Diagnostic, ...]
    same_as: Optional[int]
    result: Optional[str]
    seconds: Optional[float]
    gpu: Optional[str]
    kept: bool


@dataclass(frozen=True)
class Sweep:
    file: str
    kernel: str
    axes: tuple[str, ...]
    variants: tuple[Variant, ...]

    @property
    def pruned(self) -> tuple[Variant, ...]:
        return tuple(variant for variant in self.variants if variant.kept)

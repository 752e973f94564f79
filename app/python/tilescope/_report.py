"""What the commands report. Fields have the names and meanings of the JSON's keys."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Optional, TypeVar, Union

#: A size that is not known is its name.
Size = Union[int, str]
_Item = TypeVar("_Item")


def _pick(what: str, name: str, named: Iterable[tuple[str, _Item]]) -> _Item:
    names = []
    for key, item in named:
        if key == name:
            return item
        names.append(key)
    raise KeyError(f"There is no {what} {name!r}. There are: {', '.join(names) or 'none'}")


@dataclass(frozen=True)
class Role:
    role: str
    first_thread: int
    threads: int


@dataclass(frozen=True)
class SharedItem:
    name: str
    line: Optional[int]
    bytes: int
    stages: int
    offset: Optional[int]


@dataclass(frozen=True)
class Launch:
    line: Optional[int]
    grid: tuple[Size, ...]
    block: tuple[Size, ...]
    roles: tuple[Role, ...]
    shared_bytes: Optional[Size]
    registers: Optional[int]
    spill_bytes: Optional[int]
    blocks_per_sm: Optional[int]
    shared: tuple[SharedItem, ...]
    shared_limit: Optional[int]
    limited_by: Optional[str]
    gpu: Optional[str]
    waves: Optional[float]


@dataclass(frozen=True)
class Access:
    line: int
    buffer: str
    scope: str
    store: bool
    bytes: int
    bank_conflict_degree: Optional[int]
    coalesced: Optional[bool]
    sectors: Optional[float]


@dataclass(frozen=True)
class Buffer:
    name: str
    line: int
    shape: tuple[Size, ...]
    dtype: Optional[str]
    scope: str
    stages: Optional[int]


@dataclass(frozen=True)
class Listing:
    kind: str
    text: str = field(repr=False)
    source_lines: tuple[Optional[int], ...] = field(repr=False)

    def from_line(self, line: int) -> str:
        """The part of the text that a line of the file has made."""
        return "\n".join(text for text, source in zip(self.text.split("\n"), self.source_lines) if source == line)


@dataclass(frozen=True)
class Call:
    origin: str
    line: Optional[int]
    arguments: dict[str, str]
    source: Optional[str]


@dataclass(frozen=True)
class Kernel:
    name: str
    dialect: str
    line: int
    status: str
    reason: Optional[str]
    target: str
    target_origin: str
    arguments: dict[str, str]
    argument_origins: dict[str, str]
    dynamic_sizes: dict[str, int]
    calls: tuple[Call, ...]
    launches: tuple[Launch, ...]
    accesses: tuple[Access, ...]
    buffers: tuple[Buffer, ...]
    listings: tuple[Listing, ...]

    def buffer(self, name: str) -> Buffer:
        return _pick("buffer", name, ((buffer.name, buffer) for buffer in self.buffers))

    def listing(self, kind: str) -> Listing:
        return _pick("listing", kind, ((listing.kind, listing) for listing in self.listings))


@dataclass(frozen=True)
class Hint:
    line: int
    column: int
    label: str


@dataclass(frozen=True)
class Related:
    line: int
    column: int
    message: str
    file: str


@dataclass(frozen=True)
class Fix:
    title: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


@dataclass(frozen=True)
class Diagnostic:
    line: int
    column: int
    severity: str
    code: str
    message: str
    detail: Optional[str] = field(repr=False)
    related: tuple[Related, ...]
    fixes: tuple[Fix, ...]


@dataclass(frozen=True)
class OtherFile:
    file: str
    hints: tuple[Hint, ...]
    diagnostics: tuple[Diagnostic, ...]
    source_lines: dict[str, list[Optional[int]]] = field(repr=False)


@dataclass(frozen=True)
class Report:
    version: int
    file: str
    kernels: tuple[Kernel, ...]
    hints: tuple[Hint, ...]
    diagnostics: tuple[Diagnostic, ...]
    other_files: tuple[OtherFile, ...]

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error")

    def kernel(self, name: str) -> Kernel:
        return _pick("kernel", name, ((kernel.name, kernel) for kernel in self.kernels))


@dataclass(frozen=True)
class Check:
    exit_code: int
    reports: tuple[Report, ...]

    @property
    def passed(self) -> bool:
        return self.exit_code == 0


@dataclass(frozen=True)
class ProjectKernel:
    name: str
    dialect: str
    file: str
    line: int
    callers: tuple[str, ...]

"""The simulator's library. Its structures are those of debugger/simulator/machine/launch.h and interface.cpp."""

from __future__ import annotations

import array
import ctypes
import functools
import math
import threading
import weakref
from collections.abc import Callable, Sequence
from ctypes import c_char_p, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass, field
from typing import Any, NamedTuple

MOST_DIMENSIONS = 8
STATUSES = ("ran", "faulted", "incomplete", "stopped")
KINDS = (
    *("out-of-bounds", "out-of-view", "misaligned", "overflow", "uninitialized", "not-finite", "race", "early-result"),
    *("waits-at-barrier", "waits-at-mbarrier", "waits-for-lanes", "spins", "skipped-barrier", "no-mbarrier", "trap"),
)
#: What a finding's `buffer` is, if that is negative.
SPACES = {-1: "shared", -2: "local", -3: "parameters", -4: "variable", -5: "nowhere"}
PIPES = ("f16", "f32", "f64", "tensor_f8", "tensor_f16", "tensor_tf32", "tensor_f64")

Triple = tuple[int, int, int]


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Buffer(ctypes.Structure):
    _fields_ = (
        *fields(c_uint64, "storage storage_bytes start"),
        *fields(c_int64, "parameter element_bytes exponent_bits dimensions"),
        *fields(c_int64 * MOST_DIMENSIONS, "shape strides"),
        ("unwritten", c_uint64),
    )


class Shape(ctypes.Structure):
    _fields_ = (*fields(c_uint32 * 3, "grid block cluster"), *fields(c_uint32, "shared resident_blocks workers"))


class SharedLimit(ctypes.Structure):
    _fields_ = tuple(fields(c_uint32, "line start end"))


class Finding(ctypes.Structure):
    _fields_ = (
        *fields(c_int32, "kind line other_line buffer"),
        *fields(c_uint64, "block other_block"),
        *fields(c_uint32, "thread other_thread"),
        *fields(c_int64, "offset farthest bytes count"),
        *fields(c_int32, "expected arrived is_write is_other_write is_other_async"),
        ("time", c_uint64),
    )


class Writer(ctypes.Structure):
    _fields_ = (("block", c_int64), *fields(c_uint32, "line warp"))


class Tally(ctypes.Structure):
    _fields_ = (
        *fields(c_uint64, "instructions divergent flops global_bytes sectors excess_sectors bank_conflicts"),
        *fields(c_uint32 * 2, "worst_global worst_shared"),
    )


class Stripes(ctypes.Structure):
    _fields_ = (("block", c_uint64), *fields(c_uint32, "buffer is_write"), *fields(c_int64, "start bytes pitch count"))


class Totals(ctypes.Structure):
    _fields_ = (("blocks", c_uint64), ("flops", c_uint64 * len(PIPES)), ("distinct_bytes", c_uint64))


class RawList(ctypes.Structure):
    _fields_ = (("first", c_void_p), ("count", c_uint64))

    def copy(self, kind: Any) -> list[Any]:
        return list(
            (kind * self.count).from_buffer_copy(ctypes.string_at(self.first, self.count * ctypes.sizeof(kind)))
        )


class _Launch(ctypes.Structure):
    _fields_ = (
        ("kernel", c_char_p),
        ("shape", Shape),
        *fields(RawList, "arguments buffers limits chosen first"),
        *fields(c_uint32, "is_undoable keeps_writers"),
        ("groups", RawList),
        ("last_footprint", c_int64),
    )


class _Control(ctypes.Structure):
    _fields_ = tuple(fields(c_uint64, "blocks_done is_stop_wanted"))


class RawOutcome(ctypes.Structure):
    _fields_ = (
        *fields(c_uint32, "status line"),
        ("instructions", c_uint64),
        *fields(c_char_p, "reason printed"),
        ("findings", ctypes.POINTER(Finding)),
        ("finding_count", c_uint64),
        ("written_on_lines", ctypes.POINTER(c_uint32)),
        ("dynamic_shared_start", c_uint32),
        ("totals", Totals),
        *fields(RawList, "groups footprints"),
    )


@dataclass
class Launch:
    kernel: str
    shape: Shape
    arguments: Sequence[bytes]
    buffers: Sequence[Buffer]
    limits: Sequence[SharedLimit] = ()
    #: Counted along x first. With none, all run.
    chosen_blocks: Sequence[int] = ()
    first_blocks: Sequence[int] = ()
    #: Then `Module.settle` must follow.
    is_undoable: bool = False
    keeps_writers: bool = False
    #: For each line of the PTX, the tally that it counts for. With none, nothing is counted.
    groups: array.array[int] = field(default_factory=lambda: array.array("I"))
    #: Of how many blocks.
    footprints: int = 0

    def followed_blocks(self) -> Sequence[int]:
        """Those that leave their footprints."""
        return (self.chosen_blocks or range(math.prod(self.shape.grid)))[: self.footprints]

    def encoded(self) -> _Launch:
        kept: list[Any] = []

        def listed(kind: Any, items: Sequence[Any]) -> RawList:
            kept.append((kind * len(items))(*items))
            return RawList(ctypes.addressof(kept[-1]), len(items))

        given = _Launch(
            self.kernel.encode(),
            self.shape,
            listed(RawList, [listed(ctypes.c_uint8, argument) for argument in self.arguments]),
            listed(Buffer, self.buffers),
            listed(SharedLimit, self.limits),
            listed(c_uint64, self.chosen_blocks),
            listed(c_uint64, self.first_blocks),
            self.is_undoable,
            self.keeps_writers,
            RawList(*self.groups.buffer_info()),
            max(self.followed_blocks(), default=-1),
        )
        given.kept = kept
        return given


class Writers:
    """Who last wrote each element of a launch's buffers."""

    def __init__(self, module: Module, handle: int) -> None:
        self._module, self._handle = module, handle
        weakref.finalize(self, module.library.tilescopeDropWriters, handle).atexit = False

    def at(self, buffer: int, offsets: Sequence[int]) -> Sequence[Writer]:
        """The offsets are in bytes from the start of its view."""
        found: Any = (Writer * len(offsets))()
        given = (c_uint64 * len(offsets))(*offsets)
        self._module.library.tilescopeWriters(self._handle, buffer, given, len(offsets), found)
        return list(found)


class Counts(NamedTuple):
    totals: Totals
    groups: list[Tally]
    footprints: list[Stripes]


@dataclass
class Outcome:
    status: str
    #: What is not modelled, or what an assertion says, and its line of the PTX.
    reason: str = ""
    line: int = 0
    printed: str = ""
    findings: list[Finding] = field(default_factory=list)
    #: For each buffer, a line of the PTX that wrote it, or 0.
    written_on_lines: list[int] = field(default_factory=list)
    dynamic_shared_start: int = 0
    writers: Writers | None = None
    #: If it was counted, and got to its end.
    counts: Counts | None = None

    @staticmethod
    def read(raw: RawOutcome, launch: Launch) -> Outcome:
        return Outcome(
            STATUSES[raw.status],
            raw.reason.decode(errors="replace"),
            raw.line,
            raw.printed.decode(errors="replace"),
            [Finding.from_buffer_copy(raw.findings[index]) for index in range(raw.finding_count)],
            raw.written_on_lines[: len(launch.buffers)] if raw.written_on_lines else [],
            raw.dynamic_shared_start,
            counts=Counts(Totals.from_buffer_copy(raw.totals), raw.groups.copy(Tally), raw.footprints.copy(Stripes))
            if raw.groups.count
            else None,
        )


@functools.cache
def _open(path: str) -> Any:
    library = ctypes.CDLL(path)
    library.tilescopeLoad.argtypes, library.tilescopeLoad.restype = (c_char_p, c_uint64), c_void_p
    library.tilescopeAddressOf.argtypes, library.tilescopeAddressOf.restype = (c_void_p, c_char_p), c_uint64
    library.tilescopeUnload.argtypes = (c_void_p,)
    library.tilescopeLaunch.argtypes = (c_void_p,) * 4
    library.tilescopeSettle.argtypes = (c_void_p, c_int32)
    library.tilescopeTakeWriters.argtypes, library.tilescopeTakeWriters.restype = (c_void_p,), c_void_p
    library.tilescopeWriters.argtypes = (c_void_p, c_uint64, c_void_p, c_uint64, c_void_p)
    library.tilescopeDropWriters.argtypes = (c_void_p,)
    return library


class Module:
    """One PTX text. Its variables keep their values from launch to launch."""

    def __init__(self, library: str, ptx: str) -> None:
        self.ptx, self.library, text = ptx, _open(library), ptx.encode()
        self.handle = self.library.tilescopeLoad(text, len(text))
        self._lock = threading.Lock()
        weakref.finalize(self, self.library.tilescopeUnload, self.handle).atexit = False

    def address_of(self, variable: str) -> int:
        return int(self.library.tilescopeAddressOf(self.handle, variable.encode()))

    def run(self, launch: Launch, goes_on: Callable[[int], bool] = lambda _: True) -> Outcome:
        """`goes_on` is asked a few times a second, with the count of finished blocks."""
        given, control, outcome, has_ended = launch.encoded(), _Control(), RawOutcome(), threading.Event()

        def work() -> None:
            self.library.tilescopeLaunch(self.handle, *map(ctypes.byref, (given, control, outcome)))
            has_ended.set()

        with self._lock:
            # Python takes Ctrl+C only on a thread that is not inside the library.
            threading.Thread(target=work, daemon=True).start()
            try:
                while not has_ended.wait(0.25) and goes_on(control.blocks_done):
                    pass
            finally:
                control.is_stop_wanted = 1
                has_ended.wait()
            result = Outcome.read(outcome, launch)
            if writers := self.library.tilescopeTakeWriters(self.handle):
                result.writers = Writers(self, writers)
            return result

    def settle(self, undoes: bool) -> None:
        """After a launch that is undoable."""
        self.library.tilescopeSettle(self.handle, undoes)

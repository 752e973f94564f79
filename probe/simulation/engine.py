"""The simulator's library. Its structures are those of debugger/simulator/machine/launch.h and interface.cpp."""

from __future__ import annotations

import ctypes
import functools
import threading
import weakref
from collections.abc import Callable, Sequence
from ctypes import c_char_p, c_int32, c_int64, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass, field
from typing import Any

MOST_DIMENSIONS = 8
STATUSES = ("ran", "faulted", "incomplete", "stopped")
KINDS = (
    *("out-of-bounds", "out-of-view", "misaligned", "overflow", "uninitialized", "not-finite", "race", "early-result"),
    *("waits-at-barrier", "waits-at-mbarrier", "waits-for-lanes", "spins", "skipped-barrier", "no-mbarrier", "trap"),
)
#: What a finding's `buffer` is, if that is negative.
SPACES = {-1: "shared", -2: "local", -3: "parameters", -4: "variable", -5: "nowhere"}

Triple = tuple[int, int, int]


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Buffer(ctypes.Structure):
    _fields_ = (
        *_fields(c_uint64, "storage storage_bytes start"),
        *_fields(c_int64, "parameter element_bytes exponent_bits dimensions"),
        *_fields(c_int64 * MOST_DIMENSIONS, "shape strides"),
        ("unwritten", c_uint64),
    )


class Shape(ctypes.Structure):
    _fields_ = (*_fields(c_uint32 * 3, "grid block cluster"), *_fields(c_uint32, "shared resident_blocks workers"))


class SharedLimit(ctypes.Structure):
    _fields_ = tuple(_fields(c_uint32, "line start end"))


class Finding(ctypes.Structure):
    _fields_ = (
        *_fields(c_int32, "kind line other_line buffer"),
        *_fields(c_uint64, "block other_block"),
        *_fields(c_uint32, "thread other_thread"),
        *_fields(c_int64, "offset farthest bytes count"),
        *_fields(c_int32, "expected arrived is_write is_other_write is_other_async"),
    )


class _List(ctypes.Structure):
    _fields_ = (("first", c_void_p), ("count", c_uint64))


class _Launch(ctypes.Structure):
    _fields_ = (("kernel", c_char_p), ("shape", Shape), *_fields(_List, "arguments buffers limits chosen"))


class _Control(ctypes.Structure):
    _fields_ = tuple(_fields(c_uint64, "blocks_done is_stop_wanted"))


class _Outcome(ctypes.Structure):
    _fields_ = (
        *_fields(c_uint32, "status line"),
        ("instructions", c_uint64),
        *_fields(c_char_p, "reason printed"),
        ("findings", ctypes.POINTER(Finding)),
        ("finding_count", c_uint64),
        ("written_on_lines", ctypes.POINTER(c_uint32)),
        ("dynamic_shared_start", c_uint32),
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


@functools.cache
def _open(path: str) -> Any:
    library = ctypes.CDLL(path)
    library.tilescopeLoad.argtypes, library.tilescopeLoad.restype = (c_char_p, c_uint64), c_void_p
    library.tilescopeAddressOf.argtypes, library.tilescopeAddressOf.restype = (c_void_p, c_char_p), c_uint64
    library.tilescopeUnload.argtypes = (c_void_p,)
    library.tilescopeLaunch.argtypes = (c_void_p,) * 4
    return library


class Module:
    """One PTX text. Its variables keep their values from launch to launch."""

    def __init__(self, library: str, ptx: str) -> None:
        self._library, text = _open(library), ptx.encode()
        self._handle = self._library.tilescopeLoad(text, len(text))
        self._lock = threading.Lock()
        weakref.finalize(self, self._library.tilescopeUnload, self._handle).atexit = False

    def address_of(self, variable: str) -> int:
        return int(self._library.tilescopeAddressOf(self._handle, variable.encode()))

    def run(self, launch: Launch, goes_on: Callable[[int], bool] = lambda _: True) -> Outcome:
        """`goes_on` is asked a few times a second, with the count of finished blocks."""
        kept: list[Any] = []

        def listed(kind: Any, items: Sequence[Any]) -> _List:
            kept.append((kind * len(items))(*items))
            return _List(ctypes.addressof(kept[-1]), len(items))

        arguments = [listed(ctypes.c_uint8, argument) for argument in launch.arguments]
        lists = zip(
            (_List, Buffer, SharedLimit, c_uint64), (arguments, launch.buffers, launch.limits, launch.chosen_blocks)
        )
        given = _Launch(launch.kernel.encode(), launch.shape, *(listed(kind, items) for kind, items in lists))
        control, outcome, has_ended = _Control(), _Outcome(), threading.Event()

        def work() -> None:
            self._library.tilescopeLaunch(self._handle, *map(ctypes.byref, (given, control, outcome)))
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
            return Outcome(
                STATUSES[outcome.status],
                outcome.reason.decode(errors="replace"),
                outcome.line,
                outcome.printed.decode(errors="replace"),
                [Finding.from_buffer_copy(outcome.findings[index]) for index in range(outcome.finding_count)],
                outcome.written_on_lines[: len(launch.buffers)] if outcome.written_on_lines else [],
                outcome.dynamic_shared_start,
            )

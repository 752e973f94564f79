"""A launch that can be stopped and put back. Its structures are those of debugger/simulator/stepping/stepper.h."""

from __future__ import annotations

import array
import ctypes
import functools
from collections.abc import Sequence
from ctypes import c_char_p, c_int32, c_int64, c_uint8, c_uint32, c_uint64, c_void_p
from typing import Any

from .. import engine
from ..engine import fields

NEVER = (1 << 64) - 1
AT_TRAP, AT_INSTRUCTION, WRITTEN, CHANGED, FOUND, BLOCK_ENDED, ENDED = (1 << bit for bit in range(7))
READY, AT_MARK, NEXT, WAITS = range(4)
SPACES = ("generic", "global", "shared", "local")


class Trap(ctypes.Structure):
    _fields_ = (("line", c_uint32), ("thread", c_int32), ("block", c_int64))


class Extent(ctypes.Structure):
    _fields_ = (*fields(c_uint64, "block address bytes"), ("thread", c_uint32), ("space", c_uint8))


class Goal(ctypes.Structure):
    _fields_ = (
        ("time", c_uint64),
        ("traps", ctypes.POINTER(Trap)),
        ("trap_count", c_uint64),
        ("thread", Trap),
        ("watched", Extent),
        *fields(c_uint32, "wanted counts_present milliseconds"),
    )


class Progress(ctypes.Structure):
    _fields_ = (*fields(c_uint64, "time blocks_done block"), *fields(c_uint32, "thread happened"), ("writer", Trap))


class Position(ctypes.Structure):
    _fields_ = (("block", c_uint64), *fields(c_uint32, "warp lanes line state"))

    def threads(self) -> list[int]:
        return [32 * self.warp + lane for lane in range(32) if self.lanes >> lane & 1]

    def holds(self, block: int, thread: int) -> bool:
        return bool((self.block, self.warp) == (block, thread // 32) and self.lanes >> thread % 32 & 1)


@functools.cache
def _declare(library: Any) -> Any:
    for name, result, *arguments in (
        ("Begin", c_void_p, c_void_p, c_void_p, c_uint64),
        ("End", None),
        ("Advance", None, c_void_p, c_void_p),
        ("Rewind", None, c_uint64),
        ("OutcomeSoFar", None, c_void_p),
        ("RegisterNames", c_char_p),
        ("Registers", engine.RawList, c_uint64, c_uint32, c_uint32, c_void_p, c_uint64),
        ("Positions", engine.RawList),
        ("Waits", engine.RawList, c_uint64),
        ("Bytes", engine.RawList, c_void_p),
        ("WritingBlock", c_int64, c_void_p),
    ):
        function = getattr(library, f"tilescope{name}")
        function.restype, function.argtypes = result, (c_void_p, *arguments)
    return library


def _items(kind: Any, listed: engine.RawList) -> list[Any]:
    return list((kind * listed.count).from_buffer_copy(_bytes(listed, ctypes.sizeof(kind))))


def _bytes(listed: engine.RawList, width: int = 1) -> bytes:
    return ctypes.string_at(listed.first, listed.count * width) if listed.count else b""


class CannotStartError(Exception):
    """A plain launch says why."""


class Stepper:
    def __init__(self, module: engine.Module, launch: engine.Launch, marks: dict[int, int]) -> None:
        """`marks` has the order of each line of the PTX that it can stop before."""
        self._library, self._launch = _declare(module.library), launch
        pairs = (c_uint32 * (2 * len(marks)))(*(number for pair in marks.items() for number in pair))
        self._handle = self._library.tilescopeBegin(module.handle, ctypes.byref(launch.encoded()), pairs, len(marks))
        if not self._handle:
            raise CannotStartError
        names = self._library.tilescopeRegisterNames(self._handle).decode().splitlines()
        #: By name: the number and the bits.
        self.register_table = {name: (at, int(bits)) for at, (name, bits) in enumerate(map(str.split, names))}
        #: Where it stands.
        self.now = self.advance(Goal(time=0))

    def close(self, undoes: bool) -> None:
        if undoes:
            self.rewind(0)
        self._library.tilescopeEnd(self._handle)
        self._handle = None

    def advance(self, goal: Goal) -> Progress:
        self.now = Progress()
        self._library.tilescopeAdvance(self._handle, ctypes.byref(goal), ctypes.byref(self.now))
        return self.now

    def rewind(self, time: int) -> None:
        """To that time or somewhat before it."""
        self._library.tilescopeRewind(self._handle, time)
        self.advance(Goal(time=0))

    def seek(self, time: int) -> None:
        if time < self.now.time:
            self.rewind(time)
        while self.now.time < time and not self.now.happened & ENDED:
            self.advance(Goal(time=time, milliseconds=200))

    def outcome(self) -> engine.Outcome:
        raw = engine.RawOutcome()
        self._library.tilescopeOutcomeSoFar(self._handle, ctypes.byref(raw))
        return engine.Outcome.read(raw, self._launch)

    def positions(self) -> list[Position]:
        return _items(Position, self._library.tilescopePositions(self._handle))

    def waits(self, block: int) -> list[engine.Finding]:
        return _items(engine.Finding, self._library.tilescopeWaits(self._handle, block))

    def read(self, extent: Extent) -> bytes:
        """As many as there are."""
        return _bytes(self._library.tilescopeBytes(self._handle, ctypes.byref(extent)))

    def writing_block(self, extent: Extent) -> int | None:
        """The last to write there, in global memory."""
        block = int(self._library.tilescopeWritingBlock(self._handle, ctypes.byref(extent)))
        return block if block >= 0 else None

    def resident(self) -> set[int]:
        return {each.block for each in self.positions()}

    def registers(self, names: Sequence[str], block: int, thread: int, threads: int = 1) -> array.array[int]:
        """For each thread in turn, each register. None at all if the block is not resident."""
        chosen = (c_uint32 * len(names))(*(self.register_table[name][0] for name in names))
        found = self._library.tilescopeRegisters(self._handle, block, thread, threads, chosen, len(names))
        return array.array("Q", _bytes(found, 8))


def goal_of(traps: Sequence[Trap], wanted: int = 0) -> Goal:
    """It returns a few times a second."""
    listed = (Trap * len(traps))(*sorted(traps, key=lambda trap: trap.line))
    return Goal(NEVER, listed, len(traps), wanted=wanted, milliseconds=100)

"""Answers what debugger/engine/inspector.h asks of a stopped launch."""

from __future__ import annotations

import array
import base64
import itertools
import sys
from collections.abc import Callable
from typing import Any

from ...base.protocol import Json
from .. import engine, findings
from .frame import Frame
from .stepper import WAITS, Stepper
from .subject import Subject, linear_index
from .symbols import Symbols
from .values import DebugError


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _runs(numbers: list[int]) -> list[list[int]]:
    """The first and the last of each run of neighbours."""
    groups = (
        [number for _, number in run]
        for _, run in itertools.groupby(enumerate(numbers), lambda each: each[1] - each[0])
    )
    return [[group[0], group[-1]] for group in groups]


class Reader:
    def __init__(self, subject: Subject, symbols: Symbols, stepper: Stepper, frame: Frame) -> None:
        self._subject, self._symbols, self._stepper, self._frame = subject, symbols, stepper, frame

    def answer(self, request: Json) -> Any:
        frame = self._frame.caller(request["frame"])
        readers: dict[str, Callable[[], Any]] = {
            "kernel": self._kernel,
            "threads": self._threads,
            "locals": frame.variables,
            "registers": frame.registers,
            "evaluate": lambda: frame.describe(request["expression"].strip()),
            "disassemble": lambda: self._symbols.listing(
                int(request["address"], 0), request["before"], request["after"]
            ),
            "memory": lambda: self._memory(request["space"], request["address"], request["bytes"]),
            "arrays": lambda: self._arrays(request["name"], request["bytes"], self._threads_of(request)),
            "marks": lambda: self._marks(request["first"], request["words"], self._threads_of(request)),
            "tensors": lambda: [
                {"name": name, "dtype": each.dtype, "shape": each.shape} for name, each in frame.tensors().items()
            ],
            "tensor": lambda: self._tensor(request["name"], request["origin"], request["shape"]),
        }
        return readers[request["command"]]()

    def _threads_of(self, request: Json) -> list[int]:
        return [linear_index(index, self._subject.call.block) or 0 for index in request["threads"]]

    def _kernel(self) -> Json:
        call, resident = self._subject.call, sorted(self._stepper.resident())
        return {
            "name": self._subject.program.symbol,
            "grid": call.grid,
            "block": call.block,
            "resident": _runs(resident),
        }

    def _threads(self) -> list[Json]:
        frame, subject = self._frame, self._subject
        block = findings.place_in(subject.call.grid, frame.block)
        outcome = self._stepper.outcome()
        waits = {
            each.thread: findings.describe(each, subject.program, subject.call, outcome)
            for each in self._stepper.waits(frame.block)
            # A warp that has only had its turn is no more waiting than any other.
            if outcome.status != "ran" or engine.KINDS[each.kind] != "spins"
            if findings.place_in(subject.call.grid, each.block) == block
        }
        found = []
        for position in (each for each in self._stepper.positions() if each.block == frame.block):
            threads = position.threads()
            wait = waits.get(threads[0]) if position.state == WAITS else None
            line = frame.line if frame.thread in threads else position.line
            found += [{"threads": run, "place": self._symbols.place(line), "wait": wait} for run in _runs(threads)]
        return sorted(found, key=lambda run: run["threads"])

    def _memory(self, space: str, address: str, size: int) -> str:
        start = self._frame.address(address)
        if not (found := self._stepper.read(self._frame.extent(space, start, size))):
            raise DebugError(f"This launch has no {space} memory at {start:#x}")
        return _encoded(found)

    def _arrays(self, name: str, size: int, threads: list[int]) -> list[str]:
        """An array is at the same address in each thread, though the thread in focus may not have got to it."""
        source, stepper, block = self._subject.program.source, self._stepper, self._frame.block
        lines = {thread: each.line for each in stepper.positions() if each.block == block for thread in each.threads()}
        named = [
            each
            for each in (source.variables if source else ())
            if each.name == name and each.register in stepper.register_table
        ]
        found = []
        for thread in threads:
            line = self._symbols.source_line(lines.get(thread, 0))
            declared = [each.register for each in named if each.scope.start <= line]
            addresses = [each for each in stepper.registers(declared, block, thread) if each != (1 << 64) - 1]
            extent = self._frame.extent("local", addresses[-1] if addresses else 0, size if addresses else 0)
            extent.thread = thread
            found.append(_encoded(stepper.read(extent)))
        return found

    def _marks(self, first: int, count: int, threads: list[int]) -> list[str]:
        names = list(
            itertools.takewhile(
                self._stepper.register_table.__contains__, (f"%mark{first + at}" for at in range(count))
            )
        )
        words = array.array("I", self._stepper.registers(names, self._frame.block, 0, max(threads) + 1).tobytes())[::2]
        return [_encoded(words[thread * len(names) : (thread + 1) * len(names)].tobytes()) for thread in threads]

    def _tensor(self, name: str, origin: list[int], shape: list[int]) -> str:
        torch = sys.modules["torch"]
        tensor = next(each.tensor for each in self._subject.call.tensors if each.name == name).detach()
        part = tensor[tuple(slice(start, start + size) for start, size in zip(origin, shape))]
        return _encoded(bytes(torch.empty(part.shape, dtype=part.dtype).copy_(part).view(torch.uint8).numpy()))

"""One element of a tile or a tensor, followed through time."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...base.protocol import Json
from .frame import Frame, marked_element
from .stepper import AT_TRAP, CHANGED, WRITTEN, Extent, Goal, Progress, Stepper, Trap
from .subject import Subject
from .values import DebugError, Value, bits_of, decode, spell


class Write(NamedTuple):
    #: Of the PTX.
    line: int
    block: int
    thread: int


class InMemory:
    def __init__(self, extent: Extent, dtype: str, shift: int, is_global: bool) -> None:
        self.extent, self.dtype, self._shift = extent, dtype, shift
        #: The one that it belongs to, unless all share it.
        self.block = None if is_global else int(extent.block)
        self.traps: list[Trap] = []

    def arm(self, goal: Goal) -> None:
        goal.watched = self.extent
        goal.wanted |= WRITTEN | CHANGED

    def value(self, stepper: Stepper) -> Value | None:
        found = stepper.read(self.extent)
        return decode(int.from_bytes(found, "little") >> self._shift, self.dtype) if found else None

    def write(self, stepper: Stepper, progress: Progress) -> Write | None:
        writer = progress.writer
        return Write(writer.line, writer.block, writer.thread) if progress.happened & WRITTEN else None


class Marked:
    """A value that is assigned as a whole."""

    def __init__(self, subject: Subject, block: int, variable: int, element: int, dtype: str) -> None:
        self._subject, self._variable, self._element, self.dtype = subject, variable, element, dtype
        self.block: int | None = block
        assignments = (subject.program.marked_values or {})["variables"][variable]["assignments"]
        self.traps = [Trap(each["line"] + 1, -1, block) for each in assignments]

    def arm(self, goal: Goal) -> None:
        pass

    def _find(self, stepper: Stepper) -> tuple[Value, int] | None:
        return marked_element(stepper, self._subject, self.block or 0, self._variable, self._element)

    def value(self, stepper: Stepper) -> Value | None:
        return found[0] if (found := self._find(stepper)) else None

    def write(self, stepper: Stepper, progress: Progress) -> Write | None:
        lines = {trap.line for trap in self.traps} if progress.happened & AT_TRAP else set()
        here = (
            [each for each in stepper.positions() if each.block == self.block and each.line in lines] if lines else []
        )
        found = self._find(stepper) if here else None
        return Write(here[0].line, here[0].block, found[1]) if found else None


def element_of(subject: Subject, frame: Frame, given: Json) -> InMemory | Marked:
    """debugger/simulated/simulator_engine.cpp says where it is."""
    dtype = given["dtype"]
    if given["kind"] == "marked":
        return Marked(subject, frame.block, given["variable"], given["offset"], dtype)
    if given["kind"] == "tensor":
        tensor = frame.tensors()[given["name"]]
        offset = sum(at * stride for at, stride in zip(given["index"], tensor.strides))
        start, bit = tensor.address, offset * bits_of(dtype)
    else:
        start, bit = frame.address(given["name"]), given["offset"]
    extent = frame.extent("generic", start + bit // 8, math.ceil(bits_of(dtype) / 8))
    extent.thread = max(given["thread"], 0)
    return InMemory(extent, dtype, bit % 8, given["kind"] == "tensor")


class Watch:
    """Stops when the element changes, or only when it turns NaN."""

    def __init__(self, element: InMemory | Marked, label: str, wants_nan: bool) -> None:
        if wants_nan and "float" not in element.dtype:
            raise DebugError(f"{label} is an integer, and cannot be a NaN")
        self.element, self._label, self._wants_nan = element, label, wants_nan
        self._value: Value | None = None
        #: The latest, since a copy is asked for some time before it lands.
        self.write: Write | None = None

    def look(self, stepper: Stepper) -> None:
        """After any jump in time."""
        self._value, self.write = self.element.value(stepper), None

    def check(self, stepper: Stepper, progress: Progress) -> Json | None:
        """What has happened to it, if that is to stop."""
        write = self.element.write(stepper, progress)
        if not write and not progress.happened & CHANGED:
            return None
        self.write, before = write or self.write, self._value
        now = self._value = self.element.value(stepper)
        # Memory that nothing has written reads as a NaN too, so any write of one counts, unless it repeats one.
        is_new = repr(now) != repr(before) or bool(progress.happened & CHANGED)
        if now is None or not is_new or (self._wants_nan and not (isinstance(now, float) and math.isnan(now))):
            return None
        texts = ["" if each is None else spell(each, self.element.dtype) for each in (before, now)]
        return {"label": self._label, "before": texts[0], "now": texts[1]}

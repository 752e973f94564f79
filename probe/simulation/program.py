"""What a dialect gives the simulator: a compiled kernel, and one launch of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..base.callers import Frames
from ..base.protocol import Json
from . import engine
from .source import GeneratedSource


class SharedBuffer(NamedTuple):
    name: str
    #: In bytes of the dynamic part.
    start: int
    end: int
    element_bits: int
    #: Empty unless it lies in row-major order.
    shape: Sequence[int]


@dataclass
class Program:
    module: engine.Module
    symbol: str
    #: Of its launch or its definition, in the user's text.
    place: Frames
    #: For a line of the PTX. It may be empty.
    place_of: Callable[[int], Frames]
    shared: Sequence[SharedBuffer] = ()
    limits: Sequence[engine.SharedLimit] = ()
    #: The compiler alone uses shared memory. It lets threads write there sums that differ by their rounding.
    manages_shared: bool = False
    #: What a line of the PTX was made from, for a compiler that cannot name the Python line.
    generated_line: Callable[[int], str] = lambda _: ""
    #: Where the compiler has warned that it moved a barrier out of a condition.
    hoisted_barriers: Sequence[Frames] = ()
    #: The name of the mbarrier or the fragment that a line of the PTX makes, and where that is declared.
    buffer_made_on: Callable[[int], tuple[str, Frames]] = lambda _: ("", [])
    #: Of a debug build, for a compiler that goes through CUDA.
    source: GeneratedSource | None = None
    #: Of a debug build, for one that does not: the table of toolchain/value_marks.py.
    marked_values: Json | None = None


class Reached(NamedTuple):
    """Memory that the kernel may reach."""

    name: str
    buffer: engine.Buffer
    tensor: Any = None


@dataclass
class Call:
    grid: engine.Triple
    block: engine.Triple
    shared: int = 0
    cluster: engine.Triple = (1, 1, 1)
    is_cooperative: bool = False
    arguments: list[bytes] = field(default_factory=list)
    tensors: list[Reached] = field(default_factory=list)

    def add_tensor(self, name: str, tensor: Any, parameter: int = -1) -> None:
        """With no parameter that points at it, a descriptor does."""
        from . import memory

        self.tensors.append(Reached(name, memory.buffer_of(tensor, parameter), tensor))

    def add_pointer(self, address: int, name: str = "", tensor: Any = None) -> None:
        if tensor is not None:
            self.add_tensor(name, tensor, len(self.arguments))
        self.add_integer(address)

    def add_integer(self, value: int) -> None:
        self.arguments.append((int(value) % (1 << 64)).to_bytes(8, "little"))

    def add_float(self, value: float, dtype: str) -> None:
        """`dtype` is PyTorch's name."""
        import torch

        number = torch.tensor([value], dtype=torch.float64, device="cpu").to(getattr(torch, dtype))
        self.arguments.append(bytes(number.view(torch.uint8).tolist()))

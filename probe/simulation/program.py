"""What a dialect gives the simulator: a compiled kernel, and one launch of it."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..base.callers import Frames
from . import engine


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
    #: What a line of the PTX was made from, for a compiler that cannot name the Python line.
    generated_line: Callable[[int], str] = lambda _: ""
    #: Where the compiler has warned that it moved a barrier out of a condition.
    hoisted_barriers: Sequence[Frames] = ()
    #: The name of the mbarrier that a line of the PTX makes, and where that is declared.
    mbarrier_of: Callable[[int], tuple[str, Frames]] = lambda _: ("", [])


class Reached(NamedTuple):
    """A tensor that the kernel may reach."""

    name: str
    tensor: Any
    #: The argument that points at it. With none, a descriptor does.
    parameter: int = -1


@dataclass
class Call:
    grid: engine.Triple
    block: engine.Triple
    shared: int = 0
    cluster: engine.Triple = (1, 1, 1)
    is_cooperative: bool = False
    arguments: list[bytes] = field(default_factory=list)
    tensors: list[Reached] = field(default_factory=list)

    def add_pointer(self, address: int, name: str = "", tensor: Any = None) -> None:
        if tensor is not None:
            self.tensors.append(Reached(name, tensor, len(self.arguments)))
        self.add_integer(address)

    def add_integer(self, value: int) -> None:
        self.arguments.append((int(value) % (1 << 64)).to_bytes(8, "little"))

    def add_float(self, value: float, dtype: str) -> None:
        """`dtype` is PyTorch's name."""
        import torch

        data = torch.tensor([value], dtype=torch.float64).to(getattr(torch, dtype)).view(torch.uint8)
        self.arguments.append(
            struct.pack("f", value) if dtype == "float32" and abs(value) < 1e38 else bytes(data.tolist())
        )

"""Descriptors for TMA, laid out as debugger/simulator/instructions/tensor_map.h says. Bad ones are refused."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass

BYTES = 128
#: By `CUtensorMapDataType`: PTX's number for the type, and its size.
_ELEMENTS = ((0, 1), (1, 2), (2, 4), (3, 4), (4, 8), (5, 8), (6, 2), (7, 4), (9, 8), (10, 2), (8, 4), (11, 4), (12, 4))
_NOT_MODELLED = (255, 1)


@dataclass
class TensorMap:
    """The arguments of `cuTensorMapEncodeTiled`. Dimensions go from the innermost, which has no stride."""

    element: int
    address: int
    sizes: Sequence[int]
    strides: Sequence[int]
    box: Sequence[int]
    steps: Sequence[int] = ()
    interleave: int = 0
    swizzle: int = 0
    fills_with_nan: int = 0
    #: Only for im2col, whose box is channels by pixels.
    lower: Sequence[int] = ()
    upper: Sequence[int] = ()

    def encode(self) -> bytes:
        element, width = _ELEMENTS[self.element] if self.element < len(_ELEMENTS) else _NOT_MODELLED
        row = self.box[0] * width
        rules = {
            "it must have 1 to 5 dimensions": 1 <= len(self.sizes) <= 5,
            "the tensor must start at a multiple of 16 bytes": self.address % 16 == 0,
            f"its sizes {list(self.sizes)} must be from 1 to 2**32": all(0 < size < 1 << 32 for size in self.sizes),
            f"its strides {list(self.strides)} must be multiples of 16 bytes": all(
                stride % 16 == 0 and 0 <= stride < 1 << 40 for stride in self.strides
            ),
            f"its box {list(self.box)} is too large": all(
                0 < size <= (1024 if self.lower else 256) for size in self.box
            ),
            f"a row of its box has {row} bytes, which must be a multiple of 16": self.interleave or row % 16 == 0,
            f"a row of its box has {row} bytes, which is more than its swizzle spans": (
                self.interleave or not self.swizzle or row <= 16 << self.swizzle
            ),
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise RuntimeError(f"A GPU's driver refuses this TMA descriptor: {'; '.join(broken)}")

        def padded(values: Sequence[int], count: int) -> list[int]:
            return [*values, *[0] * (count - len(values))]

        return struct.pack(
            "<5Q15I5Bx6h",
            self.address,
            *padded(self.strides, 4),
            *padded(self.sizes, 5),
            *padded(self.box, 5),
            *padded(self.steps, 5),
            *(len(self.sizes) - 1, element, self.interleave, self.swizzle, self.fills_with_nan),
            *padded(self.lower, 3),
            *padded(self.upper, 3),
        ).ljust(BYTES, b"\0")

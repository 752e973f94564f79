import dataclasses

import triton
import triton.language as tl

from ..sizes import FACTOR


@dataclasses.dataclass
class Options:
    width: int


@triton.jit
def scale_rows(rows, stride, WIDTH: tl.constexpr):
    at = tl.program_id(0) * stride + tl.arange(0, WIDTH)
    tl.store(rows + at, tl.load(rows + at) * FACTOR)


@triton.jit
def shift_rows(rows, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    tl.store(rows + at, tl.load(rows + at) + 1)

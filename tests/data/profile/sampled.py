"""A grid of 8x8 blocks that doubles a matrix, and a launch that rests on its result."""

import torch
import triton
import triton.language as tl


@triton.jit
def twice(tile):
    return tile + tile


@triton.jit
def double(x, y, width, TILE: tl.constexpr):
    rows = tl.program_id(1) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(0) * TILE + tl.arange(0, TILE)
    at = rows[:, None] * width + columns[None, :]
    tl.store(y + at, twice(tl.load(x + at)))


@triton.jit
def first_column(y, z, width, ROWS: tl.constexpr):
    rows = tl.arange(0, ROWS)
    tl.store(z + rows, tl.load(y + rows * width))


def main(size=256):
    x = torch.ones(size, size, device="cuda")
    y, z = torch.empty_like(x), torch.empty(size, device="cuda")
    double[(size // 32, size // 32)](x, y, size, TILE=32)
    first_column[(1,)](y, z, size, ROWS=size)
    torch.testing.assert_close(z, 2 * x[:, 0])


if __name__ == "__main__":
    main()

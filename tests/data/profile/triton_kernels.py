"""Triton kernels whose counters are recorded, with and without waste."""

import torch
import triton
import triton.language as tl


@triton.jit
def ragged_add(x, y, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    left = tl.load(x + at, mask=at < n)
    right = tl.load(y + at + 1, mask=at < n)
    tl.store(out + at, left + right, mask=at < n)


@triton.jit
def row_softmax(x, out, width, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    row = tl.load(x + tl.program_id(0) * width + at, mask=at < width, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    mass = tl.sum(weights, 0)
    tl.store(out + tl.program_id(0) * width + at, weights / mass, mask=at < width)


@triton.jit
def transpose(x, out, n, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    tile = tl.load(x + rows[:, None] * n + columns[None, :])
    tl.store(out + columns[:, None] * n + rows[None, :], tl.trans(tile))


@triton.jit
def column_sum(x, out, n, BLOCK: tl.constexpr):
    column = tl.load(x + tl.arange(0, BLOCK) * n + tl.program_id(0))
    total = tl.sum(column, 0)
    tl.atomic_add(out + tl.program_id(0) % 4, total)


@triton.jit
def gather(table, places, out, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    place = tl.load(places + at)
    found = tl.load(table + place)
    tl.store(out + at, found)


@triton.jit
def matmul(a, b, c, n, TILE: tl.constexpr, PRECISION: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, n, 32):
        depths = first + tl.arange(0, 32)
        left = tl.load(a + rows[:, None] * n + depths[None, :])
        right = tl.load(b + depths[:, None] * n + columns[None, :])
        total = tl.dot(left, right, total, input_precision=PRECISION)
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(c.dtype.element_ty))


@triton.jit
def attention(q, k, v, out, length, WIDTH: tl.constexpr, TILE: tl.constexpr):
    inside = tl.arange(0, TILE)[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :]
    queries = tl.load(q + tl.program_id(0) * TILE * WIDTH + inside)
    peak = tl.full((TILE,), -float("inf"), tl.float32)
    mass = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, WIDTH), tl.float32)
    for first in range(0, length, TILE):
        keys = tl.load(k + first * WIDTH + inside)
        scores = tl.dot(queries, tl.trans(keys))
        higher = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp2(scores - higher[:, None])
        fading = tl.exp2(peak - higher)
        mass = mass * fading + tl.sum(weights, 1)
        values = tl.load(v + first * WIDTH + inside)
        total = tl.dot(weights.to(tl.float16), values, total * fading[:, None])
        peak = higher
    tl.store(out + tl.program_id(0) * TILE * WIDTH + inside, (total / mass[:, None]).to(tl.float16))


@triton.jit
def running_sum(x, out, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    at = (tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    tile = tl.load(x + at)
    sums = tl.cumsum(tile, 0)
    tl.store(out + at, sums)


def data(*shape, dtype=torch.float32):
    return torch.ones(*shape, dtype=dtype, device="cuda")


def halves(count, *shape):
    return [data(*shape, dtype=torch.float16) for _ in range(count)]


if __name__ == "__main__":
    ragged_add[(5,)](data(5000), data(5001), data(5000), 5000, BLOCK=1024)
    row_softmax[(16,)](data(16, 781), data(16, 781), 781, BLOCK=1024)
    transpose[(2, 2)](data(128, 128), data(128, 128), 128, TILE=64)
    column_sum[(64,)](data(256, 64), data(4), 64, BLOCK=256)
    gather[(4,)](data(1000), (torch.arange(2048, device="cuda") ** 2 % 1000).int(), data(2048), BLOCK=512)
    matmul[(4, 4)](*halves(3, 256, 256), 256, TILE=64, PRECISION="tf32")
    matmul[(4, 4)](data(128, 128), data(128, 128), data(128, 128), 128, TILE=32, PRECISION="tf32")
    matmul[(4, 4)](data(128, 128), data(128, 128), data(128, 128), 128, TILE=32, PRECISION="ieee")
    attention[(4,)](*halves(4, 128, 64), 128, WIDTH=64, TILE=32)
    running_sum[(4,)](data(256, 32), data(256, 32), ROWS=64, COLUMNS=32)

"""For the debugger's tests: `stepped_triton.py FOLDER SCENE...`. The folder has a.npy and b.npy."""

import contextlib
import sys

import numpy
import torch
import triton
import triton.language as tl


@triton.jit
def halve(values):
    half = values * 0.5
    return half


@triton.jit
def product(a_ptr, b_ptr, c_ptr, n, k, TILE: tl.constexpr):
    rows = tl.program_id(1) * TILE + tl.arange(0, TILE)
    cols = tl.program_id(0) * TILE + tl.arange(0, TILE)
    acc = tl.zeros((TILE, TILE), dtype=tl.float32)
    for start in range(0, k, 32):
        depth = start + tl.arange(0, 32)
        sources = a_ptr + rows[:, None] * k + depth[None, :]
        a = tl.load(sources)
        b = tl.load(b_ptr + depth[:, None] * n + cols[None, :])
        acc = tl.dot(a, b, acc)
    acc = halve(acc)
    tl.store(c_ptr + rows[:, None] * n + cols[None, :], acc)


@triton.jit
def double(x_ptr, y_ptr, n):
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    x = tl.load(x_ptr + at, mask=at < n)
    factor = tl.where(tl.program_id(0) % 5 == 3, 3.0, 2.0)
    tl.store(y_ptr + at, x * factor)


@triton.jit
def add_one(x_ptr, WIDTH: tl.constexpr, RACES: tl.constexpr):
    x_ptr += tl.program_id(0) * WIDTH
    values = tl.load(x_ptr + tl.arange(0, WIDTH))
    if tl.program_id(0) == 2:
        values = halve(values + 2)
    tl.store(x_ptr + (tl.arange(0, WIDTH) + RACES * 32) % WIDTH, values + 1)


def update():
    """With 32 elements, each warp loads them all, and only one stores."""
    for width, races in (32, 0), (128, 1):
        add_one[3,](torch.arange(3.0 * width, device="cuda"), width, races)


def disagree():
    x = torch.ones(1280, device="cuda")
    for compared in ("view", "changed"):
        y = torch.empty_like(x)
        double[10,](x, y, 1280)
        if compared == "changed":
            y[5] = 77
        with contextlib.suppress(AssertionError):
            torch.testing.assert_close(y[300:], x[300:] * 2) if compared == "view" else torch.testing.assert_close(
                y, x * 2
            )


def multiply():
    a, b = (torch.from_numpy(numpy.load(f"{sys.argv[1]}/{name}.npy")).cuda() for name in "ab")
    (m, k), n = a.shape, b.shape[1]
    c = torch.empty(m, n, device="cuda")
    product[n // 64, m // 64](a, b, c, n, k, TILE=64)
    torch.testing.assert_close(c, a.float() @ b.float() / 2)
    print("the product is right")


def go_wrong(size=1280):
    x = torch.rand(size, device="cuda") + 1
    y = torch.empty_like(x)
    double[10,](x, y, size)
    torch.testing.assert_close(y, x * 2)


def overrun():
    go_wrong(1270)


for scene in sys.argv[2:]:
    globals()[scene]()

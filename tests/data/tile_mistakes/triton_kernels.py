"""A line that must get a warning ends in its code and some of its words. The other kernels only look like those."""

import torch
import triton
import triton.language as tl


# <typecheck> x=MockTensor((4, 80), dtype="float32"), out=MockTensor((4,), dtype="float32"), n=80, B=128
@triton.jit
def rows(x, out, n, B: tl.constexpr):
    at = tl.arange(0, B)
    live = at < n
    zeros = tl.load(x + at, mask=live, other=0.0)
    lows = tl.load(x + at, mask=live, other=-float("inf")).to(tl.float32)
    total = tl.sum(zeros * zeros, axis=0) / n + tl.max(tl.abs(zeros)) + tl.max(lows, 0)
    total += tl.sum(tl.exp(lows - total)) + tl.sum(tl.where(live, zeros - total, 0.0)) + tl.sum((zeros - total) * zeros)
    total += tl.sum((zeros - total) * live)
    total += tl.max(zeros, axis=0)  # TK001 48 lanes of padding hold 0, which can win this maximum
    total += tl.min(zeros * 2)  # TK001 minimum
    total += tl.sum(tl.exp(zeros))  # TK001 hold 1
    total += tl.sum(zeros) / B  # TK001 divides by 128
    tl.store(out, total)


# <typecheck> x=MockTensor((4, 128), dtype="float32"), out=MockTensor((4,), dtype="float32"), n=128, B=128
@triton.jit
def full_rows(x, out, n, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(out, tl.max(tl.load(x + at, mask=at < n, other=0.0)))


# <typecheck> q=MockTensor((16, 16), dtype="float16"), k=MockTensor((100, 16), dtype="float16"), n=100
@triton.jit
def scores(q, k, n):
    depth = tl.arange(0, 16)
    queries = tl.load(q + depth[:, None] * 16 + depth[None, :])
    for start in range(0, n, 32):
        at = start + tl.arange(0, 32)
        keys = tl.load(k + at[:, None] * 16 + depth[None, :], mask=at[:, None] < n, other=0.0)
        tl.store(k + depth, tl.max(keys, axis=1)[None, :].sum(0))
        products = tl.dot(queries, tl.trans(keys))
        tl.store(q + depth, tl.max(products + tl.where(at < n, 0, -float("inf"))[None, :], axis=1))
        tl.store(q + depth, tl.max(products, axis=1))  # TK001 28 lanes


# <typecheck> x=MockTensor((16, 16), dtype="float32")
@triton.jit
def products(x):
    at = x + tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    tile = tl.load(at)
    exact = tl.dot(tile, tile, input_precision="ieee") + tl.dot(tile, tile, allow_tf32=True)
    halves = tl.dot(tile.to(tl.float16), tile.to(tl.float16))
    tl.store(at, exact + halves + tl.dot(tile, tile))  # TK002 TF32


CONFIGS = [triton.Config({"B": 64}), triton.Config({"B": 128})]


@triton.autotune(CONFIGS, key=[], restore_value=["kept"])
@triton.jit
def updates(kept, changed, summed, scratch, B: tl.constexpr):
    at = tl.arange(0, B)
    tl.store(kept + at, tl.load(kept + at) + 1)
    tl.store(scratch + at, tl.load(kept + at))
    tl.store(scratch + at, tl.load(scratch + at) * 2)
    tl.store(changed + at, tl.exp(tl.load(changed + at)))  # TK003 restore_value=["changed"]
    tl.atomic_add(summed + at, 1.0)  # TK003 reset_to_zero=["summed"]


x = torch.zeros(128, device="cuda")
updates[(1,)](x, x, x, x)


# <typecheck> x=MockTensor((8, 32), dtype="float32", strides=(64, 1)), y=MockTensor((8, 32), dtype="float32"), step=64, n=32
@triton.jit
def views(x, y, step, n):
    row, column = tl.program_id(0), tl.arange(0, 32)
    tl.store(y + row * n + column, tl.load(x + row * step + column) + tl.load(x + row * 2 * n + column))
    tl.store(y + column, tl.load(x + column) + tl.load(x))
    tl.store(y + row * n + column, tl.load(x + row * n + column))  # TK004 no index here steps by 64


# <typecheck> x=MockTensor((8, 32), dtype="float32", strides=(1, 8)), y=MockTensor((8, 32), dtype="float32", strides=(1, 8))
@triton.jit
def turned_alike(x, y):
    at = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(y + at, tl.load(x + at))

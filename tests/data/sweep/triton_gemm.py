"""A Triton GEMM with 48 configurations."""

import itertools

import torch
import triton
import triton.language as tl

CONFIGURATIONS = [
    triton.Config({"BM": bm, "BN": bn, "BK": bk}, num_warps=warps, num_stages=stages)
    for bm, bn, bk, warps, stages in itertools.product((64, 128, 256), (128, 256), (64, 128), (4, 8), (3, 4))
]


@triton.autotune(CONFIGURATIONS, key=["size"])
@triton.jit
def gemm(a, b, c, size, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows = tl.program_id(1) * BM + tl.arange(0, BM)
    columns = tl.program_id(0) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, size, BK):
        inner = start + tl.arange(0, BK)
        left = tl.load(a + rows[:, None] * size + inner[None, :])
        total = tl.dot(left, tl.load(b + inner[:, None] * size + columns[None, :]), total)
    tl.store(c + rows[:, None] * size + columns[None, :], total.to(tl.float16))


def multiply(a, b):
    size, c = len(a), torch.empty_like(a)
    gemm[lambda meta: (size // meta["BN"], size // meta["BM"])](a, b, c, size)
    return c


if __name__ == "__main__":
    lhs = torch.randn(4096, 4096, device="cuda", dtype=torch.float16)
    rhs = torch.randn(4096, 4096, device="cuda", dtype=torch.float16)
    torch.testing.assert_close(multiply(lhs, rhs), lhs @ rhs, rtol=1e-2, atol=0.5)

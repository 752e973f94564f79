"""GEMM and attention in TileLang and Triton, on fixed inputs: python whole_kernels.py OUTPUTS.npz

What a Hopper GPU gave is in ../simulator/whole_kernels.npz.
"""

import hashlib
import sys

import numpy as np
import tilelang
import tilelang.language as T
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@tilelang.jit(out_idx=[-1])
def gemm(m, n, k):
    @T.prim_func
    def main(A: T.Tensor((m, k), "float16"), B: T.Tensor((k, n), "float16"), C: T.Tensor((m, n), "float16")):
        with T.Kernel(T.ceildiv(n, 64), T.ceildiv(m, 64), threads=128) as (bx, by):
            a = T.alloc_shared((64, 64), "float16")
            b = T.alloc_shared((64, 64), "float16")
            c = T.alloc_shared((64, 64), "float16")
            total = T.alloc_fragment((64, 64), "float32")
            T.clear(total)
            for step in T.Pipelined(T.ceildiv(k, 64), num_stages=3):
                T.copy(A[by * 64, step * 64], a)
                T.copy(B[step * 64, bx * 64], b)
                T.gemm(a, b, total)
            T.copy(total, c)
            T.copy(c, C[by * 64, bx * 64])

    return main


@tilelang.jit(out_idx=[-1])
def attention(length, width):
    shape = (length, width)

    @T.prim_func
    def main(
        Q: T.Tensor(shape, "float16"),
        K: T.Tensor(shape, "float16"),
        V: T.Tensor(shape, "float16"),
        Out: T.Tensor(shape, "float16"),
    ):
        with T.Kernel(length // 64, threads=128) as block:
            q = T.alloc_shared((64, width), "float16")
            k = T.alloc_shared((64, width), "float16")
            v = T.alloc_shared((64, width), "float16")
            scores = T.alloc_fragment((64, 64), "float32")
            weights = T.alloc_fragment((64, 64), "float16")
            total = T.alloc_fragment((64, width), "float32")
            peak = T.alloc_fragment((64,), "float32")
            before = T.alloc_fragment((64,), "float32")
            sums = T.alloc_fragment((64,), "float32")
            mass = T.alloc_fragment((64,), "float32")
            T.copy(Q[block * 64, 0], q)
            T.clear(total)
            T.clear(mass)
            T.fill(peak, -T.infinity("float32"))
            for step in T.Pipelined(block + 1, num_stages=2):
                T.copy(K[step * 64, 0], k)
                for i, j in T.Parallel(64, 64):
                    scores[i, j] = T.if_then_else(block * 64 + i >= step * 64 + j, 0, -T.infinity("float32"))
                T.gemm(q, k, scores, transpose_B=True, policy=T.GemmWarpPolicy.FullRow)
                T.copy(peak, before)
                T.reduce_max(scores, peak, dim=1, clear=False)
                for i, j in T.Parallel(64, 64):
                    scores[i, j] = T.exp2(scores[i, j] - peak[i])
                T.reduce_sum(scores, sums, dim=1)
                for i in T.Parallel(64):
                    mass[i] = mass[i] * T.exp2(before[i] - peak[i]) + sums[i]
                for i, j in T.Parallel(64, width):
                    total[i, j] *= T.exp2(before[i] - peak[i])
                T.copy(scores, weights)
                T.copy(V[step * 64, 0], v)
                T.gemm(weights, v, total, policy=T.GemmWarpPolicy.FullRow)
            for i, j in T.Parallel(64, width):
                Out[block * 64 + i, j] = total[i, j] / mass[i]

    return main


@triton.jit
def described_gemm(a, b, c, k, TILE: tl.constexpr):
    row, column = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, TILE):
        total = tl.dot(a.load([row, start]), b.load([start, column]), total)
    c.store([row, column], total.to(tl.float16))


@triton.jit
def described_attention(q_start, k_start, v_start, out, length, TILE: tl.constexpr):
    keys = tl.make_tensor_descriptor(k_start, [length, TILE], [TILE, 1], [TILE, TILE])
    values = tl.make_tensor_descriptor(v_start, [length, TILE], [TILE, 1], [TILE, TILE])
    rows, columns = tl.program_id(0) * TILE + tl.arange(0, TILE), tl.arange(0, TILE)
    q = tl.load(q_start + rows[:, None] * TILE + columns[None, :])
    total = tl.zeros((TILE, TILE), tl.float32)
    peak, mass = tl.full((TILE,), -float("inf"), tl.float32), tl.zeros((TILE,), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        scores = tl.dot(q, keys.load([start, 0]).T)
        scores = tl.where(rows[:, None] >= start + columns[None, :], scores, -float("inf"))
        higher = tl.maximum(peak, tl.max(scores, 1))
        weights, scale = tl.exp2(scores - higher[:, None]), tl.exp2(peak - higher)
        total = tl.dot(weights.to(tl.float16), values.load([start, 0]), total * scale[:, None])
        peak, mass = higher, mass * scale + tl.sum(weights, 1)
    tl.store(out + rows[:, None] * TILE + columns[None, :], total / mass[:, None])


def fixed(name, rows, columns):
    """Sixteenths, whose products add up with no rounding."""
    steps = np.frombuffer(hashlib.shake_128(name.encode()).digest(rows * columns), np.int8) // 8
    return torch.tensor(steps.reshape(rows, columns) / 16, dtype=torch.float16, device="cuda")


def main(path):
    triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
    a, b = fixed("a", 100, 328), fixed("b", 328, 72)
    q, k, v = (fixed(name, 192, 64) for name in "qkv")
    results = {"TileLang's GEMM": gemm(100, 72, 328)(a, b), "TileLang's attention": attention(192, 64)(q, k, v)}
    c = results["Triton's GEMM"] = torch.empty(100, 72, dtype=torch.float16, device="cuda")
    described_gemm[2, 2](*(TensorDescriptor.from_tensor(each, [64, 64]) for each in (a, b, c)), 328, 64)
    results["Triton's attention"] = torch.empty_like(q)
    described_attention[(3,)](q, k, v, results["Triton's attention"], 192, 64)
    np.savez_compressed(path, **{name: result.cpu().numpy() for name, result in results.items()})
    source = gemm(100, 72, 328).get_kernel_source() + attention(192, 64).get_kernel_source()
    print(*(name for name in ("tma_load", "tma_store", "wgmma", "warpgroup_reg_dealloc") if name in source))


if __name__ == "__main__":
    main(sys.argv[1])

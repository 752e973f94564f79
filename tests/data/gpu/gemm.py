"""A GEMM that is given `conflict` or `address` has that mistake. With `time`, it prints TileLang's own time for it."""

import sys

import tilelang
import tilelang.language as T
import torch


@tilelang.jit(out_idx=[-1], pass_configs={"tl.disable_safe_memory_legalize": True})
def gemm(M, N, K, mistake, bm=128, bn=128, bk=64):
    @T.prim_func
    def main(
        A: T.Tensor((M, K), T.float16),
        B: T.Tensor((K, N), T.float16),
        Bias: T.Tensor((N,), T.float32),
        Picks: T.Tensor((N,), T.int32),
        C: T.Tensor((M, N), T.float16),
    ):
        with T.Kernel(T.ceildiv(N, bn), T.ceildiv(M, bm), threads=128) as (x, y):
            a = T.alloc_shared((bm, bk), T.float16)
            b = T.alloc_shared((bk, bn), T.float16)
            bias = T.alloc_shared((bn, 32 if mistake == "conflict" else 1), T.float32)
            acc = T.alloc_fragment((bm, bn), T.float32)

            T.clear(acc)
            for k in T.Pipelined(T.ceildiv(K, bk), num_stages=3):
                T.copy(A[y * bm, k * bk], a)
                T.copy(B[k * bk, x * bn], b)
                T.gemm(a, b, acc)  # hottest
            for j in T.Parallel(bn):
                bias[j, 0] = Bias[Picks[x * bn + j]]  # conflict, address
            for i, j in T.Parallel(bm, bn):
                acc[i, j] += bias[j, 0]
            T.copy(acc, C[y * bm, x * bn])

    return main


size = 256 if "address" in sys.argv else 4096
lhs, rhs = torch.randn(2, size, size, device="cuda", dtype=torch.float16)
offsets = torch.randn(size, device="cuda")
picks = torch.arange(size, device="cuda", dtype=torch.int32) + 3 * ("address" in sys.argv)
kernel = gemm(size, size, size, "conflict" if "conflict" in sys.argv else "")
result = kernel(lhs, rhs, offsets, picks)
torch.testing.assert_close(result, (lhs @ rhs + offsets).half(), rtol=1e-2, atol=0.2)
if "time" in sys.argv:
    print("seconds", tilelang.profiler.do_bench(lambda: kernel(lhs, rhs, offsets, picks), return_mode="median") / 1e3)

"""Causal attention, with the same arguments as gemm.py."""

import math
import sys

import tilelang
import tilelang.language as T
import torch


@T.macro
def fold_scores(scores, weights, peak, total, out, scale):
    rows, cols = scores.shape
    old_peak = T.alloc_fragment((rows,), T.float32)
    decay = T.alloc_fragment((rows,), T.float32)
    added = T.alloc_fragment((rows,), T.float32)

    T.copy(peak, old_peak)
    T.reduce_max(scores, peak, dim=1, clear=False)
    for r, c in T.Parallel(rows, cols):
        scores[r, c] = T.exp2((scores[r, c] - peak[r]) * scale)
    T.reduce_sum(scores, added, dim=1)
    for r in T.Parallel(rows):
        decay[r] = T.exp2((old_peak[r] - peak[r]) * scale)
        total[r] = total[r] * decay[r] + added[r]
    for r, d in T.Parallel(rows, out.shape[1]):
        out[r, d] *= decay[r]
    T.copy(scores, weights)


@tilelang.jit(out_idx=[-1], pass_configs={"tl.enable_fast_math": True, "tl.disable_safe_memory_legalize": True})
def attention(batch, heads, tokens, mistake, width=64, bq=128, bk=64):
    shape = (batch, heads, tokens, width)
    scale = math.log2(math.e) / math.sqrt(width)

    @T.prim_func
    def main(
        Q: T.Tensor(shape, T.float16),
        K: T.Tensor(shape, T.float16),
        V: T.Tensor(shape, T.float16),
        Gates: T.Tensor((tokens,), T.float32),
        Picks: T.Tensor((tokens,), T.int32),
        Y: T.Tensor(shape, T.float16),
    ):
        with T.Kernel(T.ceildiv(tokens, bq), heads, batch, threads=128) as (t, h, b):
            q = T.alloc_shared((bq, width), T.float16)
            k = T.alloc_shared((bk, width), T.float16)
            v = T.alloc_shared((bk, width), T.float16)
            gates = T.alloc_shared((bq, 32 if mistake == "conflict" else 1), T.float32)
            scores = T.alloc_fragment((bq, bk), T.float32)
            weights = T.alloc_fragment((bq, bk), T.float16)
            out = T.alloc_fragment((bq, width), T.float32)
            peak = T.alloc_fragment((bq,), T.float32)
            total = T.alloc_fragment((bq,), T.float32)

            T.copy(Q[b, h, t * bq : (t + 1) * bq, :], q)
            T.clear(out)
            T.clear(total)
            T.fill(peak, -T.infinity(T.float32))

            for s in T.Pipelined(T.ceildiv((t + 1) * bq, bk), num_stages=2):
                T.copy(K[b, h, s * bk : (s + 1) * bk, :], k)
                for r, c in T.Parallel(bq, bk):
                    scores[r, c] = T.if_then_else(s * bk + c <= t * bq + r, 0, -T.infinity(T.float32))
                T.gemm(q, k, scores, transpose_B=True, policy=T.GemmWarpPolicy.FullRow)
                fold_scores(scores, weights, peak, total, out, scale)
                T.copy(V[b, h, s * bk : (s + 1) * bk, :], v)
                T.gemm(weights, v, out, policy=T.GemmWarpPolicy.FullRow)

            for r in T.Parallel(bq):
                gates[r, 0] = Gates[Picks[t * bq + r]]  # conflict, address
            for r, d in T.Parallel(bq, width):
                out[r, d] *= gates[r, 0] / total[r]
            T.copy(out, Y[b, h, t * bq : (t + 1) * bq, :])

    return main


sizes = (1, 2, 256) if "address" in sys.argv else (4, 16, 2048)
queries, keys, values = torch.randn(3, *sizes, 64, device="cuda", dtype=torch.float16)
ones = torch.ones(sizes[2], device="cuda")
picks = torch.arange(sizes[2], device="cuda", dtype=torch.int32) + 3 * ("address" in sys.argv)
kernel = attention(*sizes, "conflict" if "conflict" in sys.argv else "")
given = (queries, keys, values, ones, picks)
expected = torch.nn.functional.scaled_dot_product_attention(queries, keys, values, is_causal=True)
torch.testing.assert_close(kernel(*given), expected, rtol=1e-2, atol=1e-2)
if "time" in sys.argv:
    print("seconds", tilelang.profiler.do_bench(lambda: kernel(*given), return_mode="median") / 1e3)

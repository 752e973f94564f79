"""Causal attention that streams keys and values past a tile of queries, with an online softmax."""

import math

import tilelang
import tilelang.language as T


@T.macro
def fold_scores(scores, weights, peak, total, out, scale):
    """Turns a tile of scores into weights, and rescales what has been summed under the old peak."""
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


@tilelang.jit(out_idx=[-1], pass_configs={tilelang.PassConfigKey.TL_ENABLE_FAST_MATH: True})
def attention(batch=2, heads=8, tokens=2048, width=64, bq=64, bk=64):
    shape = (batch, heads, tokens, width)
    scale = math.log2(math.e) / math.sqrt(width)

    @T.prim_func
    def main(
        Q: T.Tensor(shape, T.float16),
        K: T.Tensor(shape, T.float16),
        V: T.Tensor(shape, T.float16),
        Y: T.Tensor(shape, T.float16),
    ):
        with T.Kernel(T.ceildiv(tokens, bq), heads, batch, threads=128) as (t, h, b):
            q = T.alloc_shared((bq, width), T.float16)
            k = T.alloc_shared((bk, width), T.float16)
            v = T.alloc_shared((bk, width), T.float16)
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

            for r, d in T.Parallel(bq, width):
                out[r, d] /= total[r]
            T.copy(out, Y[b, h, t * bq : (t + 1) * bq, :])

    return main


if __name__ == "__main__":
    import torch

    queries, keys, values = torch.randn(3, 2, 8, 2048, 64, device="cuda", dtype=torch.float16)
    expected = torch.nn.functional.scaled_dot_product_attention(queries, keys, values, is_causal=True)
    torch.testing.assert_close(attention()(queries, keys, values), expected, rtol=1e-2, atol=1e-2)
    print("attention matches PyTorch")

"""TileLang kernels whose counters are recorded, with and without waste."""

import tilelang
import tilelang.language as T

#: Nsight Compute has no counters on an instruction of TMA.
PLAIN = {"tl.disable_tma_lower": True, "tl.disable_warp_specialized": True}


@tilelang.jit(out_idx=[-1], pass_configs=PLAIN)
def pipelined_gemm(n):
    @T.prim_func
    def pipelined_gemm(A: T.Tensor((n, n), T.float16), B: T.Tensor((n, n), T.float16), C: T.Tensor((n, n), T.float16)):
        with T.Kernel(n // 64, n // 64, threads=128) as (x, y):
            a = T.alloc_shared((64, 32), T.float16)
            b = T.alloc_shared((32, 64), T.float16)
            total = T.alloc_fragment((64, 64), T.float32)
            T.clear(total)
            for k in T.Pipelined(n // 32, num_stages=3):
                T.copy(A[y * 64, k * 32], a)
                T.copy(B[k * 32, x * 64], b)
                T.gemm(a, b, total)
            T.copy(total, C[y * 64, x * 64])

    return pipelined_gemm


@tilelang.jit(out_idx=[-1], pass_configs=PLAIN)
def scalar_gemm(n):
    @T.prim_func
    def scalar_gemm(A: T.Tensor((n, n), T.float32), B: T.Tensor((n, n), T.float32), C: T.Tensor((n, n), T.float32)):
        with T.Kernel(n // 16, n // 16, threads=256) as (x, y):
            a = T.alloc_shared((16, 16), T.float32)
            b = T.alloc_shared((16, 16), T.float32)
            total = T.alloc_local((1,), T.float32)
            t = T.get_thread_binding()
            total[0] = 0
            for k in T.serial(n // 16):
                a[t // 16, t % 16] = A[y * 16 + t // 16, k * 16 + t % 16]
                b[t % 16, t // 16] = B[k * 16 + t // 16, x * 16 + t % 16]
                for i in T.serial(16):
                    total[0] += a[t // 16, i] * b[t % 16, i]
            C[y * 16 + t // 16, x * 16 + t % 16] = total[0]

    return scalar_gemm


@tilelang.jit(out_idx=[-1], pass_configs=PLAIN)
def softmax(n):
    @T.prim_func
    def softmax(X: T.Tensor((n, 512), T.float32), Y: T.Tensor((n, 512), T.float32)):
        with T.Kernel(n // 2, threads=256) as b:
            rows = T.alloc_fragment((2, 512), T.float32)
            peak = T.alloc_fragment((2,), T.float32)
            mass = T.alloc_fragment((2,), T.float32)
            T.copy(X[b * 2, 0], rows)
            T.reduce_max(rows, peak, dim=1)
            for i, j in T.Parallel(2, 512):
                rows[i, j] = T.exp(rows[i, j] - peak[i])
            T.reduce_sum(rows, mass, dim=1)
            for i, j in T.Parallel(2, 512):
                Y[b * 2 + i, j] = rows[i, j] / mass[i]

    return softmax


@tilelang.jit(out_idx=[-1], pass_configs=PLAIN)
def stencil(n):
    @T.prim_func
    def stencil(X: T.Tensor((n * 128 + 3,), T.float32), Y: T.Tensor((n * 128,), T.float32)):
        with T.Kernel(n, threads=128) as b:
            s = T.alloc_shared((130,), T.float32)
            t = T.get_thread_binding()
            s[t] = X[b * 128 + t + 1]
            if t < 2:
                s[128 + t] = X[b * 128 + t + 129]
            Y[b * 128 + t] = s[t] + s[t + 1] + s[t + 2]

    return stencil


@tilelang.jit(out_idx=[-1], pass_configs=PLAIN)
def tree_sum(n):
    @T.prim_func
    def tree_sum(X: T.Tensor((n, 256), T.float32), Y: T.Tensor((n,), T.float32)):
        with T.Kernel(n, threads=256) as b:
            s = T.alloc_shared((256,), T.float32)
            t = T.get_thread_binding()
            s[t] = X[b, t]
            for level in T.serial(8):
                T.sync_threads()
                if t < (128 >> level):
                    s[t << (level + 1)] += s[(t << (level + 1)) + (1 << level)]
            T.sync_threads()
            if t == 0:
                Y[b] = s[0]

    return tree_sum


@tilelang.jit(out_idx=[-1], pass_configs=PLAIN)
def doubles(n):
    @T.prim_func
    def doubles(X: T.Tensor((n, 128, 2), T.float64), Y: T.Tensor((n, 128), T.float64)):
        with T.Kernel(n, threads=128) as b:
            s = T.alloc_shared((256,), T.float64)
            own = T.alloc_local((3,), T.float64)
            t = T.get_thread_binding()
            s[t] = X[b, t, 0]
            s[128 + t] = X[b, t, 1]
            own[0] = s[2 * t]
            own[1] = s[t // 2]
            own[2] = s[t // 16 * 16 + t % 2 * 128]
            Y[b, t] = own[0] * own[1] + own[2]

    return doubles


@tilelang.jit(out_idx=[-1], pass_configs=PLAIN)
def byte_transpose(n):
    @T.prim_func
    def byte_transpose(X: T.Tensor((n, 64, 64), T.int8), Y: T.Tensor((n, 64, 64), T.int8)):
        with T.Kernel(n, threads=128) as b:
            s = T.alloc_shared((64, 64), T.int8)
            for i, j in T.Parallel(64, 64):
                s[j, i] = X[b, i, j]
            for i, j in T.Parallel(64, 64):
                Y[b, i, j] = s[i, j]

    return byte_transpose


if __name__ == "__main__":
    import torch

    def data(*shape, dtype=torch.float32):
        return torch.ones(*shape, dtype=dtype, device="cuda")

    pipelined_gemm(256)(data(256, 256, dtype=torch.float16), data(256, 256, dtype=torch.float16))
    scalar_gemm(64)(data(64, 64), data(64, 64))
    softmax(16)(data(16, 512))
    stencil(8)(data(8 * 128 + 3))
    tree_sum(8)(data(8, 256))
    doubles(8)(data(8, 128, 2, dtype=torch.float64))
    byte_transpose(8)(data(8, 64, 64, dtype=torch.int8))

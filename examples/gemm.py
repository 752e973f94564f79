"""C = relu(A @ B), one output tile a block, with the loads pipelined ahead of the tensor cores."""

import tilelang
import tilelang.language as T


# <typecheck> M=4096, N=4096, K=1024
@tilelang.jit(out_idx=[-1])
def gemm_relu(M, N, K, bm=128, bn=128, bk=64, stages=3):
    @T.prim_func
    def main(
        A: T.Tensor((M, K), T.float16),
        B: T.Tensor((K, N), T.float16),
        C: T.Tensor((M, N), T.float16),
    ):
        with T.Kernel(T.ceildiv(N, bn), T.ceildiv(M, bm), threads=128) as (x, y):
            a = T.alloc_shared((bm, bk), T.float16)
            b = T.alloc_shared((bk, bn), T.float16)
            acc = T.alloc_fragment((bm, bn), T.float32)

            T.clear(acc)
            for k in T.Pipelined(T.ceildiv(K, bk), num_stages=stages):
                T.copy(A[y * bm, k * bk], a)
                T.copy(B[k * bk, x * bn], b)
                T.gemm(a, b, acc)

            for i, j in T.Parallel(bm, bn):
                acc[i, j] = T.max(acc[i, j], 0)
            T.copy(acc, C[y * bm, x * bn])

    return main


if __name__ == "__main__":
    import torch

    lhs = torch.randn(4096, 1024, device="cuda", dtype=torch.float16)
    rhs = torch.randn(1024, 4096, device="cuda", dtype=torch.float16)
    result = gemm_relu(4096, 4096, 1024)(lhs, rhs)
    torch.testing.assert_close(result, torch.relu(lhs @ rhs), rtol=1e-2, atol=1e-2)
    print("gemm_relu matches PyTorch")

import tilelang
import tilelang.language as T


@tilelang.jit(out_idx=[-1])
def column(n):
    @T.prim_func
    def column(X: T.Tensor((n, 32, 32), T.float32), Y: T.Tensor((n, 32, 32), T.float32)):
        with T.Kernel(n, threads=1024) as b:
            s = T.alloc_shared((32, 32), T.float32)
            t = T.get_thread_binding()
            s[t // 32, t % 32] = X[b, t // 32, t % 32]
            Y[b, t // 32, t % 32] = s[t % 32, t // 32]

    return column


@tilelang.jit(out_idx=[-1])
def padded(n):
    @T.prim_func
    def padded(X: T.Tensor((n, 32, 32), T.float32), Y: T.Tensor((n, 32, 32), T.float32)):
        with T.Kernel(n, threads=1024) as b:
            s = T.alloc_shared((32, 33), T.float32)
            t = T.get_thread_binding()
            s[t // 32, t % 32] = X[b, t // 32, t % 32]
            Y[b, t // 32, t % 32] = s[t % 32, t // 32]

    return padded


@tilelang.jit(out_idx=[-1])
def strided(n):
    @T.prim_func
    def strided(X: T.Tensor((n, 32, 32), T.float32), Y: T.Tensor((n, 32, 32), T.float32)):
        with T.Kernel(n, threads=1024) as b:
            t = T.get_thread_binding()
            Y[b, t // 32, t % 32] = X[b, t % 32, t // 32]

    return strided


@tilelang.jit(out_idx=[-1])
def half_transpose(n):
    @T.prim_func
    def half_transpose(X: T.Tensor((n, 64, 64), T.float16), Y: T.Tensor((n, 64, 64), T.float16)):
        with T.Kernel(n, threads=128) as b:
            s = T.alloc_shared((64, 64), T.float16)
            for i, j in T.Parallel(64, 64):
                s[i, j] = X[b, i, j]
            for i, j in T.Parallel(64, 64):
                Y[b, i, j] = s[j, i]

    return half_transpose


@tilelang.jit(out_idx=[-1])
def row_sum(n):
    @T.prim_func
    def row_sum(X: T.Tensor((n, 128, 8), T.float32), Y: T.Tensor((n, 128), T.float32)):
        with T.Kernel(n, threads=128) as b:
            s = T.alloc_shared((128, 8), T.float32)
            total = T.alloc_local((1,), T.float32)
            t = T.get_thread_binding()
            for i, j in T.Parallel(128, 8):
                s[i, j] = X[b, i, j]
            total[0] = 0
            for j in T.serial(8):
                total[0] += s[t, j]
            Y[b, t] = total[0]

    return row_sum


@tilelang.jit(out_idx=[-1])
def mma_gemm(n):
    @T.prim_func
    def mma_gemm(
        A: T.Tensor((n, 32, 64), T.float16), B: T.Tensor((n, 64, 64), T.float16), C: T.Tensor((n, 32, 64), T.float32)
    ):
        with T.Kernel(n, threads=128) as x:
            a = T.alloc_shared((32, 64), T.float16)
            b = T.alloc_shared((64, 64), T.float16)
            c = T.alloc_shared((32, 64), T.float32)
            acc = T.alloc_fragment((32, 64), T.float32)
            T.copy(A[x, :, :], a, disable_tma=True)
            T.copy(B[x, :, :], b, disable_tma=True)
            T.gemm(a, b, acc, clear_accum=True)
            T.copy(acc, c)
            T.copy(c, C[x, :, :], disable_tma=True)

    return mma_gemm


if __name__ == "__main__":
    import torch

    def data(*shape, dtype=torch.float32):
        return torch.randn(*shape).to(dtype).cuda()

    column(256)(data(256, 32, 32))
    padded(256)(data(256, 32, 32))
    strided(256)(data(256, 32, 32))
    half_transpose(256)(data(256, 64, 64, dtype=torch.float16))
    row_sum(256)(data(256, 128, 8))
    mma_gemm(256)(data(256, 32, 64, dtype=torch.float16), data(256, 64, 64, dtype=torch.float16))
    torch.cuda.synchronize()
    print("banks OK")

import tilelang
import tilelang.language as T
import torch
from pieces import normalise


@tilelang.jit(out_idx=[-1])
def rms_norm(N, rows=4):
    M = T.dynamic("M")

    @T.prim_func
    def main(X: T.Tensor((M, N), "float16"), W: T.Tensor((N,), "float16"), Y: T.Tensor((M, N), "float16")):
        with T.Kernel(T.ceildiv(M, rows), threads=128) as bx:
            x = T.alloc_fragment((rows, N), "float32")
            T.copy(X[bx * rows, 0], x)
            normalise(x, W, rows, N)
            T.copy(x, Y[bx * rows, 0])

    return main


if __name__ == "__main__":
    kernel = rms_norm(1024)
    for count in (2, 4001, 7):
        kernel(torch.randn(count, 1024, device="cuda").half(), torch.randn(1024, device="cuda").half())

"""Two launches pass rows through a buffer of the function's own."""

import gc

import tilelang
import tilelang.language as T
import torch


@tilelang.jit(out_idx=[1])
def shift_and_double(rows):
    @T.prim_func
    def main(X: T.Tensor((rows, 64), T.float32), Y: T.Tensor((rows, 64), T.float32)):
        shifted = T.alloc_global((rows, 64), T.float32)
        with T.Kernel(rows, threads=64) as row:
            for i in T.Parallel(64):
                shifted[row, i] = X[row, i] + 1
        with T.Kernel(rows, threads=64) as row:
            for i in T.Parallel(64):
                Y[row, i] = shifted[row, i] * 2

    return main


if __name__ == "__main__":
    x, kernel = torch.randn(4, 64, device="cuda"), shift_and_double(4)
    gc.collect()  # as may happen at any time between a compile and a launch
    torch.testing.assert_close(kernel(x), (x + 1) * 2)

"""Each use of the macro has a shared buffer of its own, and both have one name."""

import tilelang
import tilelang.language as T
import torch


@T.macro
def reverse_row(X, Y, row, size):
    stage = T.alloc_shared((size,), T.float32)
    T.copy(X[row, :size], stage)
    for i in T.Parallel(128):
        Y[row, i] = stage[size - 1 - i]


@tilelang.jit(out_idx=[-1])
def reverse_rows():
    @T.prim_func
    def kernel(X: T.Tensor((2, 512), T.float32), Y: T.Tensor((2, 128), T.float32)):
        with T.Kernel(2, threads=128) as row:
            if row == 0:
                reverse_row(X, Y, 0, 128)
            else:
                reverse_row(X, Y, 1, 512)

    return kernel


def main():
    x = torch.randn(2, 512, device="cuda")
    torch.testing.assert_close(reverse_rows()(x), torch.stack([x[0, :128], x[1, 384:]]).flip(1))


if __name__ == "__main__":
    main()

"""Softmax over rows that fit in registers, written as a plain factory for `tilelang.compile`."""

import tilelang
import tilelang.language as T


def softmax(rows=8192, cols=1024, rows_per_block=4):
    @T.prim_func
    def main(X: T.Tensor((rows, cols), T.float32), Y: T.Tensor((rows, cols), T.float32)):
        with T.Kernel(T.ceildiv(rows, rows_per_block), threads=128) as block:
            values = T.alloc_fragment((rows_per_block, cols), T.float32)
            peak = T.alloc_fragment((rows_per_block,), T.float32)
            total = T.alloc_fragment((rows_per_block,), T.float32)

            T.copy(X[block * rows_per_block, 0], values)
            T.reduce_max(values, peak, dim=1)
            for r, c in T.Parallel(rows_per_block, cols):
                values[r, c] = T.exp(values[r, c] - peak[r])
            T.reduce_sum(values, total, dim=1)
            for r, c in T.Parallel(rows_per_block, cols):
                values[r, c] /= total[r]
            T.copy(values, Y[block * rows_per_block, 0])

    return main


if __name__ == "__main__":
    import torch

    logits = torch.randn(8192, 1024, device="cuda")
    kernel = tilelang.compile(softmax(), out_idx=[-1])
    torch.testing.assert_close(kernel(logits), logits.softmax(dim=1))
    print("softmax matches PyTorch")

"""Softmax over the last dimension. It has a mistake, which the manual's tutorial finds and fixes."""

import tilelang
import tilelang.language as T


@tilelang.jit(out_idx=[-1])
def row_softmax(rows, cols, tile_rows=4):
    width = tilelang.next_power_of_2(cols)

    @T.prim_func
    def main(X: T.Tensor((rows, cols), T.float32), Y: T.Tensor((rows, cols), T.float32)):
        with T.Kernel(T.ceildiv(rows, tile_rows), threads=128) as block:
            first = block * tile_rows
            x = T.alloc_fragment((tile_rows, width), T.float32)
            peak = T.alloc_fragment((tile_rows,), T.float32)
            total = T.alloc_fragment((tile_rows,), T.float32)

            T.copy(X[first, 0], x)
            T.reduce_max(x, peak, dim=1)
            for r, c in T.Parallel(tile_rows, width):
                x[r, c] = T.exp(x[r, c] - peak[r])
            T.reduce_sum(x, total, dim=1)
            for r, c in T.Parallel(tile_rows, width):
                x[r, c] /= total[r]
            T.copy(x, Y[first, 0])

    return main


if __name__ == "__main__":
    import torch

    logits = torch.randn(8192, 1000, device="cuda")
    torch.testing.assert_close(row_softmax(8192, 1000)(logits), logits.softmax(dim=1))
    print("row_softmax matches PyTorch")

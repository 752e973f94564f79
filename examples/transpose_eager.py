"""A transpose through shared memory in the eager style: sizes come from the tensor it is called with."""

import tilelang
import tilelang.language as T


# <typecheck> rows=2048, cols=4096
@tilelang.jit
def transpose(X, tile=64, dtype=T.float32):
    rows, cols = T.const("rows, cols")
    X: T.Tensor((rows, cols), dtype)
    Y = T.empty((cols, rows), dtype)

    with T.Kernel(T.ceildiv(cols, tile), T.ceildiv(rows, tile), threads=256) as (x, y):
        staged = T.alloc_shared((tile, tile), dtype)
        T.copy(X[y * tile, x * tile], staged)
        for c, r in T.Parallel(tile, tile):
            Y[x * tile + c, y * tile + r] = staged[r, c]

    return Y


if __name__ == "__main__":
    import torch

    matrix = torch.randn(2048, 4096, device="cuda")
    torch.testing.assert_close(transpose(matrix), matrix.T)
    print("transpose matches PyTorch")

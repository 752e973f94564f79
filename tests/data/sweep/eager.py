"""Only a step that equals the tile reaches every element, in just enough blocks."""

import tilelang
import tilelang.language as T
import torch


@tilelang.jit
def double(X, blocks: int, step: T.int32, tile: int):
    size = T.const("size")
    X: T.Tensor((size,), T.float32)
    Y = T.empty((size,), T.float32)
    with T.Kernel(blocks, threads=32) as block:
        for i in T.Parallel(tile):
            Y[block * step + i] = X[block * step + i] * 2
    return Y


if __name__ == "__main__":
    x, tile = torch.rand(256, device="cuda") + 1, 64
    torch.testing.assert_close(double(x, 4, 64, tile), x * 2)

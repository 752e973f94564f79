"""A kernel of each autotuner. Only a real run tells the size, and which configuration wins."""

import tilelang
import tilelang.language as T
import torch
import triton
import triton.language as tl


@tilelang.autotune(configs=[{"tile": 8}, {"tile": 1024}])
@tilelang.jit(out_idx=[-1])
def scale(count, tile=8):
    @T.prim_func
    def main(X: T.Tensor((count,), T.float32), Y: T.Tensor((count,), T.float32)):
        with T.Kernel(count // tile, threads=128) as block:
            for at in T.Parallel(tile):
                Y[block * tile + at] = 2 * X[block * tile + at]

    return main


@triton.autotune([triton.Config({"tile": 8}), triton.Config({"tile": 1024})], key=[], restore_value=["x_ptr"])
@triton.jit
def shift(x_ptr, tile: tl.constexpr):
    at = tl.program_id(0) * tile + tl.arange(0, tile)
    tl.store(x_ptr + at, tl.load(x_ptr + at) + 1)


x = torch.randn(int(torch.full((1,), 1 << 22, device="cuda").item()), device="cuda")
y = scale(len(x))(x)
shift[lambda chosen: (len(y) // chosen["tile"],)](y)
torch.testing.assert_close(y, 2 * x + 1)

"""Sums rows. A tile that does not divide the width leaves the last columns out."""

import tilelang
import tilelang.language as T
import torch


@tilelang.jit(out_idx=[-1])
def row_sums(rows, width, tile=32, unused=0):
    @T.prim_func
    def main(X: T.Tensor((rows, width), T.float32), Y: T.Tensor((rows,), T.float32)):
        with T.Kernel(rows // 8, threads=32) as block:
            part = T.alloc_shared((8, tile), T.float32)
            sums = T.alloc_fragment((8,), T.float32)
            T.clear(sums)
            for step in T.serial(width // tile):
                T.copy(X[block * 8, step * tile], part)
                for i in T.Parallel(8):
                    for j in T.serial(tile):
                        sums[i] += part[i, j]
            T.copy(sums, Y[block * 8])

    return main


if __name__ == "__main__":
    x = torch.rand(16, 96, device="cuda") + 1  # so that what is left out never sums to nothing
    torch.testing.assert_close(row_sums(16, 96)(x), x.sum(1), atol=1e-4, rtol=1e-4)

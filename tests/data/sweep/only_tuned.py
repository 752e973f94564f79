"""Tunes two kernels and launches neither. A tile that does not divide the size leaves the last elements out."""

import tilelang
import tilelang.language as T
import torch
from tilelang.autotuner import AutoTuner

TILES = [{"tile": 32}, {"tile": 64}]


def ones(parameters):
    return [torch.ones(96, device="cuda")]


@tilelang.autotune(configs=TILES, ref_prog=lambda x: x + 1, supply_prog=ones)
@tilelang.jit(out_idx=[-1])
def checked(size, tile=None):
    @T.prim_func
    def main(X: T.Tensor((size,), T.float32), Y: T.Tensor((size,), T.float32)):
        with T.Kernel(T.ceildiv(size, tile), threads=32) as block:
            for i in T.Parallel(tile):
                Y[block * tile + i] = X[block * tile + i] + T.if_then_else(block < size // tile, 1, 0)

    return main


def best_tile(size):
    def unchecked(tile):
        @T.prim_func
        def main(X: T.Tensor((size,), T.float32)):
            with T.Kernel(size // tile, threads=32) as block:
                for i in T.Parallel(tile):
                    X[block * tile + i] += 1

        return main

    return AutoTuner.from_kernel(unchecked, TILES).set_compile_args(out_idx=[]).run().config["tile"]


if __name__ == "__main__":
    print(1 / checked(96).latency, best_tile(96))

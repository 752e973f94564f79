"""TileLang's ways to hold configurations."""

import tilelang
import tilelang.language as T
import torch
from tilelang.autotuner import AutoTuner


def tiles_for(size, **_):
    return [{"tile": tile} for tile in (32, 64, 128, 256) if tile <= size]


@tilelang.autotune(configs=tiles_for)
@tilelang.jit
def decorated(size, tile=None):
    @T.prim_func
    def main(X: T.Tensor((size,), T.float32)):
        with T.Kernel(size // tile, threads=32) as block:
            for i in T.Parallel(tile):
                X[block * tile + i] += 1

    return main


def make_held(size):
    @tilelang.jit
    def held(tile, threads):
        @T.prim_func
        def main(X: T.Tensor((size,), T.float32)):
            with T.Kernel(size // tile, threads=threads) as block:
                for i in T.Parallel(tile):
                    X[block * tile + i] += 1

        return main

    return held


class Increment:
    def __init__(self, size):
        self.kernel = make_held(size)

    @property
    def autotune_configs(self):
        return [{"tile": 64, "threads": threads} for threads in (32, 64)]

    def __call__(self, x):
        self.kernel(128, 32)(x)


def plain(tile):
    @T.prim_func
    def main(X: T.Tensor((128,), T.float32)):
        with T.Kernel(128 // tile, threads=32) as block:
            for i in T.Parallel(tile):
                X[block * tile + i] += 1

    return main


if __name__ == "__main__":
    values = torch.zeros(128, device="cuda")
    decorated(128)(values)
    Increment(128)(values)
    AutoTuner.from_kernel(plain, tiles_for(64)).run().kernel(values)
    assert values.sum().item() == 3 * 128

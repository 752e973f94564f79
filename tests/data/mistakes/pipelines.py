"""Copies that are still running, and buffers that a pipeline cannot stage."""

import tilelang
import tilelang.language as T


def matrix(dtype="float32"):
    return T.Tensor((64, 64), dtype)


@tilelang.jit
def scaled_in_place():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_shared((16, 64), "float32")
            for step in T.Pipelined(4, num_stages=2):
                T.copy(X[step * 16, 0], tile)
                for i, j in T.Parallel(16, 64):
                    tile[i, j] *= 2  # TL018 static: and changed on line
                T.copy(tile, Y[step * 16, 0])

    return main


@tilelang.jit
def two_halves():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_shared((16, 64), "float32")
            for step in T.Pipelined(4, num_stages=2):
                T.copy(X[step * 16 : step * 16 + 8, :], tile[0:8, :])
                T.copy(X[step * 16 + 8 : step * 16 + 16, :], tile[8:16, :])
                T.copy(tile, Y[step * 16, 0])

    return main


@tilelang.jit
def reused_without_stages():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_shared((16, 64), "float32")
            for step in T.Pipelined(2, num_stages=0):
                T.copy(X[step * 16, 0], tile)
                T.copy(tile, Y[step * 16, 0])
                T.copy(X[32 + step * 16, 0], tile)
                T.copy(tile, Y[32 + step * 16, 0])

    return main


@tilelang.jit
def no_wait():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_shared((64, 64), "float32")
            T.async_copy(X, tile)
            T.sync_threads()
            T.copy(tile, Y)  # TL019 static: Put T.ptx_wait_group(0) between them

    return main


@tilelang.jit
def waits_for_too_few():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            first = T.alloc_shared((32, 64), "float32")
            second = T.alloc_shared((32, 64), "float32")
            T.async_copy(X[0, 0], first)
            T.async_copy(X[32, 0], second)
            T.ptx_wait_group(1)
            T.copy(first, Y[0, 0])
            T.copy(second, Y[32, 0])  # TL019 static: second is read

    return main


@tilelang.jit
def double_buffered():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tiles = T.alloc_shared((2, 16, 64), "float32")
            T.async_copy(X[0:16, :], tiles[0, :, :])
            for step in T.serial(3):
                T.ptx_wait_group(0)
                T.async_copy(X[step * 16 + 16 : step * 16 + 32, :], tiles[(step + 1) % 2, :, :])
                T.copy(tiles[step % 2, :, :], Y[step * 16 : step * 16 + 16, :])

    return main


@tilelang.jit
def read_after_the_loop():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_shared((16, 64), "float32")
            other = T.alloc_shared((16, 64), "float32")
            for step in T.Pipelined(4, num_stages=2):
                T.copy(X[step * 16, 0], tile)
                T.copy(X[step * 16, 0], other)
                T.copy(other, Y[step * 16, 0])
            T.copy(tile, Y[0, 0])

    return main


@tilelang.jit
def prefetched_in_the_last_step():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tiles = T.alloc_shared((2, 16, 64), "float32")
            T.copy(X[0:16, :], tiles[0, :, :])
            T.copy(X[16:32, :], tiles[1, :, :])
            for step in T.serial(2):
                if step == 1:
                    T.async_copy(X[32:48, :], tiles[0, :, :])
                T.copy(tiles[step, :, :], Y[step * 16 : step * 16 + 16, :])
            T.ptx_wait_group(0)
            T.copy(tiles[0, :, :], Y[32:48, :])

    return main

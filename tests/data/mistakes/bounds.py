"""Indices that leave their buffer, and guarded ones that only seem to."""

import tilelang
import tilelang.language as T


def matrix(dtype="float32"):
    return T.Tensor((64, 64), dtype)


def ahead(row, i):
    return row[i + 2]


@T.macro
def transpose(tile, out):
    for i, j in T.Parallel(16, 64):
        out[j, i] = tile[j, i]  # TL007 static: axis 0 of tile has 16 elements


@tilelang.jit
def left_neighbour():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            row = T.alloc_shared((64,), "float32")
            T.copy(X[0, :], row)
            for i in T.Parallel(64):
                Y[0, i] = row[i - 1]  # TL007 static: reaches index -1 at i=0

    return main


@tilelang.jit
def guarded_neighbours():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            row = T.alloc_shared((64,), "float32")
            T.copy(X[0, :], row)
            for i in T.Parallel(64):
                if i + 1 < 64:
                    Y[0, i] = row[i + 1]
                Y[1, i] = T.if_then_else(i > 0, row[i - 1], 0.0)
                Y[2, i] = row[i + 1] if i < 63 else 0.0
                Y[3, i] = row[(i + 1) % 64] + row[T.min(i + 1, 63)] + row[-1]
                Y[4, i] = T.if_then_else(i < 62, ahead(row, i), 0.0)
                if i < 63 and row[i + 1] > 0:
                    Y[5, i] = 1.0

    return main


@tilelang.jit
def axes_swapped():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_shared((16, 64), "float32")
            T.copy(X[0, 0], tile)
            transpose(tile, Y)

    return main


@tilelang.jit
def serial_overrun():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            mine = T.alloc_local((4,), "float32")
            for i in range(5):
                mine[i] = X[0, i]  # TL007 static: mine has 4 elements
            Y[0, T.get_thread_binding() % 64] = mine[0]

    return main


@tilelang.jit
def strided_and_broken_off():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            mine = T.alloc_local((8,), "float32")
            for i in T.serial(0, 8, 2):
                mine[i] = X[0, i]
                mine[i + 1] = X[1, i]
            for i in T.serial(100):
                if i >= 8:
                    break
                Y[1, i] = mine[i]

    return main


@tilelang.jit
def more_threads_than_elements():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            row = T.alloc_shared((64,), "float32")
            t = T.get_thread_binding()
            row[t] = X[0, 0]  # TL007 static: reaches index 127 at threadIdx.x=127
            if t < 64:
                Y[0, t] = row[t]

    return main


@tilelang.jit
def slice_overhangs():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_shared((32, 64), "float32")
            T.copy(X[0:32, :], tile[16:48, :])  # TL007 static: tile[16:48, :] reaches index 47
            T.copy(tile[16:32, :], Y[0:16, :])

    return main


@tilelang.jit
def grid_swapped():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(4, 2, threads=128) as (x, y):
            tile = T.alloc_shared((32, 16), "float32")
            T.copy(X[x * 32, y * 16], tile)  # TL007 static: reaches index 127 at blockIdx.x=3
            T.copy(tile, Y[y * 32, x * 16])

    return main


@tilelang.jit
def ragged_on_purpose():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(2, threads=128) as x:
            tile = T.alloc_shared((48, 64), "float32")
            T.copy(X[x * 48, 0], tile)
            for i, j in T.Parallel(48, 64):
                Y[x * 48 + i, j] = tile[i, j]

    return main


@tilelang.jit
def tensor_shifted():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            for i, j in T.Parallel(64, 64):
                Y[i, j] = X[i, j + 1] - X[i, j]  # TL007 static: What falls outside reads as 0

    return main


@tilelang.jit
def gathered():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            row = T.alloc_shared((64,), "float32")
            T.copy(X[0, :], row)
            for i in T.Parallel(64):
                Y[0, i] = row[T.cast(X[1, i], "int32") + 64]

    return main


@tilelang.jit
def atomics_on_a_matrix():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=64):
            thread = T.get_thread_binding()
            T.atomic_add(Y[63, thread], X[0, thread])
            T.atomic_add(Y[0, thread + 64], X[0, thread])  # TL007 static: axis 1 of Y has 64 elements

    return main

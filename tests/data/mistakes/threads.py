"""Statements whose result depends on which thread runs which iteration."""

import tilelang
import tilelang.language as T


def matrix(dtype="float32"):
    return T.Tensor((64, 64), dtype)


@tilelang.jit
def sum_into_global():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            for i, j in T.Parallel(64, 64):
                Y[0, j] += X[i, j]  # TL014 fix: threads read and write Y[0, j] at once

    return main


@tilelang.jit
def last_one_wins():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            for i, j in T.Parallel(64, 64):
                value = X[i, j]
                Y[0, i] = value  # TL014: write different values to Y[0, i]

    return main


@tilelang.jit
def maximum_in_shared():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            peak = T.alloc_shared((1,), "float32")
            T.fill(peak, -1e30)
            for i in T.Parallel(64):
                peak[0] = T.max(peak[0], X[0, i])  # TL014: T.atomic_max or T.reduce_max
            Y[0, 0] = peak[0]

    return main


@tilelang.jit
def shift_in_place():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            row = T.alloc_shared((64,), "float32")
            T.copy(X[0, :], row)
            for i in T.Parallel(63):
                row[i] = row[i + 1]  # TL014: Thread 0 reads row[1]
            T.copy(row, Y[0, :])

    return main


@tilelang.jit
def no_race():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            row = T.alloc_shared((64,), "float32")
            for i, j in T.Parallel(64, 64):
                row[i] = X[0, i]
                if j == 0:
                    Y[1, i] += X[i, j]
            for i in T.Parallel(64):
                if i < 32:
                    row[i] += row[i + 32]
            for i in T.Parallel(64):
                for j in T.serial(64):
                    Y[2, i] += X[i, j]
            for step in T.serial(4):
                for i in T.Parallel(64):
                    Y[3, i] += X[step, i]
            T.copy(row, Y[0, :])

    return main


@tilelang.jit
def sum_into_fragment():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_fragment((64, 64), "float32")
            a = T.alloc_shared((64, 64), "float16")
            sums = T.alloc_fragment((64,), "float32")
            T.copy(X, a)
            T.gemm(a, a, tile, clear_accum=True)
            T.clear(sums)
            for i, j in T.Parallel(64, 64):
                sums[i] += tile[i, j]  # TL021: use T.reduce_sum
            T.copy(sums, Y[0, :])

    return main


@tilelang.jit
def summed_whole_by_every_thread():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            total = T.alloc_fragment((1,), "float32")
            T.clear(total)
            for i, j in T.Parallel(64, 64):
                total[0] += X[i, j]
            Y[0, 0] = total[0]

    return main


@tilelang.jit
def sum_of_a_copied_tile():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_fragment((4, 64), "float32")
            sums = T.alloc_fragment((4,), "float32")
            T.copy(X[0, 0], tile)
            T.clear(sums)
            for i, j in T.Parallel(4, 64):
                sums[i] += tile[i, j]  # TL015: gets one thread's part
            T.copy(sums, Y[0, 0:4])

    return main


@tilelang.jit
def sum_into_variable():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            total = T.alloc_var("float32")
            for i, j in T.Parallel(64, 64):
                total += X[i, j]  # TL015: run on 128 different threads
            Y[0, 0] = total

    return main


@tilelang.jit
def partial_sums_combined():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            total = T.alloc_var("float32")
            for i, j in T.Parallel(64, 64):
                total += X[i, j]
            T.atomic_add(Y[0, 0], total)

    return main


@tilelang.jit
def sum_within_a_thread():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            sums = T.alloc_fragment((128,), "float32")
            T.clear(sums)
            for i, j in T.Parallel(128, 3):
                sums[i] += X[i % 64, j]
            for i in T.Parallel(128):
                Y[i // 64, i % 64] = sums[i]

    return main


@tilelang.jit
def one_thread_reads_all():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            held = T.alloc_fragment((64, 64), "float32")
            total = T.alloc_var("float32")
            T.copy(X, held)
            if T.get_thread_binding() == 0:
                for j in T.serial(64):
                    total += held[0, j]  # TL008: held[0, 63], which is on thread 15
                Y[0, 0] = total

    return main


@tilelang.jit
def rows_in_series():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            held = T.alloc_fragment((8, 64), "float32")
            T.copy(X[0, 0], held)
            for i in T.serial(8):
                for j in T.Parallel(64):
                    Y[i, j] = held[i, j]

    return main


@tilelang.jit
def columns_in_series():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            held = T.alloc_fragment((64, 64), "float32")
            sums = T.alloc_fragment((64,), "float32")
            T.copy(X, held)
            T.clear(sums)
            for i in T.Parallel(64):
                for j in T.serial(64):
                    sums[i] += held[i, j]
            T.copy(sums, Y[0, :])

    return main


@tilelang.jit
def replicated_scalar():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            held = T.alloc_fragment((1, 128), "float32")
            total = T.alloc_fragment((1,), "float32")
            T.copy(X[0, 0], held)
            T.reduce_sum(held, total)
            Y[0, 0] = total[0]

    return main


@tilelang.jit
def mirrored():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            held = T.alloc_fragment((64, 64), "float32")
            T.copy(X, held)
            for i, j in T.Parallel(64, 64):
                upper = held[i, j]
                Y[i, j] = upper + held[j, i]  # TL009 static: held[i, j] and held[j, i]

    return main


@tilelang.jit
def vector_with_gaps():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=64):
            t = T.get_thread_binding()
            for j in T.vectorized(4):  # TL023: lowered as a serial loop
                Y[t, j] = X[t, j * 3]

    return main

"""Values that are read before they exist, that tracing fixes, or that are padding."""

import tilelang
import tilelang.language as T


def matrix(dtype="float32"):
    return T.Tensor((64, 64), dtype)


@tilelang.jit
def never_filled():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_shared((64, 64), "float32")
            T.copy(tile, Y)  # TL013 static: tile (64x64 float32

    return main


@tilelang.jit
def running_maximum():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_fragment((64, 16), "float32")
            peak = T.alloc_fragment((64,), "float32")
            for step in T.serial(4):
                T.copy(X[0, step * 16], tile)
                T.reduce_max(tile, peak, dim=1, clear=False)  # TL013 static: T.fill and an infinity
            T.copy(peak, Y[0, :])

    return main


@tilelang.jit
def cleared_too_late():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            total = T.alloc_fragment((64,), "float32")
            for step in T.serial(4):
                for i in T.Parallel(64):
                    total[i] += X[step, i]  # TL013 static: Add T.clear(total) before the loop
                T.copy(total, Y[step, :])
                T.clear(total)

    return main


@tilelang.jit
def counted_from_garbage():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            sums = T.alloc_shared((64,), "float32")
            for i, j in T.Parallel(64, 64):
                T.atomic_add(sums[i], X[i, j])  # TL013 static: sums
            T.copy(sums, Y[0, :])

    return main


@tilelang.jit
def half_filled():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            row = T.alloc_shared((64,), "float32")
            for i in T.Parallel(32):
                row[i] = X[0, i]
            for i in T.Parallel(64):
                Y[0, i] = row[i]  # TL013 static: only 0..31 have been written

    return main


@tilelang.jit
def first_iteration_writes():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 64), "float16")
            c = T.alloc_fragment((64, 64), "float32")
            last = T.alloc_shared((64,), "float32")
            count = T.alloc_var("int32")
            T.copy(X, a)
            for step in T.serial(2):
                T.gemm(a, a, c, clear_accum=step == 0)
                if step > 0:
                    T.copy(last, Y[0, :])
                T.copy(X[step, :], last)
                count += 1
            T.copy(c, Y)

    return main


@tilelang.jit
def filled_through_a_view():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_shared((64, 64), "float32")
            flat = T.reshape(tile, (4096,))
            for i in T.Parallel(4096):
                flat[i] = X[i // 64, i % 64]
            T.copy(tile, Y)

    return main


@tilelang.jit
def sign():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            for i in T.Parallel(64):
                if X[0, i] < 0:
                    sign = -1.0
                else:
                    sign = 1.0  # TL016 static: all 64 values
                Y[0, i] = sign

    return main


@tilelang.jit
def flag():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            for i in T.Parallel(64):
                scale = 1.0
                if i % 2 == 1:
                    scale = 2.0  # TL016 static fix: scale = 2.0 takes effect whatever the condition
                Y[0, i] = X[0, i] * scale

    return main


@tilelang.jit
def counter():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            row = 0
            for _ in T.serial(4):
                T.copy(X[row, :], Y[row, :])
                row += 1  # TL016 static: goes from 0 to 1

    return main


@tilelang.jit
def rebound_rightly(double=True):
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            scale = 1.0
            if double:
                scale = 2.0
            for i in T.Parallel(64):
                level = T.alloc_var("float32")
                level = X[0, i]
                if level < 0:
                    level = 0.0
                if i > 3:
                    gain = 3.0
                    Y[1, i] = gain
                else:
                    gain = 4.0
                    Y[1, i] = gain
                Y[0, i] = level * scale

    return main


@tilelang.jit
def minimum_through_shared():
    @T.prim_func
    def main(X: T.Tensor((64, 48), "float32"), Y: matrix()):
        with T.Kernel(1, threads=128):
            staged = T.alloc_shared((16, 64), "float32")
            tile = T.alloc_fragment((16, 64), "float32")
            least = T.alloc_fragment((16,), "float32")
            T.copy(X[0, 0], staged)  # TL017 static: Columns 48..63 of staged
            T.copy(staged, tile)
            for i, j in T.Parallel(16, 64):
                tile[i, j] = tile[i, j] * 0.5
            T.reduce_min(tile, least)
            T.copy(least, Y[0, 0:16])

    return main


@tilelang.jit
def unmasked_scores():
    @T.prim_func
    def main(X: T.Tensor((100, 64), "float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            q = T.alloc_shared((64, 64), "float16")
            keys = T.alloc_shared((64, 64), "float16")
            scores = T.alloc_fragment((64, 64), "float32")
            peak = T.alloc_fragment((64,), "float32")
            T.copy(X[0, 0], q)
            T.fill(peak, -T.infinity("float32"))
            for step in T.serial(2):
                T.copy(X[step * 64, 0], keys)  # TL017 static: Rows 36..63 of keys
                T.gemm(q, keys, scores, transpose_B=True, clear_accum=True)
                T.reduce_max(scores, peak, dim=1, clear=False)
            T.copy(peak, Y[0, :])

    return main


@tilelang.jit
def maximum_by_hand():
    @T.prim_func
    def main(X: T.Tensor((64, 50), "float32"), Y: matrix()):
        with T.Kernel(1, threads=128):
            peak = T.alloc_fragment((64,), "float32")
            T.fill(peak, -T.infinity("float32"))
            for i in T.Parallel(64):
                for j in T.serial(64):
                    peak[i] = T.max(peak[i], X[i, j])  # TL017 static: Past the edge of X (50)
            T.copy(peak, Y[0, :])

    return main


@tilelang.jit
def harmless_padding():
    @T.prim_func
    def main(X: T.Tensor((40, 50), "float32"), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_fragment((64, 64), "float32")
            rows = T.alloc_fragment((64, 32), "float32")
            out = T.alloc_fragment((64,), "float32")
            other = T.alloc_fragment((64,), "float32")
            T.copy(X[0, 0], tile)
            T.reduce_sum(tile, out, dim=1)
            T.reduce_absmax(tile, out, dim=1)
            for i, j in T.Parallel(64, 64):
                if j >= 50:
                    tile[i, j] = -T.infinity("float32")
            T.reduce_max(tile, out, dim=1)
            T.copy(out, Y[0, :])
            T.copy(X[0, 0], rows)
            T.reduce_max(rows, other, dim=1)
            T.copy(other, Y[1, :])

    return main

"""Launches that ask for more than the GPU has, and failures that name no line."""

import tilelang
import tilelang.language as T


def matrix(dtype="float32"):
    return T.Tensor((64, 64), dtype)


@T.macro
def pick_second(held, out):
    for i in T.Parallel(64):
        out[0, i] = held[1]  # TL001: non-zero index


@tilelang.jit
def too_many_threads():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=2048):  # TL011 static: 2,048 threads, but sm_80 allows 1,024
            T.copy(X, Y)

    return main


@tilelang.jit
def too_many_rows_of_blocks():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, 70000):  # TL011 static: 70,000 blocks along y
            T.copy(X, Y)

    return main


@tilelang.jit
def one_huge_buffer():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            tile = T.alloc_shared((256, 256), "float32")  # TL010 static: 262,144 bytes
            T.copy(X[0, 0], tile)
            T.copy(tile, Y[0, 0])

    return main


@tilelang.jit
def two_that_take_turns():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            first = T.alloc_shared((128, 256), "float32")
            second = T.alloc_shared((128, 256), "float32")
            T.copy(X[0, 0], first)
            T.copy(first, Y[0, 0])
            T.copy(X[0, 0], second)
            T.copy(second, Y[0, 0])

    return main


@tilelang.jit
def too_many_stages():
    @T.prim_func
    def main(X: T.Tensor((512, 256), "float32"), Y: T.Tensor((512, 256), "float32")):
        with T.Kernel(1, threads=128):
            tile = T.alloc_shared((64, 256), "float32")
            for step in T.Pipelined(8, num_stages=4):  # TL010 static fix: With num_stages=2 on line
                T.copy(X[step * 64, 0], tile)
                T.copy(tile, Y[step * 64, 0])

    return main


@tilelang.jit
def one_accumulator_two_policies():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 64), "float16")
            c = T.alloc_fragment((64, 64), "float32")
            T.copy(X, a)
            T.gemm(a, a, c, clear_accum=True, policy=T.GemmWarpPolicy.FullRow)
            T.gemm(a, a, c, policy=T.GemmWarpPolicy.FullCol)  # TL020 fix: c[0, 16] is on thread 0
            T.copy(c, Y)

    return main


@tilelang.jit
def products_added():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 64), "float16")
            left = T.alloc_fragment((64, 64), "float32")
            right = T.alloc_fragment((64, 64), "float32")
            T.copy(X, a)
            T.gemm(a, a, left, clear_accum=True)
            T.gemm(a, a, right, clear_accum=True, policy=T.GemmWarpPolicy.FullRow)
            for i, j in T.Parallel(64, 64):
                Y[i, j] = left[i, j] + right[i, j]  # TL020 fix: elements are in the wrong warp

    return main


@tilelang.jit
def constant_index():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            held = T.alloc_fragment((2,), "float32")
            T.copy(X[1, :], Y[1, :])
            T.clear(held)
            pick_second(held, Y)
            T.copy(X[2, :], Y[2, :])

    return main


@tilelang.jit(target="hip -mcpu=gfx942")  # TS005 static fix: Write target={"kind": "hip", "mcpu": "gfx942"}
def called_with_an_old_target():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            T.copy(X, Y)

    return main


@tilelang.jit(target={"kind": "cuda", "arch": "sm_80", "speed": 11})  # TS005: TileLang rejects the target
def unknown_target_option():
    @T.prim_func
    def main(X: matrix(), Y: matrix()):
        with T.Kernel(1, threads=128):
            T.copy(X, Y)

    return main

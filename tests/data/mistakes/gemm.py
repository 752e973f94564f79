"""Products whose shapes, dtypes or warps do not fit, and some that do."""

import tilelang
import tilelang.language as T


def matrix(dtype="float32"):
    return T.Tensor((64, 64), dtype)


@tilelang.jit
def depths_differ():
    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 32), "float16")
            b = T.alloc_shared((64, 32), "float16")
            c = T.alloc_fragment((64, 64), "float32")
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True)  # TL002 static fix: K is 32 in a but 64 in b
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def transposed_rightly():
    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 32), "float16")
            b = T.alloc_shared((64, 32), "float16")
            c = T.alloc_fragment((64, 64), "float32")
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True, transpose_B=True)
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def columns_off(n=20):
    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 64), "float16")
            b = T.alloc_shared((64, n), "float16")
            c = T.alloc_fragment((64, n), "float32")
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True)  # TL003 static fix: multiple of 8 columns, but c has 20
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def depth_off(depth=40):
    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, depth), "float16")
            b = T.alloc_shared((depth, 64), "float16")
            c = T.alloc_fragment((64, 64), "float32")
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True)  # TL003 static fix: With depth=48 (now 40) it compiles
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def depth_off_in_a_constant():
    depth = 40

    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, depth), "float16")
            b = T.alloc_shared((depth, 64), "float16")
            c = T.alloc_fragment((64, 64), "float32")
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True)  # TL003 static fix: With depth=48 (now 40) it compiles
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def depth_off_that_sizes_a_tensor(depth=40):
    shape = (64, depth)

    @T.prim_func
    def main(X: T.Tensor(shape, "float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, depth), "float16")
            b = T.alloc_shared((64, depth), "float16")
            c = T.alloc_fragment((64, 64), "float32")
            T.copy(X, a)
            T.copy(X, b)
            T.gemm(a, b, c, transpose_B=True, clear_accum=True)  # TL003 static: but a has K=40.
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def three_warps():
    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=96):
            a = T.alloc_shared((64, 64), "float16")
            b = T.alloc_shared((64, 64), "float16")
            c = T.alloc_fragment((64, 64), "float32")
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True)  # TL003 static fix: cannot be divided among 3 warps
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def two_kinds_of_half():
    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 64), T.bfloat16)
            b = T.alloc_shared((64, 64), "float16")
            c = T.alloc_fragment((64, 64), "float32")
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True)  # TL004 static fix: a is bfloat16
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def bfloat_accumulator():
    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 64), T.bfloat16)
            b = T.alloc_shared((64, 64), T.bfloat16)
            c = T.alloc_fragment((64, 64), T.bfloat16)
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True)  # TL005 static fix: accumulate bfloat16 products in float32
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def shared_accumulator():
    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 64), "float16")
            b = T.alloc_shared((64, 64), "float16")
            c = T.alloc_shared((64, 64), "float32")
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True)  # TL005 static: c is in shared memory
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def half_accumulator():
    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 64), "float16")
            b = T.alloc_shared((64, 64), "float16")
            c = T.alloc_fragment((64, 64), "float16")
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True)
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def tf32_on_purpose():
    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 64), T.tfloat32)
            b = T.alloc_shared((64, 64), T.tfloat32)
            c = T.alloc_fragment((64, 64), "float32")
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True)
            T.copy(c, Y[0, 0])

    return main


@tilelang.jit
def tf32_accepted():
    @T.prim_func
    def main(X: matrix("float16"), Y: matrix()):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 64), T.float32)
            b = T.alloc_shared((64, 64), T.float32)
            c = T.alloc_fragment((64, 64), "float32")
            T.copy(X[0, 0], a)
            T.copy(X[0, 0], b)
            T.gemm(a, b, c, clear_accum=True)  # tilescope: ignore[TL006]
            T.copy(c, Y[0, 0])

    return main

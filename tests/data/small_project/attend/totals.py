import tilelang
import tilelang.language as T


@tilelang.jit
def column_totals(length=64):
    @T.prim_func
    def main(S: T.Tensor((length, 128), "float32"), Y: T.Tensor((128,), "float32")):
        with T.Kernel(1, threads=128):
            total = T.alloc_fragment((128,), "float32")
            for i in T.serial(length):
                for j in T.Parallel(128):
                    total[j] += S[i, j]
            T.copy(total, Y)

    return main


@tilelang.jit
def unused(length):
    @T.prim_func
    def main(Y: T.Tensor((length,), "float32")):
        with T.Kernel(1, threads=128):
            T.clear(Y)

    return main

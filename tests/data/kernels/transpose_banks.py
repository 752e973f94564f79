"""A transpose through shared memory, whose bank conflicts go with one column of padding."""

import tilelang
import tilelang.language as T


@tilelang.jit
def transpose(padding=0):
    @T.prim_func
    def main(X: T.Tensor((256, 256), "float32"), Y: T.Tensor((256, 256), "float32")):
        with T.Kernel(8, 8, threads=32) as (x, y):
            tile = T.alloc_shared((32, 32 + padding), "float32")
            lane = T.get_thread_binding()
            for row in T.serial(32):
                tile[row, lane] = X[y * 32 + row, x * 32 + lane]
            for row in T.serial(32):
                Y[x * 32 + row, y * 32 + lane] = tile[lane, row]
            Y[lane, 0] = tile[0, 0]
            Y[0, T.cast(X[0, lane], "int32")] = 0

    return main

import tilelang
import tilelang.language as T

from .steps import make_scale


@tilelang.jit(out_idx=[-1])
def scaled_scores(length, dtype="float16", scales=True, block=32):
    scale = make_scale(block, 64)

    @T.prim_func
    def main(Q: T.Tensor((length, 64), dtype), S: T.Tensor((length, 64), dtype)):
        with T.Kernel(T.ceildiv(length, block), threads=128) as bx:
            tile = T.alloc_fragment((block, 64), "float32")
            T.copy(Q[bx * block, 0], tile)
            if scales:
                scale(tile)
            T.copy(tile, S[bx * block, 0])

    return main

import tilelang
import tilelang.language as T
import triton
import triton.language as tl


@tilelang.jit
def mapped(size, function):
    @T.prim_func
    def main(X: T.Tensor((size,), "float32"), Y: T.Tensor((size,), "float32")):
        with T.Kernel(1, threads=size):
            for i in T.Parallel(size):
                Y[i] = function(X[i])

    return main


@triton.jit
def after_mapping(rows):
    tl.store(rows, 0)


def apply(function, source, result):
    if source.data_ptr() != result.data_ptr():
        mapped(len(source), function)(source, result)
        after_mapping[(1,)](result)

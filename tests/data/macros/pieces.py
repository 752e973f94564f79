import tilelang.language as T


@T.macro
def normalise(x, W, rows, N):
    squares = T.alloc_fragment((rows, N), "float32")
    sums = T.alloc_fragment((rows,), "float32")
    for i, j in T.Parallel(rows, N):
        squares[i, j] = x[i, j] * x[i, j]
    T.reduce_sum(squares, sums, dim=1)
    for i, j in T.Parallel(rows, N):
        x[i, j] = x[i, j] * T.rsqrt(sums[i] / N) * W[j]

import tilelang.language as T


def make_scale(rows, columns):
    @T.macro
    def scale(tile):
        for i, j in T.Parallel(rows, columns):
            tile[i, j] = T.exp2(tile[i, j] * 0.125)

    return scale

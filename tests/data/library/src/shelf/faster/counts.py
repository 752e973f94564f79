import triton
import triton.language as tl


@triton.jit
def clear_quickly(rows, HALF: tl.constexpr):
    tl.store(rows + tl.arange(0, HALF * 2), 0)


def clear_if_any(rows):
    clear_quickly[(1,)](rows, rows.shape[0] // 2)

import triton
import triton.language as tl


@triton.jit
def odd_rows(rows, WIDTH: tl.constexpr = 7):
    tl.store(rows + tl.arange(0, WIDTH), 0)

import triton
import triton.language as tl


@triton.jit
def never_called(rows, WIDTH: tl.constexpr):
    tl.store(rows + tl.arange(0, WIDTH), 0)

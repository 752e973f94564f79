import torch
import triton
import triton.language as tl


@triton.jit
def scale(x_ptr, y_ptr, factor, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    x = tl.load(x_ptr + at)
    y = x * factor
    tl.store(y_ptr + at, y)


def scaled(x, factor):
    y = torch.empty_like(x)
    scale[x.numel() // 128,](x, y, factor, WIDTH=128)
    return y

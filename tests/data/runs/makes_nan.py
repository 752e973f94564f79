"""The second row is masked as a whole, so its maximum is -inf. The first row's -inf does no harm."""

import torch
import triton
import triton.language as tl


@triton.jit
def softmax(x, out, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    row = tl.load(x + at)
    shifted = row - tl.max(row, axis=0)  # here
    powers = tl.exp(shifted)
    tl.store(out + at, powers / tl.sum(powers, axis=0))


x = torch.full((2, 128), -torch.inf, device="cuda")
x[0, :5] = 1
softmax[(2,)](x, torch.empty_like(x), 128)

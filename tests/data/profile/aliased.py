"""Three launches with the same counts, of which one reads half as many distinct bytes."""

import torch
import triton
import triton.language as tl


@triton.jit
def add(x, y, out):
    at = tl.arange(0, 1024)
    tl.store(out + at, tl.load(x + at) + tl.load(y + at))


first, second, total = (torch.ones(1024, device="cuda") for _ in range(3))
for other in (second, first, second):
    add[(1,)](first, other, total)

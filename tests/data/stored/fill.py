import json

import torch
import triton
import triton.language as tl


@triton.jit
def fill(dst, N: tl.constexpr):
    at = tl.arange(0, N)
    tl.store(dst + at, 1.0)


fill[(1,)](torch.empty(1024, device="cuda"), json.loads("256"))

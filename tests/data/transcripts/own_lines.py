"""What own_lines.mi was recorded from. That names its lines, so a change needs ./dev test-gpu."""

import torch
import triton
import triton.language as tl


@triton.jit
def doubled(src, dst, N: tl.constexpr):
    at = tl.program_id(0) * N + tl.arange(0, N)
    values = tl.load(src + at)
    tl.store(dst + at, values * 2)


doubled[(4,)](torch.arange(512, device="cuda") / 4, torch.empty(512, device="cuda"), 128)
torch.cuda.synchronize()

"""Each block leaves its own sum, and the caller adds them up. A tile that does not divide the size leaves some out."""

import torch
import triton
import triton.language as tl


@triton.jit
def partial_sums(x, sums, TILE: tl.constexpr):
    tl.store(sums + tl.program_id(0), tl.sum(tl.load(x + tl.program_id(0) * TILE + tl.arange(0, TILE))))


if __name__ == "__main__":
    values, parts = torch.rand(192, device="cuda") + 1, torch.zeros(6, device="cuda")
    partial_sums[lambda meta: (192 // meta["TILE"],)](values, parts, 32)
    torch.testing.assert_close(parts.sum(), values.sum())

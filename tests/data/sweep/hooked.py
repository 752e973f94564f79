"""A sum by atomics, whose configurations each clear the output first."""

import torch
import triton
import triton.language as tl


def zero(arguments):
    arguments["out"].zero_()


CONFIGS = [triton.Config({"TILE": tile}, num_warps=tile // 32, num_stages=1, pre_hook=zero) for tile in (64, 128)]


@triton.autotune(CONFIGS, key=["size"])
@triton.jit
def total(x, out, size, TILE: tl.constexpr, STEP: tl.constexpr):
    at = (tl.program_id(0) * TILE + tl.arange(0, TILE)) * STEP
    tl.atomic_add(out, tl.sum(tl.load(x + at, at < size, 0)))


if __name__ == "__main__":
    values, result = torch.ones(1000, device="cuda"), torch.full((1,), 7.0, device="cuda")
    total[lambda meta: (triton.cdiv(1000, meta["TILE"]),)](values, result, 1000, STEP=1)
    assert result.item() == 1000

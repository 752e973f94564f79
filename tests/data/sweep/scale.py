"""Three ways to give a Triton kernel its grid. A tile that does not divide the size strays, since there is no mask."""

import torch
import triton
import triton.language as tl


@triton.jit
def by_variable(x, TILE: tl.constexpr):
    at = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(x + at, tl.load(x + at) * 2)


@triton.jit
def by_number(x, TILE: tl.constexpr):
    at = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(x + at, tl.load(x + at) * 2)


def configurations():
    return [triton.Config({"TILE": 2**power}, num_warps=warps) for power in (5, 6, 7) for warps in (1, 2)]


@triton.autotune(configurations(), key=["size"], restore_value=["x"])
@triton.jit
def tuned(x, size, TILE: tl.constexpr):
    at = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(x + at, tl.load(x + at, at < size) * 2, at < size)


if __name__ == "__main__":
    values, tile = torch.ones(192, device="cuda"), 64
    blocks = triton.cdiv(192, tile)
    by_variable[(blocks,)](values, tile)
    by_number[(3,)](values, TILE=64)
    tuned[lambda meta: (triton.cdiv(192, meta["TILE"]),)](values, 192)
    assert values.sum().item() == 192 * 8

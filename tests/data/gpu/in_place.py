"""Small enough for the simulator. Its check fails if a launch is made once too often."""

import torch
import triton
import triton.language as tl

ROUNDS = tl.constexpr(1)


@triton.jit
def step(weights, gradients, count, TILE: tl.constexpr):
    at = tl.program_id(0) * TILE + tl.arange(0, TILE)
    change = tl.load(gradients + 2 * at, mask=at < count)
    for _ in tl.static_range(ROUNDS):
        change = tl.exp2(tl.log2(change))
    tl.store(weights + at, tl.load(weights + at, mask=at < count) - change, mask=at < count)


@triton.jit
def clear(gradients, TILE: tl.constexpr):
    tl.store(gradients + tl.arange(0, TILE), 0.0)


weights, gradients = torch.randn(512, device="cuda"), torch.rand(1024, device="cuda") + 1
expected = weights.clone()
for count in (256, int(gradients.numel() / 2)):
    step[(4,)](weights, gradients, count, TILE=128, num_warps=1 + (count > 256))
    expected[:count] -= gradients[: 2 * count : 2]
clear[(1,)](gradients, TILE=1024)
torch.testing.assert_close(weights, expected, rtol=1e-4, atol=1e-4)

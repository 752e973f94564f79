"""Large outputs whose sums along an axis do not depend on the tile. Only the workspace is right for every tile."""

import torch
import triton
import triton.language as tl


@triton.jit
def split_k(a, b, workspace, TILE: tl.constexpr):
    part, rows, columns = tl.program_id(0), tl.arange(0, 32)[:, None], tl.arange(0, 32)[None, :]
    total = tl.zeros((32, 32), tl.float32)
    for step in range(part, 64 // TILE, 2):
        inner = step * TILE + tl.arange(0, TILE)
        total += tl.dot(tl.load(a + rows * 64 + inner[None, :]), tl.load(b + inner[:, None] * 32 + columns))
    tl.store(workspace + part * 1024 + rows * 32 + columns, total)


@triton.jit
def softmax(x, y, TILE: tl.constexpr):
    at = tl.program_id(0) * 32 + tl.arange(0, 32)
    powers = tl.exp(tl.load(x + at, tl.arange(0, 32) < TILE, -float("inf")))
    tl.store(y + at, powers / tl.sum(powers))


@triton.jit
def flip(x, y, TILE: tl.constexpr):
    at = tl.program_id(0) * 32 + tl.arange(0, 32)
    tl.store(y + at, tl.load(x + (at ^ (TILE - 1))))


if __name__ == "__main__":
    torch.manual_seed(0)
    a, b = torch.randn(32, 64, device="cuda").half(), torch.randn(64, 32, device="cuda").half()
    workspace, x = torch.zeros(2 * 32 * 32, device="cuda"), torch.randn(32, 32, device="cuda")
    shares, flipped = torch.zeros_like(x), torch.zeros_like(x)
    split_k[lambda _: (2,)](a, b, workspace, 32)
    softmax[lambda _: (32,)](x, shares, 32)
    flip[lambda _: (32,)](x, flipped, 32)
    torch.testing.assert_close(workspace.view(2, 32, 32).sum(0), a.float() @ b.float(), atol=1e-3, rtol=1e-3)
    torch.testing.assert_close((shares, flipped), (x.softmax(1), x.flip(1)))

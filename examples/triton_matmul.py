"""A tiled matrix product with a fused ReLU, in Triton."""

import triton
import triton.language as tl


@triton.jit
def relu(values):
    floor = tl.zeros_like(values)
    return tl.maximum(values, floor)


@triton.jit
def matmul(a_ptr, b_ptr, c_ptr, m, n, k, TILE_M: tl.constexpr, TILE_N: tl.constexpr, TILE_K: tl.constexpr):
    rows = tl.program_id(0) * TILE_M + tl.arange(0, TILE_M)
    cols = tl.program_id(1) * TILE_N + tl.arange(0, TILE_N)
    total = tl.zeros((TILE_M, TILE_N), dtype=tl.float32)
    for start in range(0, k, TILE_K):
        depth = start + tl.arange(0, TILE_K)
        a_mask = (rows[:, None] < m) & (depth[None, :] < k)
        b_mask = (depth[:, None] < k) & (cols[None, :] < n)
        a = tl.load(a_ptr + rows[:, None] * k + depth[None, :], mask=a_mask, other=0.0)
        b = tl.load(b_ptr + depth[:, None] * n + cols[None, :], mask=b_mask, other=0.0)
        total = tl.dot(a, b, total)
    result = relu(total).to(tl.float16)
    inside = (rows[:, None] < m) & (cols[None, :] < n)
    tl.store(c_ptr + rows[:, None] * n + cols[None, :], result, mask=inside)


if __name__ == "__main__":
    import torch

    m, n, k = 1024, 1024, 512
    a = torch.randn(m, k, device="cuda", dtype=torch.float16)
    b = torch.randn(k, n, device="cuda", dtype=torch.float16)
    c = torch.empty(m, n, device="cuda", dtype=torch.float16)
    grid = (triton.cdiv(m, 128), triton.cdiv(n, 128))
    matmul[grid](a, b, c, m, n, k, TILE_M=128, TILE_N=128, TILE_K=32, num_warps=4, num_stages=3)
    torch.testing.assert_close(c, (a @ b).relu(), rtol=1e-2, atol=1e-2)
    print("matmul matches PyTorch")

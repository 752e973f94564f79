"""A softmax of rows, with the same arguments as gemm.py."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def normalised(values):
    raised = tl.exp(values - tl.max(values, axis=0))
    return raised / tl.sum(raised, axis=0)


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (2, 4, 8)], key=["width"])
@triton.jit
def softmax(x_ptr, y_ptr, width, MISTAKE: tl.constexpr, TILE: tl.constexpr):
    row, cols = tl.program_id(0), tl.arange(0, TILE)
    x = tl.load(x_ptr + row * width + cols, mask=cols < width, other=-float("inf"))  # hottest
    y = normalised(x)
    if MISTAKE == "conflict":
        y += 0 * tl.gather(y, cols * 32 % TILE, 0)  # conflict
    tl.store(y_ptr + row * width + cols, y, mask=cols < width + 8 * (MISTAKE == "address"))  # address


mistake = next((word for word in sys.argv if word in ("conflict", "address")), "")
rows, width = (1, 4000) if mistake == "address" else (8192, 4000)
x = torch.randn(rows, width, device="cuda")
y = torch.empty_like(x)
softmax[(rows,)](x, y, width, mistake, TILE=4096)
torch.testing.assert_close(y, x.softmax(1))
if "time" in sys.argv:
    seconds = triton.testing.do_bench(lambda: softmax[(rows,)](x, y, width, mistake, TILE=4096), return_mode="median")
    print("seconds", seconds / 1e3)

import torch
import triton
import triton.language as tl


@triton.jit
def count_rows(count):
    tl.store(count, 3)


@triton.jit
def clear_rows(rows, WIDTH: tl.constexpr):
    tl.store(rows + tl.arange(0, WIDTH), 0)


def clear_if_any(rows):
    count = torch.empty(1, dtype=torch.int32, device="cuda")
    count_rows[(1,)](count)
    if count.item() > 0:
        clear_rows[(1,)](rows, rows.shape[0])

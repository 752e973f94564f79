"""Only `rest` has elements that nothing wrote. cuBLAS writes the product by TMA, which initcheck does not see."""

import torch
import triton
import triton.language as tl


@triton.jit
def double(x_ptr, y_ptr, TILE: tl.constexpr):
    at = tl.program_id(0) * TILE + tl.arange(0, TILE)
    x = tl.load(x_ptr + at)  # uninitialized
    tl.store(y_ptr + at, 2 * x)


a = torch.randn(512, 512, device="cuda", dtype=torch.float16)
product, rest, out = a @ a, torch.empty_like(a), torch.empty_like(a)
double[(1024,)](product, out, 256)
double[(1023,)](out, rest, 256)
double[(1024,)](rest, out, 256)

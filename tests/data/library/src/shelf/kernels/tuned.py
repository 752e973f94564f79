import torch
import triton
import triton.language as tl


@triton.autotune([triton.Config({"WIDTH": width}) for width in (512, 32, 128)], key=[])
@triton.jit
def forward_rows(rows, WIDTH: tl.constexpr):
    tl.store(rows + tl.arange(0, WIDTH), 0)


@triton.jit
def backward_rows(rows, WIDTH: tl.constexpr):
    tl.store(rows + tl.arange(0, WIDTH), 1)


class Tuned(torch.autograd.Function):
    @staticmethod
    def forward(context, rows):
        forward_rows[(1,)](rows)
        return rows.clone()

    @staticmethod
    def backward(context, gradient):
        backward_rows[(1,)](gradient, **forward_rows.best_config.kwargs)
        return gradient

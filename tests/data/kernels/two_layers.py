"""In a dry run, a small tensor has data and a large one has none. The second layer mixes their gradients."""

import sys

import torch
import triton
import triton.language as tl
from torch.utils.checkpoint import checkpoint


@triton.jit
def first_backward(gradient, WIDTH: tl.constexpr):
    tl.store(gradient + tl.arange(0, WIDTH), 1)


class First(torch.autograd.Function):
    @staticmethod
    def forward(context, rows):
        return rows.clone()

    @staticmethod
    def backward(context, gradient):
        first_backward[(1,)](gradient, gradient.shape[1])
        return gradient


class Second(torch.autograd.Function):
    @staticmethod
    def forward(context, rows, factor, weights):
        return rows * factor * weights

    @staticmethod
    def backward(context, gradient):
        partial_sums = torch.zeros(132, gradient.shape[1], device="cuda")
        return torch.zeros(1, device="cuda").expand(gradient.shape), None, partial_sums.sum(0)


def model(rows):
    hidden = torch.nn.functional.linear(rows, torch.ones(256, 256, device="cuda"))
    hidden = First.apply(hidden).sin()
    return Second.apply(hidden, 2, weights)


if __name__ == "__main__":
    rows = torch.randn(int(sys.argv[1]), 256, device="cuda", requires_grad=True)
    weights = torch.ones(256, device="cuda", requires_grad=True)
    weights.sum().backward()
    torch.optim.AdamW([weights]).step()
    with torch.autocast("cuda", torch.bfloat16, enabled="autocast" in sys.argv):
        result = checkpoint(model, rows, use_reentrant=False) if "checkpoint" in sys.argv else model(rows)
    result.backward(torch.ones_like(result))

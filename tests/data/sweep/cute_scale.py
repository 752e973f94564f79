"""A CuTe DSL kernel whose launcher takes the size of a block."""

import sys

import cutlass
import torch
from cutlass import cute
from cutlass.cute.runtime import from_dlpack


@cute.kernel
def double(values: cute.Tensor):
    at = cute.arch.block_idx()[0] * cute.arch.block_dim()[0] + cute.arch.thread_idx()[0]
    values[at] = values[at] * 2


@cute.jit
def launch(values: cute.Tensor, threads: cutlass.Constexpr):
    double(values).launch(grid=(192 // threads, 1, 1), block=(threads, 1, 1))


if __name__ == "__main__":
    numbers = torch.ones(192, device="cuda")
    tensor = from_dlpack(numbers)
    if "compiled" in sys.argv:
        cute.compile(launch, tensor, 32)(tensor)
    else:
        launch(tensor, 32)
    assert numbers.sum().item() == 384

import cutlass
import torch
from cutlass import cute
from cutlass.cute.runtime import from_dlpack


@cute.kernel
def doubled(src: cute.Tensor, dst: cute.Tensor):
    thread, _, _ = cute.arch.thread_idx()
    for row in cutlass.range(4):
        value = src[row, thread]
        dst[row, thread] = value * 2


@cute.jit
def launch(src: cute.Tensor, dst: cute.Tensor):
    doubled(src, dst).launch(grid=(1, 1, 1), block=(128, 1, 1))


launch(*[from_dlpack(torch.ones(4, int("12" + "8"), device="cuda")) for _ in range(2)])

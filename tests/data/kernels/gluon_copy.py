import torch
from triton.experimental import gluon
from triton.experimental.gluon import language as gl


@gluon.jit
def doubled(src, dst, N: gl.constexpr):
    layout: gl.constexpr = gl.BlockedLayout([4], [32], [4], [0])
    at = gl.program_id(0) * N + gl.arange(0, N, layout=layout)
    values = gl.load(src + at)
    gl.store(dst + at, values * 2)


doubled[(4,)](torch.ones(2048, device="cuda"), torch.empty(2048, device="cuda"), 512)

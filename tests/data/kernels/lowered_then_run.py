"""For hybrid debugging: host Python, a lowering, and with the argument `run` a launch on the GPU."""

import sys

import tilelang
import tilelang.language as T


@T.prim_func
def fill(A: T.Tensor((512,), "float32")):
    with T.Kernel(1, threads=64):
        for j, i in T.Parallel(8, 64):
            A[j * 64 + i] = 1.5


def lower(arch):
    options = {"kind": "cuda", "arch": arch}
    with tilelang.tvm.target.Target(options) as target:
        return tilelang.lower(fill, target=target).kernel_source


def run():
    import torch

    values = torch.zeros(512, device="cuda")
    tilelang.compile(fill)(values)
    print("sum", values.sum().item())


source = lower("sm_80")
print("lowered", "__global__" in source)
if sys.argv[1:] == ["run"]:
    run()

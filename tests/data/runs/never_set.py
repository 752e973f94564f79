"""Each line with a code gives that finding, and no other line gives any."""

import contextlib

import tilelang
import tilelang.language as T
import torch
import triton
import triton.language as tl


@tilelang.jit(out_idx=[1, 2, 3, 4])
def reductions():
    @T.prim_func
    def main(
        A: T.Tensor((64, 64), "float16"),
        Added: T.Tensor((64, 64)),
        Fresh: T.Tensor((64, 64)),
        Most: T.Tensor((64,)),
        Sums: T.Tensor((64,)),
    ):
        with T.Kernel(1, threads=128):
            a = T.alloc_shared((64, 64), "float16")
            added = T.alloc_fragment((64, 64), "float32")  # RN004: a part of added
            fresh = T.alloc_fragment((64, 64), "float32")
            most = T.alloc_fragment((64,), "float32")  # RN004: a part of most
            sums = T.alloc_fragment((64,), "float32")
            T.copy(A, a)
            T.gemm(a, a, added)
            T.gemm(a, a, fresh, clear_accum=True)
            T.reduce_max(fresh, most, clear=False)
            T.reduce_sum(fresh, sums)
            T.copy(added, Added)
            T.copy(fresh, Fresh)
            T.copy(most, Most)
            T.copy(sums, Sums)

    return main


@triton.jit
def largest(values, out):
    each = tl.load(values + tl.arange(0, 128))  # RN001: element 100 of values

    tl.store(out + 1, tl.sum(each))
    tl.atomic_max(out, 2.0)  # RN004: out[0]


@triton.jit
def all_but_last(out):
    at = tl.arange(0, 128)
    tl.store(out + at, 1.0, mask=at < 127)  # RN005: writes out[127:128], so


@triton.jit
def never_unlocks(lock):
    while tl.atomic_cas(lock, 0, 1) == 1:  # RN003: for ever
        pass


@triton.jit
def all_meet(arrived):
    tl.atomic_add(arrived, 1)
    while tl.atomic_add(arrived, 0) < tl.num_programs(0):
        pass


reductions()(torch.randn(64, 64, device="cuda").half())
largest[(1,)](torch.zeros(128, device="cuda")[:100], torch.empty(2, device="cuda"))
all_but_last[(1,)](torch.empty(128, device="cuda"))
all_meet[(8,)](torch.zeros(1, dtype=torch.int32, device="cuda"))
with contextlib.suppress(RuntimeError):
    never_unlocks[(2,)](torch.zeros(1, dtype=torch.int32, device="cuda"))

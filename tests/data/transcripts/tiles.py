"""What tiles.mi and fault.mi were recorded from. They name its lines, so a change needs ./dev test-gpu."""

import sys

import tilelang
import tilelang.language as T
import torch


@tilelang.jit(out_idx=[-1], pass_configs={"tl.disable_safe_memory_legalize": True})
def doubled():
    @T.prim_func
    def main(Rows: T.Tensor((2,), "int32"), A: T.Tensor((16, 32), "float32"), B: T.Tensor((16, 32), "float32")):
        with T.Kernel(2, threads=64) as block:
            staged = T.alloc_shared((8, 32), "float32")
            acc = T.alloc_fragment((8, 32), "float32")
            T.copy(A[block * 8, 0], staged)
            for i, j in T.Parallel(8, 32):
                acc[i, j] = staged[7 - i, j] * 2
            T.copy(acc, B[block * 8, 0])
            B[Rows[block], 0] = 0

    return main


rows = torch.tensor([0, 2**25 if sys.argv[1:] == ["fault"] else 8], dtype=torch.int32)
doubled()(rows.cuda(), torch.arange(512.0).reshape(16, 32).cuda())
torch.cuda.synchronize()

"""A CuTe DSL transpose through shared memory, padded so that reading a column meets no bank conflict."""

import cutlass
import cutlass.cute as cute
from cutlass.cute.runtime import from_dlpack

TILE = 32
ROWS = 8


@cute.kernel
def transpose_tiles(src: cute.Tensor, dst: cute.Tensor):
    thread, _, _ = cute.arch.thread_idx()
    bx, by, _ = cute.arch.block_idx()
    src_tile = cute.local_tile(src, (TILE, TILE), (by, bx))
    dst_tile = cute.local_tile(dst, (TILE, TILE), (bx, by))

    padded = cute.make_layout((TILE, TILE), stride=(TILE + 1, 1))
    staged = cutlass.memory.SmemAllocator().allocate_tensor(src.element_type, padded)
    row, col = thread // TILE, thread % TILE
    for step in cutlass.range_constexpr(TILE // ROWS):
        staged[row + step * ROWS, col] = src_tile[row + step * ROWS, col]
    cute.arch.sync_threads()
    for step in cutlass.range_constexpr(TILE // ROWS):
        dst_tile[row + step * ROWS, col] = staged[col, row + step * ROWS]


@cute.jit
def transpose(src: cute.Tensor, dst: cute.Tensor):
    rows, cols = src.shape
    transpose_tiles(src, dst).launch(grid=(cols // TILE, rows // TILE, 1), block=(TILE * ROWS, 1, 1))


if __name__ == "__main__":
    import torch

    src = torch.randn(1024, 2048, dtype=torch.float32, device="cuda")
    dst = torch.empty(2048, 1024, dtype=torch.float32, device="cuda")
    transpose(from_dlpack(src, assumed_align=16), from_dlpack(dst, assumed_align=16))
    torch.testing.assert_close(dst, src.T)
    print("transpose matches PyTorch")

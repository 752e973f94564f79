"""For the debugger's tests: `debugged_gemm.py MODE [FILE]`. Small whole numbers keep every product exact."""

import json
import sys

import tilelang
import tilelang.language as T
import torch

TARGET = {"kind": "cuda", "arch": "sm_90a"}


def product(M=1024, N=1024, K=128, tile_k=32):
    @T.prim_func
    def main(A: T.Tensor((M, K), "float16"), B: T.Tensor((K, N), "float16"), C: T.Tensor((M, N), "float16")):
        with T.Kernel(N // 128, M // 128, threads=128) as (bx, by):
            a_tile = T.alloc_shared((128, tile_k), "float16")
            b_tile = T.alloc_shared((tile_k, 128), "float16")
            acc = T.alloc_fragment((128, 128), "float32")
            T.clear(acc)
            for k in T.Pipelined(K // tile_k, num_stages=2):
                T.copy(A[by * 128, k * tile_k], a_tile)
                T.copy(B[k * tile_k, bx * 128], b_tile)
                T.gemm(a_tile, b_tile, acc)
            for i, j in T.Parallel(128, 128):
                acc[i, j] = acc[i, j] * 0.5
            T.copy(acc, C[by * 128, bx * 128])

    return main


@tilelang.jit(pass_configs={"tl.disable_safe_memory_legalize": True})
def gather(n=256):
    @T.prim_func
    def main(Index: T.Tensor((n,), "int32"), X: T.Tensor((n,), "float16")):
        with T.Kernel(2, threads=128) as block:
            at = block * 128 + T.get_thread_binding()
            value = X[at]
            X[Index[at]] = value

    return main


def multiply():
    torch.manual_seed(0)
    a, b = (torch.randint(-3, 4, shape).half() for shape in ((1024, 128), (128, 1024)))
    expected = a.float() @ b.float()
    if sys.argv[2:]:
        # What block (1, 2) must hold once its loop has ended.
        tiles = {"acc": expected[256:384, 128:256], "a_tile 1": a[256:384, 96:], "b_tile 0": b[64:96, 128:256]}
        with open(sys.argv[2], "w") as file:
            json.dump({name: tile.flatten().tolist() for name, tile in tiles.items()}, file)
    result = tilelang.jit(out_idx=[-1])(product)()(a.cuda(), b.cuda())
    print("correct" if torch.equal(result.cpu().float(), expected / 2) else "WRONG")


def fault():
    index = torch.arange(256, dtype=torch.int32)
    index[128 + 77] = 2**31 - 1
    gather()(index.cuda(), torch.full((256,), 1.5).half().cuda())
    torch.cuda.synchronize()


def tune():
    configs = [{"tile_k": 32}, {"tile_k": 64}]
    tuned = tilelang.autotune(configs=configs, warmup=1, rep=1, skip_check=True)(tilelang.jit(out_idx=[-1])(product))
    tuned(256, 256, 128)


def compile_only():
    tilelang.compile(product(), target=TARGET)
    tilelang.jit(target={"kind": "cuda", "arch": "sm_80"})(product)(tile_k=16)
    print("compiled", sys.argv[2:])


if __name__ == "__main__":
    globals()[sys.argv[1]]()

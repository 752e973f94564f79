"""For the debugger's tests: `stepped_tilelang.py FOLDER SCENE...`. The folder has a.npy and b.npy."""

import sys

import numpy
import tilelang
import tilelang.language as T
import torch


@tilelang.jit(out_idx=[-1])
def product(M, N, K):
    @T.prim_func
    def main(A: T.Tensor((M, K), "float16"), B: T.Tensor((K, N), "float16"), C: T.Tensor((M, N), "float16")):
        with T.Kernel(N // 128, M // 128, threads=128) as (bx, by):
            a = T.alloc_shared((128, 32), "float16")
            b = T.alloc_shared((32, 128), "float16")
            acc = T.alloc_fragment((128, 128), "float32")
            T.clear(acc)
            for k in T.Pipelined(K // 32, num_stages=2):
                T.copy(A[by * 128, k * 32], a)
                T.copy(B[k * 32, bx * 128], b)
                T.gemm(a, b, acc)
            for i, j in T.Parallel(128, 128):
                acc[i, j] = acc[i, j] * 0.5
            T.copy(acc, C[by * 128, bx * 128])

    return main


@tilelang.jit(out_idx=[-1])
def roots(rows):
    @T.prim_func
    def main(X: T.Tensor((rows, 64), "float32"), Y: T.Tensor((rows, 64), "float32")):
        with T.Kernel(rows // 8, threads=64) as block:
            part = T.alloc_fragment((8, 64), "float32")
            T.copy(X[block * 8, 0], part)
            for i, j in T.Parallel(8, 64):
                part[i, j] = part[i, j] - 2
                part[i, j] = T.sqrt(part[i, j])
            T.copy(part, Y[block * 8, 0])

    return main


@tilelang.jit
def stuck():
    @T.prim_func
    def main(Y: T.Tensor((64,), "int32")):
        with T.Kernel(1, threads=64):
            filled = T.alloc_barrier(64)
            thread = T.get_thread_binding()
            if thread < 32:
                T.barrier_arrive(filled)
            else:
                T.barrier_wait(filled, 0)
            Y[thread] = thread

    return main


@T.macro
def scaled(X, Y, rows, factor):
    held = T.alloc_fragment((rows, 32), "float32")
    T.copy(X[0, 0], held)
    for i, j in T.Parallel(rows, 32):
        held[i, j] *= factor
    T.copy(held, Y[0, 0])


@tilelang.jit
def namesakes():
    @T.prim_func
    def main(X: T.Tensor((16, 32), "float32"), Y: T.Tensor((16, 32), "float32"), Z: T.Tensor((32, 16), "float32")):
        with T.Kernel(1, threads=32):
            scaled(X, Y, 16, 2)
            scaled(X, Y, 8, 3)
        with T.Kernel(1, threads=32):
            held = T.alloc_fragment((16, 32), "float32")
            T.annotate_layout({held: T.Fragment((16, 32), forward_fn=lambda i, j: (j, 15 - i))})
            wide = T.alloc_shared((16, 32), "float32")
            T.copy(X, held)
            T.copy(held, wide)
            tall = T.view(wide, (32, 16))
            T.copy(tall, Z)

    return main


def share_names():
    values = torch.arange(512.0, device="cuda").reshape(16, 32)
    namesakes()(values, torch.zeros_like(values), torch.zeros(32, 16, device="cuda"))


def hang():
    stuck()(torch.zeros(64, dtype=torch.int32, device="cuda"))


def multiply():
    a, b = (torch.from_numpy(numpy.load(f"{sys.argv[1]}/{name}.npy")).cuda() for name in "ab")
    result = product(a.shape[0], b.shape[1], a.shape[1])(a, b)
    torch.testing.assert_close(result, (a.float() @ b.float() / 2).half())
    print("the product is right")


def take_roots():
    values = torch.full((64, 64), 6.0, device="cuda")
    values[43, 9] = 1
    torch.testing.assert_close(roots(64)(values), torch.full_like(values, 2.0))


for scene in sys.argv[2:]:
    globals()[scene]()

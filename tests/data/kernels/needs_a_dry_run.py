"""A script with one of each obstacle that a dry run has to get past."""

import argparse

import tilelang
import tilelang.language as T
import torch
import triton
from library import imported
from reference_package_that_is_absent import reference
from tilelang.profiler import do_bench


def factory(n):
    @T.prim_func
    def main(X: T.Tensor((n,), "float32")):
        with T.Kernel(1):
            T.clear(X)

    return main


@tilelang.jit(out_idx=[0])
def fill(n):
    return factory(n)


@tilelang.autotune(configs=[{"threads": 64}, {"threads": 128}])
@tilelang.jit
def tuned(n, threads):
    return factory(n)


@tilelang.jit
def eager(X, dtype):
    rows, cols = T.const("rows, cols")
    X: T.Tensor((rows, cols), dtype)
    Y = T.empty((rows, cols), dtype)
    with T.Kernel(rows) as row:
        T.copy(X[row, :], Y[row, :])
    return Y


@triton.jit
def other_language(pointer):
    pass


class Layer(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return eager(x, T.bfloat16)

    @staticmethod
    def backward(ctx, gradient):
        fill(2 * gradient.shape[0])
        return gradient


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--rows", type=int, default=8)
    rows = parser.parse_args().rows

    expected = reference(rows)
    lengths = torch.tensor([40, 0, 32], device="cuda")
    result = fill(lengths.sum().item())()
    assert result.is_cuda and (result - expected).abs().max().item() < 1e-9
    fill(rows * len(lengths.nonzero()) // 2).get_profiler().assert_allclose(reference)

    x = torch.randn(rows, 8192, device="cuda").to(torch.bfloat16).requires_grad_()
    other_language[(1,)](x)
    Layer.apply(x).sum().backward()
    torch.cuda.synchronize()
    print(f"{do_bench(lambda: fill(torch.cuda.get_device_properties(0).multi_processor_count)):.2f} ms")
    tuned(rows)
    tilelang.compile(factory(rows + 1), target={"kind": "cuda", "arch": "sm_89"})
    imported(3 * rows)

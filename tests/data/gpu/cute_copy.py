"""The CuTe DSL's three ways to launch: `direct`, `compiled` with a stream, and through TVM's `ffi`."""

import sys

import cuda.bindings.driver as cuda
import cutlass
import torch
from cutlass import cute
from cutlass.cute.runtime import from_dlpack


class Adder:
    def __init__(self, threads):
        self.threads = threads

    @cute.kernel
    def add_rows(self, x: cute.Tensor, y: cute.Tensor):
        column, row = cute.arch.thread_idx()[0], cute.arch.block_idx()[0]
        y[row, column] = y[row, column] + 2 * x[row, column]  # hottest

    @cute.jit
    def __call__(self, x: cute.Tensor, y: cute.Tensor, stream: cuda.CUstream):
        self.add_rows(x, y).launch(grid=(x.shape[0], 1, 1), block=(self.threads, 1, 1), stream=stream)


x = torch.randn(1 << 15, 256, device="cuda")
y = torch.ones_like(x)
stream = cuda.CUstream(torch.cuda.current_stream().cuda_stream)
if "ffi" in sys.argv:
    fake = cute.runtime.make_fake_compact_tensor(cutlass.Float32, tuple(x.shape), stride_order=(1, 0))
    torchs = cute.runtime.make_fake_stream(use_tvm_ffi_env_stream=True)
    cute.compile(Adder(256), fake, fake, torchs, options="--enable-tvm-ffi")(x, y)
else:
    given = (from_dlpack(x), from_dlpack(y), stream)
    (cute.compile(Adder(256), *given) if "compiled" in sys.argv else Adder(256))(*given)
torch.testing.assert_close(y, 1 + 2 * x)

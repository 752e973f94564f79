"""What a script may do and ask with a GPU. tests/runs/test_world.py runs these on the simulator."""

import copy
import resource
import threading

import cuda.tile as ct
import pytest
import tilelang
import tilelang.language as T
import torch
import triton
import triton.language as tl
from torch.utils.checkpoint import checkpoint


@triton.jit
def scale(source, target, factor, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, tl.load(source + at, mask=at < n) * factor, mask=at < n)


def doubled(x):
    y = torch.empty_like(x)
    scale[(triton.cdiv(x.numel(), 128),)](x, y, 2.0, x.numel(), 128)
    return y


class Double(torch.autograd.Function):
    @staticmethod
    def forward(_, x):
        return doubled(x)

    @staticmethod
    def backward(_, gradient):
        assert gradient.is_cuda
        return doubled(gradient.contiguous())


def test_the_gpu_is_the_target():
    assert (torch.cuda.is_available(), torch.cuda.get_device_capability()) == (True, (8, 0))
    assert torch.cuda.get_device_properties(0).multi_processor_count == 108
    assert triton.runtime.driver.active.get_current_target().arch == 80


def test_a_move_copies_and_a_tensor_knows_its_side():
    here = torch.ones(4)
    there = here.cuda()
    there += 1
    assert (here.tolist(), there.cpu().tolist()) == ([1] * 4, [2] * 4)
    assert [each.is_cuda for each in (here, here + 1, there, there[1:] * 2, there.cpu())] == [0, 0, 1, 1, 0]
    assert there.to("cuda") is there
    assert (here.to(there).device, copy.deepcopy(here).device) == (torch.device("cuda:0"), torch.device("cpu"))
    with torch.device("cuda"):
        assert torch.zeros(1).is_cuda
    with pytest.raises(ValueError, match="not on the GPU"):
        doubled(here)


def test_modules_autograd_and_optimisers():
    layer = torch.nn.Linear(3, 1, bias=False).to("cuda")
    before = layer.weight.detach().clone()
    optimiser = torch.optim.SGD(layer.parameters(), lr=1)
    Double.apply(layer(torch.ones(5, 3, device="cuda"))).sum().backward()
    optimiser.step()
    torch.testing.assert_close(layer.weight, before - 10)
    with torch.autocast("cuda", torch.bfloat16):
        narrow = layer(torch.ones(3, device="cuda"))
        results = narrow, narrow.softmax(0), narrow.sum(), narrow + narrow, torch.ones(2, 2) @ torch.ones(2, 2)
    assert [each.dtype for each in results] == [
        torch.bfloat16,
        torch.float32,
        torch.float32,
        narrow.dtype,
        torch.float32,
    ]
    assert torch.nn.LSTM(2, 3).cuda()(torch.ones(4, 2, device="cuda"))[0].is_cuda


@pytest.mark.parametrize("is_reentrant", [False, True])
def test_a_checkpoint_computes_again(is_reentrant):
    x = torch.ones(4, device="cuda", requires_grad=True)
    checkpoint(lambda x: Double.apply(x * x).relu(), x, use_reentrant=is_reentrant).sum().backward()
    assert x.grad.tolist() == [4] * 4


def test_an_operator_for_cuda_and_a_thread_reach_the_kernel():
    @torch.library.custom_op("world::double", mutates_args=(), device_types="cuda")
    def double(x: torch.Tensor) -> torch.Tensor:
        return doubled(x)

    results = []
    thread = threading.Thread(target=lambda: results.append(double(torch.ones(2, device="cuda")).tolist()))
    thread.start()
    thread.join()
    assert results == [[2, 2]]


def test_streams_events_and_generators():
    stream, start, end = torch.cuda.Stream(), torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    with torch.cuda.stream(stream):
        start.record()
        first, second = (torch.rand(4, device="cuda", generator=torch.Generator("cuda").manual_seed(1)) for _ in "12")
        end.record()
    torch.cuda.current_stream().wait_stream(stream)
    assert torch.equal(first, second)
    assert start.elapsed_time(end) > 0


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.bfloat16, torch.float16, torch.float8_e4m3fn])
def test_fresh_memory_reads_as_nan(dtype):
    assert torch.empty(3, dtype=dtype, device="cuda").float().isnan().all()


def test_untouched_pages_cost_nothing():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    huge = torch.empty(1 << 31, device="cuda")
    scale[(1,)](torch.ones(4, device="cuda"), huge, 3.0, 4, 128)
    assert huge[:4].tolist() == [3] * 4
    assert huge[1 << 30].isnan()
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 200_000


def test_products_round_as_a_gpus_do():
    third = torch.full((2, 2), 1 / 3, device="cuda")
    one = torch.eye(2, device="cuda")
    assert torch.mm(third.half(), one.half(), out_dtype=torch.float32)[0, 0] == 1365 / 4096
    torch.backends.cuda.matmul.allow_tf32 = True
    rounded = third @ one
    torch.backends.cuda.matmul.allow_tf32 = False
    assert (rounded[0, 0], (third @ one)[0, 0]) == (1365 / 4096, third[0, 0])


def test_a_benchmark_runs_once_and_a_tuner_tries_two():
    calls = []
    assert triton.testing.do_bench(lambda: calls.append(1)) > 0
    assert calls == [1]
    configurations = [triton.Config({"BLOCK": size}) for size in (256, 512, 128, 1024)]
    x = torch.ones(100, device="cuda")
    triton.autotune(configurations, key=[])(scale)[(1,)](x, x, 2.0, 100)
    assert x[0] == 8


@triton.jit
def gather(table, out):
    tl.store(out, tl.load(tl.load(table).to(tl.pointer_type(tl.float32))))


def test_a_kernel_may_find_an_address_in_memory():
    value, out = torch.full((1,), 7.0, device="cuda"), torch.zeros(1, device="cuda")
    gather[(1,)](torch.tensor([value.data_ptr()], device="cuda"), out)
    assert out.item() == 7


def test_an_output_may_be_filled_in_parts_or_used_in_part():
    x, y = torch.ones(100, device="cuda"), torch.empty(300, device="cuda")
    scale[(1,)](x, y, 2.0, 100, 128)
    scale[(1,)](x, y[100:], 2.0, 100, 128)
    assert y.cpu()[:200].sum() == 400


@ct.kernel
def row_sums(x, out, factor, WIDTH: ct.Constant[int]):
    row = ct.load(x, index=(ct.bid(0), 0), shape=(1, WIDTH), padding_mode=ct.PaddingMode.ZERO)
    ct.store(out, index=(ct.bid(0),), tile=ct.sum(row, axis=1) * factor)


def test_cutile():
    x, out = torch.rand(3, 100, device="cuda"), torch.empty(3, device="cuda")
    ct.launch(torch.cuda.current_stream(), (3,), row_sums, (x, out, 0.5, 128))
    torch.testing.assert_close(out, x.sum(1) / 2)


@tilelang.autotune(configs=[{"threads": threads} for threads in (64, 32, 128)])
@tilelang.jit(out_idx=[-1])
def rotate(blocks, threads=32):
    @T.prim_func
    def main(X: T.Tensor((blocks,), "float32"), Y: T.Tensor((blocks,), "float32")):
        with T.Kernel(blocks, threads=threads) as block:
            if T.get_thread_binding() == 0:
                X[block] = block
            T.sync_grid()
            if T.get_thread_binding() == 0:
                Y[block] = X[(block + 1) % blocks]

    return main


def test_tilelang_tunes_a_cooperative_grid_and_checks_its_arguments():
    kernel = rotate(5)
    assert kernel(torch.zeros(5, device="cuda")).tolist() == [1, 2, 3, 4, 0]
    with pytest.raises(RuntimeError, match="shape"):
        kernel(torch.zeros(6, device="cuda"))

"""The simulator against Triton's interpreter, on the same kernels: python simulator.py TILESCOPE

Each side runs this file again. A time is the median of a few launches after the first, so compiling is left out.
"""

import json
import math
import os
import resource
import statistics
import subprocess
import sys
import time

import torch
import triton
import triton.language as tl


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, mask=at < n) + tl.load(y + at, mask=at < n), mask=at < n)


@triton.jit
def softmax(x, out, width, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + column
    row = tl.load(x + at, mask=column < width, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + at, powers / tl.sum(powers, axis=0), mask=column < width)


@triton.jit
def gemm(a, b, out, size, TILE: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, size, STEP):
        depth = start + tl.arange(0, STEP)
        left = tl.load(a + rows[:, None] * size + depth[None, :])
        total = tl.dot(left, tl.load(b + depth[:, None] * size + columns[None, :]), total)
    tl.store(out + rows[:, None] * size + columns[None, :], total)


def seconds(launch, out, expected):
    times = []
    for _ in range(6):
        out.zero_()
        started = time.perf_counter()
        launch()
        times.append(time.perf_counter() - started)
    torch.testing.assert_close(out, expected, rtol=1e-3, atol=1e-3)
    return statistics.median(times[1:])


def measure(device):
    x, y, out = (torch.randn(1024, 1024, device=device) for _ in range(3))
    a, b = (torch.randn(512, 512, device=device).half() for _ in range(2))
    product = torch.empty(512, 512, device=device)
    times = {
        "add of 2^20 floats": seconds(lambda: add[(1024,)](x, y, out, x.numel(), 1024), out, x + y),
        "softmax of 1024x1024": seconds(lambda: softmax[(1024,)](x, out, 1024, 1024), out, x.softmax(1)),
        "GEMM of 512x512x512": seconds(lambda: gemm[4, 4](a, b, product, 512, 128, 64), product, a.float() @ b.float()),
    }
    print(json.dumps(times))


def measure_memory():
    """In place, so that all that is touched is checked for races."""
    x, y = (torch.ones(1 << 26, device="cuda") for _ in range(2))
    add[(1,)](x, y, x, 1024, 1024)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    add[(1 << 16,)](x, x, x, x.numel(), 1024)
    print(1 + (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / x.nbytes)


def main(binary):
    def output_of(*command, **variables):
        run = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, check=True)
        return json.loads(run.stdout)

    theirs = output_of(sys.executable, __file__, "cpu", TRITON_INTERPRET="1")
    simulate = (binary, "run", "--python", sys.executable, "--target")
    for target in ("sm_90a", "sm_80"):
        ours = output_of(*simulate, target, __file__, "cuda")
        for name, time_taken in ours.items():
            print(f"{name}, {target}: {time_taken * 1e3:.0f} ms; Triton's interpreter {theirs[name] * 1e3:.0f} ms")
        print(f"Geometric mean, {target}: {math.prod(theirs[name] / ours[name] for name in ours) ** (1 / 3):.1f}x")
    print(f"Memory with a 256 MiB tensor updated in place: {output_of(*simulate, 'sm_90a', __file__, 'memory'):.2f}x")


if __name__ == "__main__":
    mode = sys.argv[1]
    measure(mode) if mode in ("cpu", "cuda") else measure_memory() if mode == "memory" else main(mode)

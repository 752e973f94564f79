"""ptxas says the same of each kernel, whether it is given a file whole or in parts."""

import re

from probe.dialects.cuda.pipeline import toolkit
from probe.toolchain import cuda_tools, ptx_parts

COMMON = """
__shared__ int common[100];
extern __shared__ __align__(128) int dynamic[];
__device__ int table[64];
__device__ __noinline__ int helper(int* x) { int own[9]; for (int i = 0; i < 9; ++i) own[x[i]] = i; return own[*x]; }
"""
BODIES = (
    "x[threadIdx.x] += table[N];",
    "__shared__ int own[N + 1]; own[*x] = 1; __syncthreads(); *x = own[x[1]] + dynamic[x[2]];",
    "float held[300]; for (int i = 0; i < 300; ++i) held[i] = x[i + N]; *x = held[x[400]];",
    "common[*x] = N; __syncthreads(); *x = common[x[1]];",
    "*x = helper(x + N);",
)


def figures(log):
    sections = (each.partition("'") for each in log.split("Compiling entry function '")[1:])
    wanted = r"\d+ (?:registers|bytes spill stores|bytes stack frame|bytes smem|barriers)"
    return {name: re.findall(wanted, said)[:5] for name, _, said in sections}


def test_parts_give_the_resources_of_the_whole(monkeypatch):
    monkeypatch.setattr(ptx_parts, "MOST_KERNELS", 4)
    kernels = (f"__global__ void k{n}(int* x) {{ {BODIES[n % 5].replace('N', str(n))} }}\n" for n in range(20))
    with cuda_tools.Build(toolkit(), COMMON + "".join(kernels), {"arch": "sm_90"}, []) as build:
        assert [each.count(".entry") for each in ptx_parts.parts(build.ptx())] == [8, 4, 4, 4]
        whole = figures(build.assemble())
        monkeypatch.setattr(build, "assemble", None)
        assert len(whole) == 20 and figures(build.resources()) == whole

"""Prints the milliseconds that a warm TileLang takes to trace a kernel and take it to a stage, a line a run.

Usage: tilelang_alone.py FILE KERNEL ARCH layouts|cubin. Each line of its input, such as M=512, is for one run.
"""

import contextlib
import runpy
import sys
import time

import tilelang
from tilelang import tvm

path, name, arch, stage = sys.argv[1:]
tilelang.disable_cache()
target = tvm.target.Target({"kind": "cuda", "arch": arch})


@tvm.instrument.pass_instrument
class StopAtLayouts:
    def run_after_pass(self, module, info):
        if info.name == "tl.LayoutInference":
            print((time.perf_counter() - start) * 1000, flush=True)
            raise StopIteration


for line in sys.stdin:
    argument, size = line.split("=")
    start = time.perf_counter()
    function = runpy.run_path(path)[name].get_tir(**{"M": 1024, argument: int(size)})
    if stage == "cubin":
        with tvm.transform.PassContext(opt_level=3), target:
            tilelang.lower(function, target=target, enable_device_compile=True)
        print((time.perf_counter() - start) * 1000, flush=True)
        continue
    with contextlib.suppress(Exception), tvm.transform.PassContext(opt_level=3, instruments=[StopAtLayouts()]), target:
        tilelang.lower(function, target=target)

"""Prints the milliseconds that a warm TileLang takes to trace a kernel and infer its layouts, a line a run.

Usage: tilelang_alone.py FILE KERNEL ARCH. Each line of its input is the M for one run.
"""

import contextlib
import runpy
import sys
import time

import tilelang
from tilelang import tvm

path, name, arch = sys.argv[1:]
target = tvm.target.Target({"kind": "cuda", "arch": arch})


@tvm.instrument.pass_instrument
class StopAtLayouts:
    def run_after_pass(self, module, info):
        if info.name == "tl.LayoutInference":
            print((time.perf_counter() - start) * 1000, flush=True)
            raise StopIteration


for size in sys.stdin:
    start = time.perf_counter()
    function = runpy.run_path(path)[name].get_tir(M=int(size))
    with contextlib.suppress(Exception), tvm.transform.PassContext(opt_level=3, instruments=[StopAtLayouts()]), target:
        tilelang.lower(function, target=target)

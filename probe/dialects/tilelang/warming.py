"""A small GEMM, lowered by a spare worker while it waits for a real request."""

from __future__ import annotations

import contextlib
from typing import Any

from ...base.protocol import Json
from ...no_gpu import stand_ins
from ...user_code.imports import remember_text
from . import facts, internals, ir, listings, sites

_FILE = "<warm-up>.py"
_KERNEL = """
import tilelang
import tilelang.language as T

@tilelang.jit
def warm_up(n=64):
    @T.prim_func
    def main(X: T.Tensor((n, 2 * n), "float16")):
        with T.Kernel(1) as block:
            tile = T.alloc_shared((n, n), "float16")
            total = T.alloc_fragment((n, n), "float32")
            T.clear(total)
            for step in T.serial(2):
                T.copy(X[block, step * n], tile)
                T.gemm(tile, tile, total)
            for i, j in T.Parallel(n, n):
                X[i, j] = total[i, j]
    return main
"""


def _read_layouts(name: str, module: Any) -> None:
    # Stopping here would be slower than finishing: a process's first exception makes TVM load its symbols.
    if name == internals.LAYOUT_PASS:
        facts.layouts(ir.functions(module)[0])


def run(description: Json) -> None:
    stand_ins.replace_everywhere(run, run, "tilelang")  # its first walk over the modules copies their pages
    remember_text(_FILE, _KERNEL)
    scope: dict[str, Any] = {"__name__": __name__}
    with contextlib.suppress(Exception):  # not every target can lower it, and nothing depends on the result
        target = internals.make_target(description)
        with sites.Sites().recording(), target:
            exec(compile(_KERNEL, _FILE, "exec", dont_inherit=True), scope)
            traced = internals.trace(scope["warm_up"], {}, target)
        listings.tir("tir", [traced.function], facts.buffers(traced.function))
        internals.lower(traced, target, _read_layouts)

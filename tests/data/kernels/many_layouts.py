"""Kernels with many kinds of layout. As a script, it writes TileLang's own evaluation of each, for every element."""

import itertools
import json
import sys

import tilelang
import tilelang.language as T
from tilelang import tvm


@tilelang.jit
def chain(m=64, n=64, k=32, dtype="float16", accumulator="float32", threads=128, policy=0):
    @T.prim_func
    def main(X: T.Tensor((m, 4 * k), dtype), W: T.Tensor((n, 4 * k), dtype), Y: T.Tensor((m, n), accumulator)):
        with T.Kernel(1, threads=threads):
            a = T.alloc_shared((m, k), dtype)
            b = T.alloc_shared((n, k), dtype)
            c = T.alloc_fragment((m, n), accumulator)
            rows = T.alloc_fragment((m,), accumulator)
            cube = T.alloc_fragment((2, 8, 32), accumulator)
            padded = T.alloc_shared((16, 32), accumulator)
            T.annotate_layout({padded: T.Layout((16, 32), lambda i, j: i * 33 + j)})
            T.clear(c)
            for step in T.Pipelined(4, num_stages=2):
                T.copy(X[0, step * k], a)
                T.copy(W[0, step * k], b)
                T.gemm(a, b, c, transpose_B=True, policy=T.GemmWarpPolicy(policy))
            T.reduce_max(c, rows, dim=1)
            for i, j in T.Parallel(m, n):
                Y[i, j] = c[i, j] - rows[i]
            for h, i, j in T.Parallel(2, 8, 32):
                cube[h, i, j] = h + i + j
                padded[h * 8 + i, j] = cube[h, i, j]
            for i, j in T.Parallel(16, 32):
                Y[i, j] = padded[i, j]

    return main


SETTINGS = [
    ("sm_80", {}),
    ("sm_80", {"m": 128, "n": 128, "k": 64, "threads": 256}),
    ("sm_80", {"dtype": "int8", "accumulator": "int32", "k": 64, "policy": 1}),
    ("sm_80", {"dtype": "float32", "n": 32, "policy": 2}),
    ("sm_90a", {"k": 64}),
    ("sm_90a", {"m": 128, "dtype": "bfloat16", "k": 16, "threads": 256}),
    ("gfx942", {"threads": 256}),
]


def evaluate(layout):
    """For each element in order, and each of its replicas: the thread, if any, and then the index."""
    variables = list(layout.get_forward_vars())
    shape = [int(size) for size in layout.get_input_shape()]
    is_fragment = hasattr(layout, "get_thread_size")
    outputs = ([layout.thread + layout.thread_range.min] if is_fragment else []) + list(layout.index)
    mapping = tvm.tirx.IndexMap(variables, outputs, None)
    replicas = [(number,) for number in range(int(layout.replicate_size))] if len(variables) > len(shape) else [()]
    return {
        "sizes": [int(size) for size in layout.get_output_shape()],
        "values": [
            [int(value) for value in mapping.map_indices([*replica, *element])]
            for element in itertools.product(*map(range, shape))
            for replica in replicas
        ],
    }


def inferred(target, arguments):
    found = {}

    def read(node):
        if isinstance(node, tvm.tirx.SBlock) and "layout_map" in node.annotations:
            found.update({str(buffer.name): layout for buffer, layout in node.annotations["layout_map"].items()})

    @tvm.instrument.pass_instrument
    class Watch:
        def run_after_pass(self, module, info):
            if info.name == "tl.LayoutInference":
                tvm.tirx.stmt_functor.post_order_visit(module["main"].body, read)

    is_amd = target.startswith("gfx")
    made = tvm.target.Target({"kind": "hip", "mcpu": target} if is_amd else {"kind": "cuda", "arch": target})
    with tvm.transform.PassContext(opt_level=3, instruments=[Watch()]), made:
        tilelang.lower(chain.get_tir(**arguments), target=made)
    return {"target": target, "arguments": arguments, "layouts": {name: evaluate(found[name]) for name in found}}


if __name__ == "__main__":
    with open(sys.argv[1], "w") as file:
        json.dump([inferred(*setting) for setting in SETTINGS], file)

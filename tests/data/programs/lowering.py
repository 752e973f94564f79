"""Writes what Python knows of some TVM objects to a file, traps, and then lowers a kernel."""

import json
import signal
import sys

import tilelang
import tilelang.language as T
import tvm_ffi
from tilelang import tvm


@T.prim_func
def fill(A: T.Tensor((512,), "float32")):
    with T.Kernel(1, threads=64):
        for j, i in T.Parallel(8, 64):
            A[j * 64 + i] = 1.5


def reflected_fields(node):
    info, names = type(node).__tvm_ffi_type_info__, []
    while info:
        names = [(field.name, field.getter(node)) for field in info.fields] + names
        info = info.parent_type_info
    return names


def collect(node, found):
    """One object of each type that can be reached from the node."""
    if isinstance(node, (tvm_ffi.Array, tvm_ffi.Map)):
        for item in node.values() if isinstance(node, tvm_ffi.Map) else node:
            collect(item, found)
    elif isinstance(node, tvm_ffi.Object) and not isinstance(node, str):
        found.setdefault(type(node).__tvm_ffi_type_info__.type_key, node)
        for _, value in reflected_fields(node):
            collect(value, found)
    return found


def shown(value):
    return json.dumps(value) if isinstance(value, str) and not isinstance(value, tvm_ffi.dtype) else str(value)


target = tvm.target.Target({"kind": "cuda", "arch": "sm_80"})
x, other_x = tvm.tirx.Var("x", "int32"), tvm.tirx.Var("x", "int32")
objects = {
    "call": tvm.tirx.call_extern("float16x4", "lookup", x * 3 - 7, x),
    "function": fill,
    "module": tvm.IRModule({"fill": fill}),
    "mixed": tvm_ffi.Array([-5, 2.5, True, None, "short", "longer than seven bytes: é", x]),
    "long": tvm_ffi.Array(range(1000)),
    "huge": tvm_ffi.Array(range(30000)),
    "dense": tvm_ffi.Map({f"key {n}": n * n for n in range(50)}),
    "twins": tvm_ffi.Map({x: 1, other_x: 2, 7: 3, "a.b]": 4}),
    "shape": tvm_ffi.Shape((3, 4))._tvm_ffi_cached_object,
}
samples = collect(tvm_ffi.Array([*objects.values(), target]), {})
facts = {
    "version": tilelang.__version__,
    "address": {name: hex(value.__chandle__()) for name, value in objects.items()},
    "text": {name: str(objects[name]) for name in ("call", "function")},
    "samples": {
        key: [hex(node.__chandle__()), [[name, shown(value)] for name, value in reflected_fields(node)]]
        for key, node in samples.items()
    },
}
with open(sys.argv[1], "w") as file:
    json.dump(facts, file)

signal.raise_signal(signal.SIGTRAP)
with target:
    source = tilelang.lower(fill, target=target).kernel_source
print("lowered:", "__global__ void" in source and "1.5" in source)
print("call:", objects["call"])

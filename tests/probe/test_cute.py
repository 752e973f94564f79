"""The parts of the CuTe DSL dialect that need no compiler. tests/analysis drives the rest with the real one."""

import types

import pytest

from probe.dialects.cute import ir_types, launches
from probe.dialects.cute.watcher import Watcher
from probe.user_code.imports import remember_text
from probe.user_code.stages import Sites


@pytest.mark.parametrize(
    ("mlir_type", "shape", "label", "is_drawn"),
    [
        ('!cute.layout<"((2,2),8):((1,16),2)">', [4, 8], "((2,2),8):((1,16),2)", True),
        ('!cute.layout<"32:1">', [32], "32:1", True),
        ('!cute.memref<f16, smem, align<16>, "(128,64):(64,1)">', [128, 64], "f16 shared (128,64):(64,1)", True),
        ('!cute.memref<f16, gmem, "(?{div=8},4):(?{i64},1)">', ["?", 4], "f16 global (?,4):(?,1)", False),
        ('!cute.memref<f16, smem, S<3,4,3>, "(8,64):(64,1)">', [8, 64], "f16 shared S<3,4,3> o (8,64):(64,1)", False),
        ('!cute.composed_layout<"S<3,3,3> o 0 o (8,64):(64,1)">', [8, 64], "S<3,3,3> o 0 o (8,64):(64,1)", False),
        ('!cute.coord_tensor<"(0,0)", "(4,8):(1@0,1@1)">', [4, 8], "coordinates (4,8):(1@0,1@1)", False),
    ],
)
def test_types_become_buffers(mlir_type, shape, label, is_drawn):
    found = ir_types.describe(mlir_type, "float16")
    assert (found["shape"], found["label"], "cute" in found) == (shape, label, is_drawn)


def test_dtypes_get_the_names_of_the_table():
    names = ["Boolean", "BFloat16", "Uint8", "Float8E4M3FN"]
    assert list(map(ir_types.dtype_name, names)) == ["bool", "bfloat16", "uint8", "float8_e4m3fn"]


def test_shared_memory_is_known_only_where_it_is_a_constant():
    def launch(size, symbol):
        return f"""
    %f = llvm.getelementptr %c[0, 2] : !llvm.ptr, !llvm.struct<(array<3 x i32>, array<3 x i32>, i64, ptr)>
    llvm.store {size}, %f : i64, !llvm.ptr
    llvm.store %1, %other : i32, !llvm.ptr
    %k = llvm.mlir.addressof @kernels_{symbol} : !llvm.ptr
    %r = llvm.call @_cudaLaunchKernelEx(%c, %k, %a)"""

    constants = "%0 = llvm.mlir.constant(4220 : i64) : i64\n%1 = llvm.mlir.constant(7 : i32) : i32"
    assert launches.dynamic_shared(constants + launch("%0", "first") + launch("%arg0", "second")) == {"first": 4220}


def test_the_log_of_ptxas_is_taken_once():
    remark = "  - Remark:      'ptxas output: Compiling entry function ''k''\nUsed 26 registers\n'\n...\n"
    assert launches.ptxas_log(remark * 2) == "Compiling entry function 'k'\nUsed 26 registers\n"


def test_the_watcher_sees_each_assignment_once_it_is_done():
    path = "/nowhere/watched.py"
    text = """def kernel(function): return function
def helper(n):
    doubled = 2 * n
    return doubled
@kernel
def device(n):
    a, b = (n,
            n + 1)
    for i in [5]:
        a += helper(i)
    b = (lambda: b + 1)()
    c = 1 // 0
def launcher(n):
    device(n)
"""
    remember_text(path, text)
    scope = {}
    exec(compile(text, path, "exec"), scope)
    job = types.SimpleNamespace(
        request=types.SimpleNamespace(path=path), modules=types.SimpleNamespace(owns=lambda file: False)
    )
    seen = []
    watcher = Watcher(Sites(job), lambda name, chain, value: seen.append((name, [line for _, line in chain], value)))
    with pytest.raises(ZeroDivisionError), watcher.watching("launcher"):
        scope["launcher"](1)
    assert seen == [
        ("n", [], 1),
        ("a", [7], 1),
        ("b", [7], 2),
        ("i", [9], 5),
        ("doubled", [10, 3], 10),
        ("a", [10], 11),
        ("b", [11], 3),
    ]

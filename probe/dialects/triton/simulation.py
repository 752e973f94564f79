"""A driver for Triton whose launches go to the simulator. Like `internals`, it rests on private API."""

from __future__ import annotations

import functools
import importlib
import math
import os
from collections.abc import Iterator
from typing import Any

import triton
import triton.testing
from triton.compiler.compiler import CompiledKernel
from triton.runtime import _allocation, driver
from triton.runtime.autotuner import Autotuner

from ...no_gpu.stand_ins import returning
from ...simulation.program import Call, Program
from ...simulation.simulator import Simulator
from ...simulation.tensor_maps import TensorMap
from ...toolchain import elf, ptx_lines, value_marks
from . import inlining, internals, marking

_FLOATS = {"fp16": "float16", "bf16": "bfloat16", "fp32": "float32", "f32": "float32", "fp64": "float64"}
_SCRATCH_ALIGNMENT = 128


def install(simulator: Simulator) -> None:
    target = internals.make_target(simulator.target)
    stand_in = internals.driver_for(target, simulator.gpu)
    vars(stand_in.utils).update(
        load_binary=_load_binary,
        unload_module=returning(None),
        set_printf_fifo_size=returning(None),
        fill_tma_descriptor_tiled=_describe,
        fill_tma_descriptor=_describe,
    )
    vars(stand_in).update(
        launcher_cls=functools.partial(_Launcher, simulator),
        get_benchmarker=returning(lambda launch, **_: [launch(), 1.0, 1.0, 1.0][1:]),
        get_device_capability=returning((simulator.gpu["major"], simulator.gpu["minor"])),
        set_current_device=returning(None),
    )
    driver.set_active(stand_in)
    triton.testing.do_bench = triton.testing.do_bench_cudagraph = simulator.benchmark
    os.environ.update(TRITON_CACHE_DIR=str(simulator.builds.folder), TRITON_DISABLE_LINE_INFO="0", TRITON_INTERPRET="0")
    debugger = simulator.debugger
    internals.tell_files_apart(f"debugged {debugger.is_full}" if debugger else "")
    if debugger:
        marking.install(returning(True), debugger.is_full)
    internals.mend_line_tables()

    prune, load = Autotuner.prune_configs, CompiledKernel._init_handles
    Autotuner.prune_configs = lambda tuner, *args: simulator.few(prune(tuner, *args), _values_of)
    Autotuner.check_disk_cache = lambda _tuner, _key, _configurations, tune: tune()

    def loaded(kernel: Any) -> None:
        if kernel.module is None:
            load(kernel)
            kernel.function = _program_of(simulator, kernel)

    CompiledKernel._init_handles = loaded


def _values_of(configuration: Any) -> list[Any]:
    return [*configuration.kwargs.values(), configuration.num_stages]


def _load_binary(name: str, cubin: bytes, shared: int, device: int) -> tuple[Any, ...]:
    registers = elf.Cubin(cubin).registers(name)
    # The module, the function, registers, spills, and from 3.4 on the most threads.
    return (name, None, registers, 0, 1024)[: 5 if internals.knobs else 4]


def _program_of(simulator: Simulator, kernel: Any) -> Program:
    ptx = kernel.asm["ptx"]
    place_of = ptx_lines.places(
        inlining.Inlining(ptx).ptx() if inlining.is_in_comments(ptx) else ptx, internals.LIBRARY
    )
    code = getattr(getattr(getattr(kernel.src, "fn", None), "fn", None), "__code__", None)
    place = [(code.co_filename, code.co_firstlineno)] if code else []
    ptx, table = value_marks.stored(ptx, value_marks.REGISTERS) if simulator.debugger else (ptx, None)
    if simulator.debugger and table:
        simulator.debugger.report({"marks": table})
    is_gluon = "Gluon" in type(kernel.src).__name__
    return Program(simulator.load(ptx), kernel.name, place, place_of, manages_shared=not is_gluon, marked_values=table)


def _describe(
    address: int, swizzle: int, width: int, element: int, box: Any, shape: Any, strides: Any, nan: int = 0
) -> bytes:
    in_bytes = [stride * width for stride in strides[-2::-1]]
    return TensorMap(element, address, shape[::-1], in_bytes, box[::-1], swizzle=swizzle, fills_with_nan=nan).encode()


def _leaves(name: str, kind: Any, value: Any) -> Iterator[tuple[str, str, Any]]:
    if isinstance(kind, tuple):
        for index, (inner, item) in enumerate(zip(kind, value)):
            yield from _leaves(f"{name}[{index}]", inner, item)
    elif kind != "constexpr":
        yield name, kind, value


class _Launcher:
    def __init__(self, simulator: Simulator, source: Any, metadata: Any) -> None:
        self._simulator, self._signature, self._metadata = simulator, source.signature, metadata

    def __call__(self, x: int, y: int, z: int, stream: Any, program: Program, *rest: Any) -> None:
        metadata, values = self._metadata, rest[4:]  # after two kinds of metadata, and two hooks
        if x * y * z == 0:
            return
        cluster = getattr(metadata, "cluster_dims", None) or (metadata.num_ctas, 1, 1)
        across, down, deep = cluster
        grid, block = (x * across, y * down, z * deep), (32 * metadata.num_warps, 1, 1)
        call = Call(grid, block, metadata.shared, (across, down, deep), metadata.launch_cooperative_grid)
        descriptors = iter(getattr(metadata, "tensordesc_meta", None) or ())
        for (parameter, whole), given in zip(self._signature.items(), values):
            for name, kind, value in _leaves(str(parameter), whole, given):
                if kind.startswith("tensordesc"):
                    _add_descriptor(call, name, value, next(descriptors, None))
                elif kind.startswith("*"):
                    _add_pointer(call, name, value)
                elif kind in _FLOATS:
                    call.add_float(value, _FLOATS[kind])
                elif kind == "nvTmaDesc":
                    self._simulator.refuse("descriptors of Triton 3.3")
                else:
                    call.add_integer(value)
        _add_scratch(call, metadata.global_scratch_size * math.prod(grid), stream)
        if hasattr(metadata, "profile_scratch_size"):
            call.add_pointer(0)
        self._simulator.launch(program, call)


def _add_pointer(call: Call, name: str, value: Any) -> None:
    if value is None or isinstance(value, int):
        return call.add_pointer(value or 0)
    tensor = value.base if type(value).__name__ == "TensorWrapper" else value
    if not hasattr(tensor, "untyped_storage"):
        return call.add_pointer(value.data_ptr())
    if tensor.numel() > 0 and not (tensor.is_cuda or tensor.is_pinned()):
        raise ValueError(f"Pointer argument {name} cannot be accessed from Triton: the tensor is not on the GPU")
    return call.add_pointer(tensor.data_ptr(), name, tensor)


def _add_descriptor(call: Call, name: str, descriptor: Any, layout: Any) -> None:
    make = importlib.import_module("triton.backends.nvidia.driver").make_tensordesc_arg
    first, *numbers = make(*(descriptor, layout, None)[: make.__code__.co_argcount])
    if isinstance(first, bytes):
        call.arguments.append(first)
        call.add_tensor(name, descriptor.base)
    else:  # the GPU has no TMA
        _add_pointer(call, name, first)
    for number in numbers:
        call.add_integer(number)


def _add_scratch(call: Call, size: int, stream: Any) -> None:
    if size == 0:
        return call.add_pointer(0)
    # The script must have given Triton an allocator, but the CPU's own alignment is too small.
    allocator = _allocation._allocator
    getattr(allocator, "get", returning(allocator))()(size, _SCRATCH_ALIGNMENT, stream)
    torch = importlib.import_module("torch")
    room = torch.empty(size + _SCRATCH_ALIGNMENT, dtype=torch.uint8, device="cuda")
    scratch = room[-room.data_ptr() % _SCRATCH_ALIGNMENT :][:size]
    return call.add_pointer(scratch.data_ptr(), "Triton's scratch memory", scratch)

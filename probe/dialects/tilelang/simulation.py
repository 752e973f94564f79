"""TileLang's compiles and launches, for the simulator. Like `internals`, it rests on private API.

The kernel is lowered as ever, and its real host code runs, with all its checks of the arguments. That code looks up the
driver's work as global functions, and those are ours.
"""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import functools
import math
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tilelang
import tilelang.cache
import torch
import tvm_ffi
from tilelang import tvm
from tilelang.autotuner import tuner
from tilelang.jit.adapter import TVMFFIKernelAdapter
from tilelang.jit.kernel import JITKernel

from ...base.callers import Frames
from ...base.protocol import Json
from ...no_gpu import stand_ins
from ...simulation import engine, memory, tensor_maps
from ...simulation.program import Call, Program, SharedBuffer
from ...simulation.simulator import LaunchError, Simulator
from ...simulation.source import GeneratedSource
from ...simulation.tensor_maps import TensorMap
from ...toolchain import cuda_tools, debug_source, ptx_lines
from . import debugging, internals, ir, listings, marking, no_gpu, sites, unwritten, warnings
from .stages import Stages
from .workspaces import Workspaces

_CUDA = 2
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Running(threading.local):
    host: _Host
    tensors: dict[str, Any]
    error: BaseException | None = None


_running = _Running()
_sites = sites.Sites()
_lowering = threading.Lock()


def install(simulator: Simulator) -> None:
    target = internals.make_target(simulator.target)
    until_exit = contextlib.ExitStack()
    atexit.register(until_exit.close)
    until_exit.enter_context(_sites.recording())
    no_gpu.pretend_target(simulator.gpu, target)
    no_gpu.rewrite_lazily("")
    stand_ins.replace_everywhere(tilelang.profiler.do_bench, simulator.benchmark, "tilelang")
    cached, tune = tilelang.cache.cached, tuner.AutoTuner.run

    @functools.wraps(cached)
    def compile_for_simulator(func: Any, out_idx: Any = None, **options: Any) -> Any:
        chosen = options.get("target")
        own = target if chosen in (None, "auto", "cuda") else internals.determine_target(chosen, return_object=True)
        if own.kind.name in ("c", "llvm"):
            return cached(func, out_idx, **options)
        if own.kind.name != "cuda" or "cutedsl" in own.keys:
            simulator.refuse(f"TileLang's target {own.keys[0]}")
        traced = internals.Traced(func)
        traced.configure(options.get("pass_configs"), options.get("compile_flags"))
        return _kernel_of(_Host(simulator, traced, own), out_idx)

    def tune_with_few(self: Any, *args: Any, **kwargs: Any) -> Any:
        given = self.configs
        few = functools.partial(simulator.few, values=dict.values)
        self.configs = (lambda *args, **kwargs: few(list(given(*args, **kwargs)))) if callable(given) else few(given)
        return tune(self, *args, **kwargs)

    stand_ins.replace_everywhere(cached, compile_for_simulator, "tilelang")
    tuner.AutoTuner.run = tune_with_few
    tilelang.env.disable_cache()
    for name in ("set_device", "cuda_stream_set_access_policy_window", "cuda_stream_reset_access_policy_window"):
        tvm_ffi.register_global_func(f"__tvm_{name}", stand_ins.returning(None), override=True)
    for name in ("tiled", "im2col"):
        tvm_ffi.register_global_func(
            f"__tvm_tensormap_create_{name}", functools.partial(_describe, name), override=True
        )


def _kernel_of(host: _Host, outputs: Any) -> Any:
    """TileLang's own objects around it, which allocate the outputs and give profilers and sources."""
    function = host.traced.function
    adapter = TVMFFIKernelAdapter.__new__(TVMFFIKernelAdapter)
    adapter.executable = host
    adapter.__init__(host.parameters, outputs, host.target, function, device_kernel_source=host.source["text"])
    adapter.executable, adapter.host_kernel_source = host, host.text
    adapter.get_device_source, adapter.get_host_source = lambda: host.source["text"], lambda: host.text
    kernel = JITKernel(
        function, outputs, "tvm_ffi", host.target, pass_configs=host.traced.pass_configs, from_database=True
    )
    kernel.adapter, kernel.torch_function = adapter, adapter.func
    return kernel


@functools.cache
def _workspaces_of(host_code: str) -> Workspaces:
    """Kept for good, since a loaded library points at them, and functions with the same host code share that."""
    return Workspaces(host_code, lambda: _running.tensors)


def _address(pointer: Any) -> int:
    return int(getattr(pointer, "value", pointer) or 0)


def _describe(form: str, place: Any, element: int, rank: int, address: Any, *numbers: int) -> None:
    *lists, interleave, swizzle, _, fills_with_nan = numbers
    sizes, strides, third, rest = (
        lists[:rank],
        lists[rank + 1 : 2 * rank],
        lists[2 * rank : 3 * rank],
        lists[3 * rank :],
    )
    box, steps = (third, rest) if form == "tiled" else (rest[:-3:-1], third)
    corners = (rest[: rank - 2], rest[rank - 2 : -2]) if form == "im2col" else ()
    described = TensorMap(
        element, _address(address), sizes, strides, box, steps, interleave, swizzle, fills_with_nan, *corners
    )
    ctypes.memmove(_address(place), described.encode(), tensor_maps.BYTES)


def _passed(value: Any) -> Any:
    if not isinstance(value, torch.Tensor) or not memory.is_on_gpu(value):
        return value
    capsule = torch.utils.dlpack.to_dlpack(value.detach())
    ctypes.c_int32.from_address(_capsule_pointer(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p)).value = _CUDA
    return tvm_ffi.from_dlpack(capsule)


def _shared_buffers(launch: Json, shapes: dict[str, list[int]]) -> Iterator[SharedBuffer]:
    for buffer in launch.get("shared", ()):
        name, start, bits = buffer["name"], buffer["offset"], buffer["bits"]
        if all(isinstance(size, int) for size in [start, *buffer["shape"]]):
            yield SharedBuffer(name, start, start - bits * math.prod(buffer["shape"]) // -8, bits, shapes.get(name, []))


def _buffers_of_lines(lines: list[str], shared: list[SharedBuffer]) -> Iterator[list[SharedBuffer]]:
    """By the source's own declarations, since it gives `_1` to a name that is taken, as by a macro's second use."""
    declared: dict[str, list[SharedBuffer]] = {}
    for line in lines:
        if found := re.search(r"(\w+) = .*buf_dyn_shmem \+ (\d+)\)", line):
            names = (found[1], found[1].rpartition("_")[0])
            declared[found[1]] = [each for each in shared if each.name in names and each.start == int(found[2])]
        used = [declared[word] for word in dict.fromkeys(re.findall(r"\w+", line)) if word in declared]
        yield [each for buffers in used for each in buffers] if all(used) else []


class _Host:
    """A compiled function: its host code, and the kernels that that launches."""

    def __init__(self, simulator: Simulator, traced: internals.Traced, target: Any) -> None:
        self._simulator, self.traced, self.target = simulator, traced, target
        debugger = simulator.debugger
        stages = Stages(traced.function, debugging.complain if debugger else lambda _: None)
        shapes, layouts = stages.shapes(_sites.chains) if debugger else {}, dict[str, Any]()

        def after_pass(name: str, module: Any) -> None:
            layouts.update(stages.after_pass(name, module) or {})

        with _lowering, warnings.caught(lambda text: _sites.translate(text)[0]) as said:
            artifact = internals.lower(traced, target, after_pass, stages.before_pass)
            host = internals.host_module(artifact, traced, target)
        self.parameters, self.source = artifact.params, listings.source("cuda", str(artifact.kernel_source))
        self.text = listings.source("host", str(host.inspect_source()))["text"]
        warned = [warnings.describe(message, traced.function) for message in said]
        self._hoisted = [list(_sites.chains[each["site"]]) for each in warned if each["hoists"]]
        self._functions = {str(each.attrs["global_symbol"]): each for each in ir.functions(artifact.device_mod)}
        #: Of the buffers that have no layout, and so lie in row-major order.
        self._shapes = {each["name"]: each["shape"] for each in layouts.get("buffers", ()) if each["layout"] is None}
        source = stages.source(self.source)
        self._launches = {launch["symbol"]: launch for launch in source.get("launches", ())}

        def build_host(path: Path) -> list[str]:
            host.export_library(str(path), options=workspaces.options())
            return []

        workspaces = _workspaces_of(self.text)
        library = str(
            simulator.builds.file("host.so", (internals.describe(), self.text, workspaces.options()), build_host)
        )
        self._library = tvm.runtime.load_module(library)
        workspaces.serve(library)
        text, self._generated = unwritten.marked(self.source["text"]), None
        if debugger:
            added, variables = marking.additions(self.source["text"], debugger.is_full)
            aligned = debug_source.align_local_arrays(self.source["text"])
            self._ptx = self._build_ptx(marking.marked(aligned if debugger.is_full else text, added))
            report = debugging.report_of(debugger.folder, self.source, shapes, layouts, source, stages)
            self._generated = GeneratedSource(report["file"], [at + 1 for at in self._source_lines], variables)
            debugger.report(report)
        else:
            self._ptx = self._build_ptx(text)
        self._module = simulator.load(self._ptx)
        for symbol in self._functions:
            tvm_ffi.register_global_func(symbol, functools.partial(_launch, symbol), override=True)

    def _build_ptx(self, text: str) -> str:
        target, options = {"arch": str(self.target.attrs["arch"])}, internals.nvcc_options(self.traced)
        source = text + "\n"

        def build(path: Path) -> list[str]:
            with cuda_tools.Build(internals.toolkit(), source, target, options) as made:
                path.write_text(made.ptx(), encoding="utf-8")
                made.assemble()  # what it refuses would not run on a GPU
                return made.inputs()

        key = (source, target, options, internals.toolkit().find("nvcc"))
        return self._simulator.builds.file("kernel.ptx", key, build).read_text(encoding="utf-8")

    def __call__(self, *values: Any) -> Any:
        function = self.traced.function
        named = ((function.buffer_map.get(parameter), value) for parameter, value in zip(function.params, values))
        _running.host = self
        _running.tensors = {
            str(buffer.name): value for buffer, value in named if buffer is not None and value is not None
        }
        try:
            with torch._C.DisableTorchFunction():
                result = self._library[str(function.attrs["global_symbol"])](*map(_passed, values))
        finally:
            error, _running.error, _running.tensors = _running.error, None, {}
        if error is not None:
            raise error.with_traceback(None)
        return result

    @functools.cached_property
    def _source_lines(self) -> list[int]:
        """For each line of the PTX, the index of the generated line, or -1."""
        own = (
            [at for file, at in chain if file.endswith(cuda_tools.SOURCE_NAME)] for chain in ptx_lines.chains(self._ptx)
        )
        return [lines[0] - 1 if lines else -1 for lines in own]

    def _place_of(self, line: int) -> Frames:
        at = self._source_lines[line]
        return list(_sites.chains[self.source["sites"][at]]) if at >= 0 else []

    @functools.cache  # noqa: B019
    def program(self, symbol: str) -> Program:
        launch, lines = self._launches.get(symbol, {}), [*self.source["text"].split("\n"), ""]
        shared = list(_shared_buffers(launch, self._shapes))
        named = list(_buffers_of_lines(lines, shared))
        return Program(
            self._module,
            symbol,
            list(_sites.chains[launch.get("site", sites.NOWHERE)]),
            self._place_of,
            shared,
            [
                engine.SharedLimit(line, each.start, each.end)
                for line, at in enumerate(self._source_lines)
                for each in named[at]
            ],
            False,
            lambda line: lines[self._source_lines[line]].strip(),
            self._hoisted,
            self._buffer_made_on,
            self._generated,
        )

    def _buffer_made_on(self, line: int) -> tuple[str, Frames]:
        text = [*self.source["text"].split("\n"), ""][self._source_lines[line]]
        made = re.match(r"\s*(\w+)\[\d+\]\.init", text) or unwritten.ARRAY.match(text)
        if not made:
            return "", []
        blocks = [each for each in ir.statements(self.traced.function.body) if hasattr(each, "alloc_buffers")]
        sites_of = {str(buffer.name): sites.of_buffer(buffer) for block in blocks for buffer in block.alloc_buffers}
        name = made[1] if made[1] in sites_of else re.sub(r"_\d+$", "", made[1])
        return name, list(_sites.chains[sites_of.get(name, sites.NOWHERE)])

    def launch(self, symbol: str, values: tuple[Any, ...], tensors: dict[str, Any]) -> None:
        function = self._functions[symbol]
        tags = [
            str(tag) for key, tags in function.attrs.items() if key.endswith("kernel_launch_params") for tag in tags
        ]
        with_values = [tag for tag in tags if not tag.endswith(("dependent_launch", "cooperative_launch"))]
        sizes = {
            tag.rpartition("tirx.")[2].removeprefix("tir."): size
            for tag, size in zip(with_values, values[len(function.params) :])
        }

        def triple(prefix: str) -> engine.Triple:
            return (sizes.get(f"{prefix}x", 1), sizes.get(f"{prefix}y", 1), sizes.get(f"{prefix}z", 1))

        call = Call(
            triple("blockIdx."), triple("threadIdx."), sizes.get("use_dyn_shared_memory", 0), triple("cluster_dim_")
        )
        call.is_cooperative = any(tag.endswith("cooperative_launch") for tag in tags)
        left = dict(tensors)
        for parameter, value in zip(function.params, values):
            name, dtype = str(parameter.name), str(parameter.dtype)
            if getattr(parameter.type_annotation, "storage_scope", "") == "grid_constant":
                call.arguments.append(ctypes.string_at(_address(value), tensor_maps.BYTES))
            elif dtype == "handle":
                # TileLang renames one of two buffers that have the same name, and a view has a name of its own.
                there = [
                    each for each in (name, *tensors) if each in tensors and tensors[each].data_ptr() == _address(value)
                ]
                call.add_pointer(_address(value), *((there[0], tensors[there[0]]) if there else ()))
                left.pop(next(iter(there), ""), None)
            elif "float" in dtype:
                call.add_float(value, dtype)
            else:
                call.add_integer(value)
        for name, tensor in left.items():
            call.add_tensor(name, tensor)
        self._simulator.launch(self.program(symbol), call)


def _launch(symbol: str, *values: Any) -> None:
    """An exception would lose its type on the way through the host code, so it is kept until that has returned."""
    try:
        if _running.error is None:
            _running.host.launch(symbol, values, _running.tensors)
    except (LaunchError, KeyboardInterrupt) as error:
        _running.error = error

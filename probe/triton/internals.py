"""Every use of Triton's private API. Tried with Triton 3.6 and 3.9."""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib
import inspect
import io
import os
import re
import sys
import tempfile
import types
from collections.abc import Callable
from typing import Any

import triton
import triton.compiler
import triton.language as tl
import triton.runtime.cache
import triton.tools.tensor_descriptor
from triton import knobs
from triton.backends.compiler import GPUTarget
from triton.compiler.code_generator import CodeGenerator
from triton.compiler.compiler import make_backend
from triton.runtime import driver
from triton.runtime.autotuner import Autotuner, Heuristics
from triton.runtime.jit import JITFunction

from ..failure import ProbeError
from ..import_hooks import hidden
from ..protocol import Json
from ..stand_ins import returning, run_once

LIBRARY = os.path.dirname(triton.__file__) + os.sep

_LARGEST_BUFFER = 2**31 - 1


@functools.cache
def preload() -> None:
    """Does in the server what each worker would repeat. None of it starts a thread."""
    with contextlib.suppress(ImportError):
        importlib.import_module("triton.experimental.gluon.language")
    for name in ("ptxas", "ptxas_blackwell"):
        program(name)


def program(name: str) -> str:
    """The path of one of the NVIDIA programs that come with Triton, or ""."""
    try:
        return str(getattr(knobs.nvidia, name).path)
    except (RuntimeError, AttributeError, OSError):
        return ""


def describe() -> list[Json]:
    tools = [{"name": "Triton", "version": triton.__version__, "path": LIBRARY.rstrip(os.sep)}]
    for name in ("ptxas", "ptxas_blackwell", "nvdisasm"):
        shown = f"{name.replace('_', '-')} (Triton's)"
        if program(name):
            tools.append({"name": shown, "path": program(name), "version": getattr(knobs.nvidia, name).version})
        else:
            tools.append({"name": shown, "problem": f"{name} not found: pip install --force-reinstall triton"})
    return tools


def make_target(description: Json) -> Any:
    """Triton adds the suffix of `sm_90a` itself, wherever there is one."""
    nvidia = re.fullmatch(r"sm_(\d+)[af]?", str(description.get("arch")))
    amd = re.fullmatch(r"gfx(9|1\d)[\da-f]{2}", str(description.get("mcpu")))
    if description["kind"] == "cuda" and nvidia:
        return GPUTarget("cuda", int(nvidia[1]), 32)
    if description["kind"] == "hip" and amd:
        return GPUTarget("hip", amd[0], 64 if amd[1] == "9" else 32)
    raise ProbeError("target", "Triton compiles for NVIDIA and AMD GPUs: choose a target such as sm_90a or gfx942")


def stand_in_for_gpu(target: Any, gpu: Json) -> None:
    """Gives Triton a driver that only answers questions, and keeps it from reading or writing any cache."""
    properties = {
        "max_shared_mem": gpu.get("shared_memory_per_block_optin"),
        "max_num_regs": gpu.get("regs_per_multiprocessor"),
        "max_threads_per_sm": gpu.get("max_threads_per_multi_processor"),
        "multiprocessor_count": gpu.get("multi_processor_count"),
        "warpSize": target.warp_size,
        "arch": target.arch,
    }
    driver.set_active(
        types.SimpleNamespace(
            get_current_target=returning(target),
            get_current_device=returning(0),
            get_current_stream=returning(0),
            get_benchmarker=returning(run_once),
            get_active_torch_device=lambda: importlib.import_module("torch").device("cuda", 0),
            get_device_interface=lambda: importlib.import_module("torch").cuda,
            utils=types.SimpleNamespace(get_device_properties=returning(properties)),
        )
    )
    knobs.cache.dir = tempfile.mkdtemp()
    knobs.cache.manager_class = None
    knobs.runtime.interpret = False
    knobs.nvidia.dump_ptxas_log = True
    for name in ("disable_line_info", "dump_ir", "override", "front_end_debugging"):
        setattr(knobs.compilation, name, False)
    # The key of a cache that is thrown away is not worth a hash of the whole library.
    triton.runtime.cache.triton_key = returning(triton.__version__)

    backend = type(make_backend(target))
    if hasattr(backend, "is_within_2gb"):
        # Triton's own imports PyTorch before it looks at the argument.
        within = backend.is_within_2gb
        backend.is_within_2gb = staticmethod(
            lambda value: value.ptr_range() <= _LARGEST_BUFFER if hasattr(value, "ptr_range") else within(value)
        )


def variables() -> list[str]:
    """The environment variables that steer a compile. Triton reads them in C, where a manifest does not see it."""
    groups = (knobs.compilation, knobs.language, knobs.runtime, knobs.nvidia, knobs.amd)
    return [knob.key for group in groups for knob in vars(type(group)).values() if isinstance(knob, knobs.env_base)]


class Kernel:
    """A `@triton.jit` function, with the autotuners and heuristics around it."""

    def __init__(self, value: Any) -> None:
        self.tuners: list[Any] = []
        self.heuristics: dict[str, Callable[[dict[str, Any]], Any]] = {}
        while not isinstance(value, JITFunction):
            if isinstance(value, Autotuner):
                self.tuners.append(value)
            elif isinstance(value, Heuristics):
                self.heuristics.update(value.values)
            # Libraries add wrappers of their own, which keep the kernel as Triton's do.
            inner = getattr(value, "fn", None) or getattr(value, "__wrapped__", None)
            if inner is None or inner is value:
                raise ProbeError("not-reached", "Its decorators do not leave a @triton.jit function")
            value = inner
        self.jit = value
        self.function = value.fn
        self.parameters = inspect.signature(self.function).parameters

    def configurations(self, values: dict[str, Any] | None = None) -> list[Any]:
        """Those of the outermost autotuner; with `values`, those that it would try for them."""
        if not self.tuners:
            return []
        if values is not None:
            self.tuners[0].nargs = values
            with contextlib.suppress(Exception):  # a performance model may want a real GPU
                return list(self.tuners[0].prune_configs({}))
        return list(self.tuners[0].configs)

    def compile(self, values: dict[str, Any]) -> None:
        """Takes the way of a real launch, through Triton's binder, up to the point of loading the binary."""
        named, positional = dict(values), list[Any]()
        if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in self.parameters.values()):
            for name, parameter in self.parameters.items():
                if parameter.kind is parameter.VAR_POSITIONAL:
                    positional += named.pop(name, ())
                    break
                positional.append(named.pop(name, parameter.default))
        # At its first use Triton 3.6's binder imports PyTorch if it can, which takes seconds.
        with hidden("torch"):
            triton.runtime.jit.mangle_type(0)
        self.jit.run(*positional, grid=None, warmup=True, **named)


def option_names(target: Any) -> set[str]:
    return set(vars(make_backend(target).parse_options({})))


def watch_stages(target: Any, after: Callable[[str, Any, Json, str], None]) -> None:
    """Reports each stage of a compile: its name, its product, the metadata so far, and what Python printed in it."""
    backend = type(make_backend(target))
    add_stages = backend.add_stages

    def watched(name: str, stage: Callable[[Any, Json], Any], source: Any, metadata: Json) -> Any:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            product = stage(source, metadata)
        after(name, product, metadata, printed.getvalue())
        return product

    def add_watched(self: Any, stages: dict[str, Any], *rest: Any) -> None:
        add_stages(self, stages, *rest)
        stages.update({name: functools.partial(watched, name, stage) for name, stage in stages.items()})

    backend.add_stages = add_watched


def watch_visits(around: Callable[[Any, ast.AST, tuple[str, int]], contextlib.AbstractContextManager[None]]) -> None:
    """Surrounds the translation of each syntax node. There is one generator for each function that is translated."""
    visit = CodeGenerator.visit

    def watched(generator: Any, node: Any) -> Any:
        if not hasattr(node, "lineno"):
            return visit(generator, node)
        with around(generator, node, (generator.file_name, generator.begin_line + node.lineno)):
            return visit(generator, node)

    CodeGenerator.visit = watched
    sys.setrecursionlimit(2 * sys.getrecursionlimit())


def local(generator: Any, name: str) -> Any:
    return generator.lscope.get(name)


def origin(tensor: Any) -> tuple[str, str]:
    """The location and the type, in MLIR, of the value behind a `tl.tensor`."""
    return str(tensor.handle.get_loc()), str(tensor.handle.get_type())


def is_descriptor(value: Any) -> bool:
    return isinstance(value, tl.core.tensor_descriptor_base)


def entry_name(module: Any) -> str:
    return str(module.get_entry_func_name())


def tensors(module: Any) -> list[tuple[str, str, str, Any]]:
    """Each tensor that an operation yields, inner operations first: the operation, location, type and value."""
    found = []

    def note(operation: Any) -> None:
        for value in map(operation.get_result, range(operation.get_num_results())):
            kind = str(value.get_type())
            if kind.startswith("tensor<"):
                found.append((operation.get_name(), str(value.get_loc()), kind, value))

    module.walk(note)
    return found


def linear_layout(module: Any, value: Any, shape: list[int], arch: str) -> Json | None:
    """The bases of a tensor's layout, or None if it is split between the blocks of a cluster."""
    make_builder = importlib.import_module("triton._C.libtriton").gluon_ir.GluonOpBuilder
    try:
        builder = make_builder(module.context, arch)
    except TypeError:  # Triton 3.6
        builder = make_builder(module.context)
    layout = builder.get_gluon_layout_from_tensor(value)
    if type(layout).__name__ != "DistributedLinearLayout":
        layout = builder.to_linear_layout(layout._to_ir(builder), shape)
    if any(any(basis) for basis in layout.block_bases):
        return None
    return {"registers": layout.reg_bases, "lanes": layout.lane_bases, "warps": layout.warp_bases}


def ptxas(target: Any) -> str:
    return str(importlib.import_module("triton.backends.nvidia.compiler").get_ptxas(target.arch).path)


def watch_launches(defined: Callable[[Any], None], launched: Callable[..., Any]) -> None:
    """`launched(kernel, args, kwargs, grid)` takes the place of every launch and warm-up."""
    initialise = JITFunction.__init__

    def initialised(self: Any, function: Any, *args: Any, **kwargs: Any) -> None:
        initialise(self, function, *args, **kwargs)
        defined(function)

    def run(self: Any, /, *args: Any, grid: Any = None, warmup: bool = False, **kwargs: Any) -> Any:
        return launched(Kernel(self), args, kwargs, grid)

    JITFunction.__init__ = initialised
    # On each class, since every dry run silences the `__getitem__` of their base.
    for kind in (JITFunction, Autotuner, Heuristics):
        kind.run = run
        kind.__getitem__ = lambda self, grid: functools.partial(run, self, grid=grid)


def wrap_compiles(wrapper: Callable[[Callable[[], Any], str], Any]) -> None:
    """`wrapper(compile, file)` makes each compile that a launch asks for. PyTorch's compiler goes another way."""
    original = triton.compiler.compile

    def wrapped(source: Any, *args: Any, **kwargs: Any) -> Any:
        file = source.fn.fn.__code__.co_filename if hasattr(source, "fn") else ""
        return wrapper(lambda: original(source, *args, **kwargs), file)

    triton.compiler.compile = wrapped

"""The CuTe DSL's private API. All that differs between its releases, from 4.7 on, is here."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.util
import inspect
import os
import shlex
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cutlass
from cutlass import cute
from cutlass._mlir import ir
from cutlass._mlir_helpers import op
from cutlass.base_dsl import dsl
from cutlass.base_dsl.common import DSLBaseError
from cutlass.base_dsl.compiler import CompileCallable, CompilerDiagnosticError
from cutlass.cute import runtime
from cutlass.cutlass_dsl import CuTeDSL
from cutlass.cutlass_dsl.cutlass import SMEM_CAPACITY_MAP, KernelLauncher
from cutlass.cutlass_dsl.cutlass_ast_decorators import ScfGenerator

from ...base.failure import ProbeError
from ...base.protocol import Json
from ...no_gpu import dlpack
from ...user_code.stages import Chain
from . import ir_types, launches

LIBRARY = os.path.dirname(cutlass.__file__) + os.sep

Error = DSLBaseError
RuntimeTensor = runtime._Tensor
FakeTensor = runtime._FakeTensor
RuntimePointer = runtime._Pointer

_NOTES_DECORATIONS = hasattr(dsl, "record_jit_decoration")


def _note_decorations() -> None:
    """Gives 4.7 the hook that later releases call for each function, and the kind that they leave on it."""
    runner = dsl.BaseDSL.jit_runner

    def running(cls: Any, executor: str, frame: Any, *args: Any, **options: Any) -> Any:
        def decorate(function: Any) -> Any:
            function._decorator_kind = "jit" if executor == "_func" else "kernel"
            dsl.record_jit_decoration(function)
            return runner(cls, executor, frame, function, **options)

        return decorate(args[0]) if len(args) == 1 and callable(args[0]) else decorate

    dsl.record_jit_decoration = lambda _function: None
    dsl.BaseDSL.jit_runner = staticmethod(running)


if not _NOTES_DECORATIONS:
    _note_decorations()


@contextlib.contextmanager
def _transforming_locations(locate: Callable[[Any], Any]) -> Iterator[None]:
    if hasattr(op, "loc_transform"):
        with op.loc_transform(locate):
            yield
        return
    usual = op._get_location_from_frame_info
    op._get_location_from_frame_info = lambda frame: locate(usual(frame))
    try:
        yield
    finally:
        op._get_location_from_frame_info = usual


def describe() -> Json:
    return {"name": "CuTe DSL", "version": cutlass.__version__, "path": LIBRARY.rstrip(os.sep)}


def isolate(arch: str) -> None:
    """In a worker: the target's architecture wherever the GPU's would be asked for, and no files outside its folder."""
    known = [member.name for member in cutlass.Arch if member.name.rstrip("af") in SMEM_CAPACITY_MAP]
    if arch not in known:
        raise ProbeError("target", f"CuTe DSL cannot compile for {arch}; it takes {', '.join(known)}")
    folder = tempfile.gettempdir()
    os.environ.update(CUTE_DSL_ARCH=arch, CUTE_DSL_CACHE_DIR=folder, CUTE_DSL_DUMP_DIR=folder)
    settings = CuTeDSL._get_dsl().envar
    settings.arch, settings.dryrun, settings.debug = arch, False, False


def function_of(launcher: Any) -> Any:
    function = inspect.unwrap(getattr(launcher, "__func__", launcher))
    if getattr(function, "_decorator_kind", None) != "jit":
        name = getattr(function, "__name__", type(function).__name__)
        raise ProbeError("not-reached", f"{name} is not a @cute.jit function, so it cannot be compiled on its own")
    return function


def describe_value(value: Any) -> Json | None:
    """The fields of a buffer, for a tensor, a layout or a run-time scalar that is being traced."""
    if isinstance(value, cute.TensorSSA):
        return {"shape": ir_types.mode_sizes(value.shape), "dtype": _dtype(value.dtype), "scope": "tile"}
    inner = value if isinstance(value, ir.Value) else getattr(value, "__dict__", {}).get("value")
    if not isinstance(inner, ir.Value):
        return None
    if isinstance(value, cutlass.Numeric):
        return {"shape": [], "dtype": _dtype(type(value)), "scope": "tile"}
    mlir_type = str(inner.type)
    if mlir_type.startswith("!cute.ptr<"):
        return {"shape": [], "dtype": "*" + _dtype(value.dtype), "scope": "tile"}
    return ir_types.describe(mlir_type, _dtype(value.element_type) if mlir_type.startswith("!cute.memref<") else "")


def _dtype(numeric: Any) -> str:
    return ir_types.dtype_name(numeric.__name__)


@dataclass
class Launch:
    kernel: str
    chain: Chain
    symbol: str = ""
    #: None stands for a size that is known only at run time.
    grid: list[int | None] = field(default_factory=list)
    block: list[int | None] = field(default_factory=list)


@contextlib.contextmanager
def watching_launches(here: Callable[[], Chain]) -> Iterator[list[Launch]]:
    seen: list[Launch] = []
    launch, settle = KernelLauncher.launch, dsl.BaseDSL.LaunchConfig.__post_init__

    def static(sizes: list[Any]) -> list[int | None]:
        values = [getattr(size, "value", size) for size in sizes]
        return [value if isinstance(value, int) else None for value in values]

    def launching(launcher: Any, *args: Any, **kwargs: Any) -> Any:
        seen.append(Launch(launcher.funcBody.__name__, here()))
        result = launch(launcher, *args, **kwargs)
        seen[-1].symbol = launcher._launch_name
        return result

    def settling(config: Any) -> None:
        settle(config)
        if seen and not seen[-1].symbol:
            seen[-1].grid, seen[-1].block = static(config.grid), static(config.block)

    KernelLauncher.launch, dsl.BaseDSL.LaunchConfig.__post_init__ = launching, settling
    try:
        yield seen
    finally:
        KernelLauncher.launch, dsl.BaseDSL.LaunchConfig.__post_init__ = launch, settle


@contextlib.contextmanager
def _locating(here: Callable[[], Chain]) -> Iterator[None]:
    """The DSL places a helper's operations with no caller, and loops and branches on some decorator's line."""

    def locate(given: Any) -> Any:
        places = [ir.Location.file(file, line, 0) for file, line in reversed(here())] if given is not None else []
        return ir.Location.callsite(places[0], places[1:]) if places[1:] else places[0] if places else given

    def located(*args: Any, **kwargs: Any) -> Any:
        with locate(ir.Location.current):
            return generate(*args, **kwargs)

    generate = ScfGenerator.scf_execute_dynamic
    ScfGenerator.scf_execute_dynamic = located
    try:
        with _transforming_locations(locate):
            yield
    finally:
        ScfGenerator.scf_execute_dynamic = generate


@dataclass
class Compiled:
    ptx: str
    cubin: bytes
    ptxas_log: str
    dynamic_shared: dict[str, int]


def compile_launcher(
    function: Any, bound: inspect.BoundArguments, arch: str, here: Callable[[], Chain], on_traced: Callable[[str], None]
) -> Compiled:
    """`on_traced` gets the MLIR with its locations, before it is lowered."""
    folder = Path(tempfile.mkdtemp())
    remarks = folder / "remarks.yaml"
    options = ["--gpu-arch", arch, "--generate-line-info", "--keep-ptx", "--keep-cubin", "--dump-dir", str(folder)]
    options += ["--remark-filter", "ptxas info", "--remark-output", str(remarks)]
    with _locating(here):
        result = cute.compile(
            function,
            *bound.args,
            **bound.kwargs,
            options=shlex.join(options),
            no_jit_engine=True,
            trace_finalize_hooks=lambda _, module, __: on_traced(module.operation.get_asm(enable_debug_info=True)),
        )
    # With no kernel to launch, these stay the paths of files that were never written.
    has_kernels = isinstance(result.artifacts.CUBIN, bytes)
    return Compiled(
        ptx=result.artifacts.PTX.rstrip("\0") if has_kernels else "",
        cubin=result.artifacts.CUBIN if has_kernels else b"",
        ptxas_log=launches.ptxas_log(remarks.read_text("utf-8", "replace") if remarks.exists() else ""),
        dynamic_shared=launches.dynamic_shared(str(result.ir_module)),
    )


def backend_complaint(error: BaseException) -> str:
    """What ptxas or NVVM said, if the error is theirs."""
    if not isinstance(error, CompilerDiagnosticError):
        return ""
    return str(getattr(error, "ptxas_error", "") or error.nvvm_error)


def error_text(error: Any) -> str:
    return str(getattr(error, "raw_error", "") or error.message)


def watch_calls(on_definition: Callable[[Any], object], on_call: Callable[[Any, Any, Json], Any]) -> None:
    """`on_call(function, args, kwargs)` takes the place of each compile, and of each call of a `@cute.jit` function."""

    def call(function: Any, args: Any, kwargs: Json, _go: Callable[[], Any], is_compile: bool) -> Any:
        result = on_call(function, args, kwargs)
        return result if is_compile else None

    surround_calls(on_definition, call)


def surround_calls(on_definition: Callable[[Any], object], around: Callable[..., Any]) -> None:
    """`around(function, args, kwargs, go, is_compile)`. `go` may be given other args and kwargs."""
    record, compile_ = dsl.record_jit_decoration, CompileCallable._compile
    run: Any = getattr(dsl.BaseDSL, "_call_jit_target", None)

    def noting(function: Any) -> Any:
        on_definition(function)
        return record(function)

    def call(function: Any, executor: str, args: Any, kwargs: Json) -> Any:
        def go(given: Any = args, named: Json = kwargs) -> Any:
            return run(function, executor, given, named)

        return around(function, args, kwargs, go, False) if function._decorator_kind == "jit" else go()

    def call_in_old_way(self: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        def go(given: Any = args, named: Json = kwargs) -> Any:
            return old(self, function, *given, **named)

        return around(function, args, kwargs, go, False)

    def compiling(self: Any, target: Any, /, *args: Any, **kwargs: Any) -> Any:
        method = target if inspect.isroutine(target) else target.__call__
        receiver = [method.__self__] if inspect.ismethod(method) else []

        def go(given: Any = (*receiver, *args), named: Json = kwargs) -> Any:
            is_same = not receiver or given[0] is receiver[0]
            subject = target if is_same else getattr(given[0], method.__name__)
            return compile_(self, subject, *given[len(receiver) :], **named)

        return around(function_of(method), (*receiver, *args), kwargs, go, True)

    dsl.record_jit_decoration = noting
    if run:
        dsl.BaseDSL._call_jit_target = staticmethod(call)
    else:
        old, CuTeDSL._func = CuTeDSL._func, call_in_old_way
    CompileCallable._compile = compiling


class _UnderWay(threading.local):
    #: The outermost `@cute.jit` function that is being called or compiled, and its arguments.
    call: tuple[Any, tuple[Any, ...], Json] | None = None
    #: The arguments that a compiled function was last given.
    values: Sequence[tuple[str, Any]] = ()


def watch_real_calls(
    on_definition: Callable[[Any], object], compiled: Callable[..., Any], launch: Callable[..., Any]
) -> None:
    """`compiled(function, args, kwargs, result)` gives what `launch(that, values, run, takes_torchs_stream)` gets."""
    now = _UnderWay()

    def named(signature: inspect.Signature, args: Any, kwargs: Json) -> list[tuple[str, Any]]:
        return [*zip(signature.parameters, args), *kwargs.items()]

    def around(function: Any, args: Any, kwargs: Json, go: Callable[[], Any], _is_compile: bool) -> Any:
        outer, now.call = now.call, now.call or (function, args, kwargs)
        now.values = now.values if outer else named(inspect.signature(function), args, kwargs)
        try:
            return go()
        finally:
            now.call, now.values = outer, now.values if outer else ()

    def initialised(self: Any, *args: Any, **kwargs: Any) -> None:
        initialise(self, *args, **kwargs)
        if now.call and self.kernel_info and hasattr(self, "execution_args"):
            self.execution_args.tilescope_known = compiled(*now.call, self)

    def packing(self: Any, args: Any, kwargs: Json) -> Any:
        now.values = named(self.signature, args, kwargs)
        return pack(self, args, kwargs)

    def running(self: Any, packed: Any) -> Any:
        known = getattr(getattr(self.jit_module, "execution_args", None), "tilescope_known", None)
        values, now.values = now.values, ()
        return launch(known, values, lambda: run(self, packed), False) if known else run(self, packed)

    def following(call: Callable[..., Any]) -> Callable[..., Any]:
        def called(self: Any, *args: Any, **kwargs: Any) -> Any:
            known = getattr(self.execution_args, "tilescope_known", None)
            go = functools.partial(call, self, *args, **kwargs)
            if not known:
                return go()
            return launch(known, named(self.execution_args.signature, args, kwargs), go, True)

        return called

    executors = importlib.import_module("cutlass.base_dsl.jit_executor")
    initialise, executors.JitCompiledFunction.__init__ = executors.JitCompiledFunction.__init__, initialised
    pack, executors.ExecutionArgs.generate_execution_args = executors.ExecutionArgs.generate_execution_args, packing
    run, executors.JitExecutor.run_compiled_program = executors.JitExecutor.run_compiled_program, running
    if importlib.util.find_spec("tvm_ffi"):
        provider = importlib.import_module("cutlass.cutlass_dsl.tvm_ffi_provider")
        for kind in (provider.TVMFFIJitCompiledFunction, provider.TVMFFIJitCompiledFunctionWithKwargs):
            kind.__call__ = following(kind.__call__)
    surround_calls(on_definition, around)


def cubin_in(module: Any) -> bytes:
    """Asking the DSL to keep it would turn its cache off, also the one in memory."""
    for operation in module.body.operations:
        if "sym_name" in operation.attributes and operation.attributes["sym_name"].value == "kernels_binary":
            image = bytes(operation.attributes["value"].value_bytes)
            if (start := image.find(b"\x7fELF")) >= 0:
                return image[start:]
    raise ProbeError("compiler", "the CuTe DSL has not kept its binary")


def address_of(pointer: Any) -> int:
    return int(pointer._pointer)


@dataclass
class Origin:
    """How a script made one of its tensors."""

    storage: dlpack.MockTensor
    alignment: int | None
    marks: list[tuple[str, tuple[Any, ...], Json]] = field(default_factory=list)


def watch_tensors(stands_in: bool) -> Callable[[Any], Origin | None]:
    """Returns the function that tells of a tensor that `from_dlpack` has made, of stand-ins if it `stands_in`."""
    create = RuntimeTensor.__init__

    def creating(tensor: Any, source: Any, assumed_align: int | None = None, *args: Any, **options: Any) -> None:
        storage = None
        with contextlib.nullcontext() if stands_in else contextlib.suppress(ValueError):  # a dtype that we lack
            storage = dlpack.mock_of(source)
        if not stands_in:
            create(tensor, source, assumed_align, *args, **options)
        elif storage is None:
            raise TypeError(f"from_dlpack cannot take a {type(source).__name__}")
        else:
            create(tensor, storage, assumed_align, *args, **{**options, "enable_tvm_ffi": False})
        tensor.tilescope_origin = storage and Origin(storage, assumed_align)

    def marking(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def mark(tensor: Any, *args: Any, **kwargs: Any) -> Any:
            result = method(tensor, *args, **kwargs)
            if tensor.tilescope_origin:
                tensor.tilescope_origin.marks.append((method.__name__, args, kwargs))
            return result

        return mark

    RuntimeTensor.__init__ = creating
    for name in ("mark_layout_dynamic", "mark_compact_shape_dynamic"):
        setattr(RuntimeTensor, name, marking(getattr(RuntimeTensor, name)))
    return lambda tensor: tensor.tilescope_origin


def alignment_of(value: Any) -> int | None:
    """Of a fake tensor or a pointer."""
    alignment: int | None = value._assumed_align
    return alignment

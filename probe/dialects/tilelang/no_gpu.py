"""Stand-ins for the parts of TileLang that need a GPU. Like `internals`, it rests on private API."""

from __future__ import annotations

import contextlib
import functools
import inspect
import re
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

import tilelang
import tilelang.cache
import tilelang.ir
import tilelang.profiler
import tilelang.utils.device
import torch
from tilelang import tvm
from tilelang.autotuner import tuner
from tilelang.jit import JITImpl
from tilelang.language.eager import builder

from ...base.protocol import Json
from ...no_gpu import gpu_properties, stand_ins
from ...user_code import script
from ...user_code.calls import Launched
from .internals import targets, tirx

# If PyTorch says that there is a GPU, 0.1.9 asks the driver about it during this import.
with mock.patch("torch.cuda.is_available", return_value=False):
    from tilelang.carver.arch.driver import cuda_driver


def dynamic_sizes(function: Any, outputs: list[int], inputs: tuple[Any, ...]) -> dict[Any, Any]:
    """What a launch's arguments give the sizes that are not compiled in."""
    given, sizes = iter(inputs), dict[Any, int]()
    for index, parameter in enumerate(function.params):
        value = None if index in outputs else next(given, None)
        if parameter in function.buffer_map:
            buffer = function.buffer_map[parameter]
            sizes.update(zip(buffer.shape, getattr(value, "shape", ())))
            sizes.update(zip(buffer.strides, value.stride() if isinstance(value, torch.Tensor) else ()))
        elif isinstance(value, int):
            sizes[parameter] = value
    return {
        name: tirx.IntImm("int64", size) if size >> 31 else tirx.IntImm(name.dtype, size)
        for name, size in sizes.items()
        if isinstance(name, tirx.Var) and str(name.dtype) in ("int32", "int64", "uint32")
    }


class FakeKernel(stand_ins.StandIn):
    """What a compile returns in a worker. Calling it launches nothing, and gives outputs of the right shapes."""

    def __init__(self, function: Any, outputs: Any, on_launch: Launched | None = None) -> None:
        self.prim_func = function
        self._on_launch = on_launch
        count = len(function.params)
        self.out_idx = [int(index) % count for index in ([outputs] if isinstance(outputs, int) else outputs or [])]

    def __call__(self, *inputs: Any, **options: Any) -> Any:
        function = self.prim_func
        known = dynamic_sizes(function, self.out_idx, inputs)
        if self._on_launch:
            self._on_launch({str(name.name): int(size) for name, size in known.items()})
        results = []
        for buffer in (function.buffer_map[function.params[index]] for index in self.out_idx):
            shape = [tvm.arith.Analyzer().simplify(tirx.stmt_functor.substitute(size, known)) for size in buffer.shape]
            results.append(torch.zeros([int(size) for size in shape], dtype=buffer.dtype.as_torch(), device="meta"))
        return results[0] if len(results) == 1 else results or None

    def get_kernel_source(self, *args: Any, **options: Any) -> str:
        return ""

    def __getattr__(self, name: str) -> Any:
        return getattr(stand_ins.Inert(), name)


def stand_in_for_gpu(gpu: Json | None, target: Any, on_compile: Callable[[Any, Json], Launched | None]) -> None:
    """Makes the user's own compiles free, and their questions about the GPU be about the target."""

    def compile_nothing(func: Any, out_idx: Any = None, **options: Any) -> FakeKernel:
        return FakeKernel(func, out_idx, on_compile(func, options))

    stand_ins.replace_everywhere(tilelang.cache.cached, compile_nothing, "tilelang")
    if gpu is not None:
        gpu_properties.pretend_gpu(torch, gpu)
    pretend_target(gpu, target)


def pretend_target(gpu: Json | None, target: Any) -> None:
    if hasattr(targets, "auto_detect_target"):  # earlier releases take the target that is current
        stand_ins.replace_everywhere(targets.auto_detect_target, stand_ins.returning(target), "tilelang")
    if gpu is not None:
        tilelang.utils.device.IS_CUDA = True
        attributes = {1: "max_threads_per_block", 12: "regs_per_multiprocessor", 81: "shared_memory_per_multiprocessor"}
        cuda_driver.get_device_attribute = lambda attribute, *_: gpu.get(attributes.get(attribute, ""))


class _Unrewritten:
    """In place of what TileLang makes of a function's source, until that is needed."""

    def __init__(self, rewrite: Callable[[], Any]) -> None:
        self.extra_type_hints: Json = {}
        self._rewrite = functools.cache(rewrite)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._rewrite(), name)


def rewrite_lazily(path: str, postponed: list[tuple[int, Callable[[], Any]]] | None = None) -> None:
    """Importing a library rewrites each of its kernels, which takes seconds, and few of them are ever traced.

    Those of `path` are rewritten at once, for their errors. One that only defines a kernel may be `postponed`,
    with its line.
    """
    mutate = builder.mutate

    def lazily(function: Any) -> Any:
        code = function.__code__
        may_wait = postponed is not None and "prim_func" in code.co_names
        if "." in function.__qualname__ or (code.co_filename == path and not may_wait):
            return mutate(function)
        # The types that its body gives to its parameters are asked for at once.
        annotated = re.findall(r"(?:^|[(,;])\s*(\w+)\s*:", inspect.getsource(function), re.MULTILINE)
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        if any(annotated.count(name) > (name in function.__annotations__) for name in names):
            return mutate(function)
        unrewritten = _Unrewritten(lambda: mutate(function))
        if code.co_filename == path and postponed is not None:
            postponed.append((code.co_firstlineno, unrewritten._rewrite))
        return unrewritten

    builder.mutate = lazily


def watch_kernels(
    on_definition: Callable[[Any], object],
    on_call: Callable[[Any, Any, Any], Any],
    methods: Sequence[str] = ("__call__", "compile", "get_tir"),
) -> None:
    """`on_definition` gets each function that becomes a kernel. `on_call(function, args, kwargs)` gives
    the context in which a jitted one is traced."""

    def noting_definition(function: Any) -> Any:
        on_definition(function)
        return mutate(function)

    def noting_call(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(self: Any, *args: Any, **kwargs: Any) -> Any:
            with on_call(self.func.orig_func, args, {**kwargs, **kwargs.get("__tune_params", {})}):
                return method(self, *args, **kwargs)

        return call

    mutate = builder.mutate
    builder.mutate = noting_definition
    for name in methods:
        setattr(JITImpl, name, noting_call(getattr(JITImpl, name)))


def configurations_of(held: Any, args: Any, kwargs: Json) -> list[Json]:
    """A tuner holds them, or a function of the kernel's arguments."""
    given = {name: value for name, value in kwargs.items() if name != "__return_kernel"}
    return list(held(*args, **given) if callable(held) else held)


def call_with(tuned: Any, configuration: Json, args: tuple[Any, ...], kwargs: Json) -> Any:
    """Calls an autotuned function as if that configuration had won."""
    run = tuned.jit_impl.compile if kwargs.pop("__return_kernel", False) else tuned.jit_impl
    given = list(tuned.jit_impl.signature.parameters)[: len(args)]
    return run(*args, **{**{name: value for name, value in configuration.items() if name not in given}, **kwargs})


def tune_nothing(on_tuning: Callable[[list[Json]], None]) -> None:
    """Autotuners try their first configuration only, and benchmarks call their function once.

    `on_tuning` gets the configurations as a tuner begins, and none when it has ended.
    """

    @contextlib.contextmanager
    def first(configurations: Any, args: Any, kwargs: Json) -> Iterator[Json]:
        listed = configurations_of(configurations, args, kwargs)
        on_tuning(listed)
        try:
            yield {name: value for name, value in listed[0].items() if name != "pass_configs"}
        finally:
            on_tuning([])

    def call_untuned(self: Any, *args: Any, **kwargs: Any) -> Any:
        with first(self.configs, args, kwargs) as chosen:
            return call_with(self, chosen, args, kwargs)

    def run_first(self: Any, *args: Any, **kwargs: Any) -> Any:
        with first(self.configs, (), {}) as chosen:
            made = self.fn(**script.accepted(self.fn, chosen))
            is_traced = isinstance(made, tirx.PrimFunc)
            kernel = tilelang.compile(made, self.compile_args.out_idx) if is_traced else made
        return types.SimpleNamespace(kernel=kernel, config=chosen, latency=1.0, ref_latency=1.0)

    tuner.AutoTuneImpl.__call__ = call_untuned
    tuner.AutoTuner.run = run_first
    stand_ins.replace_everywhere(tilelang.profiler.do_bench, stand_ins.run_once, "tilelang")

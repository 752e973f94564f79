"""TileLang's private API for tracing and lowering. Each function is checked against 0.1.15 and 0.1.16."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import tilelang
import tilelang.cache
import tilelang.ir
import tilelang.profiler
import tilelang.utils.device
from tilelang import tvm
from tilelang.backend.module import create_backend_context
from tilelang.backend.target import determine_target
from tilelang.contrib import cc, nvcc
from tilelang.engine import callback
from tilelang.engine.lower import host_codegen
from tilelang.jit import JITImpl
from tilelang.language.eager.builder import Builder

from ...base.failure import ProbeError, summary
from ...base.protocol import Json
from ...no_gpu import stand_ins
from ...toolchain.cuda_tools import Toolkit
from ...user_code import script

tirx = tvm.tirx
LIBRARY = os.path.dirname(tilelang.__file__) + os.sep

FIRST_PASS = "tirx.BindTarget"
LAYOUT_PASS = "tl.LayoutInference"
MERGE_PASS = "tl.MergeSharedMemoryAllocations"

_Hook = Callable[[str, Any], None]

make_span = tilelang.ir.make_span
statement_span = tilelang.ir.get_stmt_span
set_statement_span = tilelang.ir.set_stmt_span
buffer_span = tilelang.ir.get_buffer_span


@dataclass
class Traced:
    """A kernel's IR, with the settings that its JIT compile would use."""

    function: Any
    pass_configs: dict[str, Any] = field(default_factory=dict)
    compile_flags: list[str] = field(default_factory=list)

    def configure(self, pass_configs: Any, compile_flags: Any) -> None:
        for key, value in dict(pass_configs or {}).items():
            self.pass_configs[getattr(key, "value", key)] = value
        self.compile_flags += _as_list(compile_flags)


def _as_list(flags: Any) -> list[str]:
    return [flags] if isinstance(flags, str) else [str(flag) for flag in flags or []]


def describe() -> Json:
    return {"name": "TileLang", "version": tilelang.__version__, "path": LIBRARY.rstrip(os.sep)}


def toolkit() -> Toolkit:
    return Toolkit(nvcc.CUDA_HOME or "")


def make_target(description: Json) -> Any:
    try:
        if description["kind"] == "cutedsl":
            # TileLang would ask for the CuTe DSL package, which only running that source needs.
            importlib.import_module("tilelang.jit.adapter.cutedsl.checks").check_cutedsl_available = lambda: None  # type: ignore[attr-defined]
        return determine_target(description, return_object=True)
    except Exception as error:
        raise ProbeError("target", f"TileLang rejects the target: {summary(error)}") from error


def rejection(spelling: Any) -> str:
    """Why TileLang would refuse this as a `target=`; empty if it takes it."""
    try:
        determine_target(spelling, return_object=True)
    except Exception as error:
        return summary(error)
    return ""


def trace(kernel: Any, arguments: dict[str, Any], target: Any) -> Traced:
    """The IR of a `tilelang.jit` function (autotuned or not) or of a `T.prim_func`."""
    while not isinstance(kernel, (JITImpl, tirx.PrimFunc)):
        inner = getattr(kernel, "jit_impl", None) or getattr(kernel, "__wrapped__", None)
        if inner is None:
            raise ProbeError("not-reached", f"Expected a TileLang kernel, but found a {type(kernel).__name__}")
        kernel = inner

    function = kernel
    if isinstance(kernel, JITImpl):
        kernel.target = target
        # The sizes that an eager kernel declares with T.const are arguments beyond its signature.
        constants = {name: value for name, value in arguments.items() if name in _constant_names(kernel)}
        function = kernel.get_tir(**{**script.accepted(kernel.func.orig_func, arguments), **constants})

    traced = Traced(function)
    traced.configure(function.attrs.get("tilelang_pass_configs"), function.attrs.get("tilelang_compile_flags"))
    if isinstance(kernel, JITImpl):
        traced.configure(kernel.pass_configs, kernel.compile_flags)
    return traced


def _constant_names(kernel: Any) -> set[str]:
    code = kernel.func.orig_func.__code__
    if "const" not in code.co_names:
        return set()
    return {name for text in code.co_consts if isinstance(text, str) for name in text.replace(",", " ").split()}


@contextlib.contextmanager
def locating(locate: Callable[[str, int, int], int], span_for: Callable[[int], Any]) -> Iterator[None]:
    """While tracing, replaces each line number by `locate(file, line, the macro call's line)`.

    TileLang passes those numbers on untouched, so `span_for` gets them back to make spans from.
    Afterwards spans are off.
    """
    set_fileline, macro = Builder.set_fileline, Builder.macro

    def located(self: Any, filename: str, lineno: int, name: str) -> None:
        caller = self.macro_fileline_stack[-1][1] if self.macro_fileline_stack else 0
        set_fileline(self, filename, locate(filename, lineno, caller), name)

    @contextlib.contextmanager
    def returning(self: Any, *args: Any, **kwargs: Any) -> Iterator[None]:
        call = (self.current_file, self.current_line, self.current_macro_name)
        with macro(self, *args, **kwargs):
            yield
        set_fileline(self, *call)

    os.environ["TILELANG_ENABLE_IR_SPAN"] = "1"
    Builder.set_fileline, Builder.macro = located, returning
    tilelang.ir.make_span = lambda _file, line: span_for(line)
    try:
        yield
    finally:
        Builder.set_fileline, Builder.macro = set_fileline, macro
        tilelang.ir.make_span = make_span
        os.environ["TILELANG_ENABLE_IR_SPAN"] = "0"


def _instrument(before_pass: _Hook | None, after_pass: _Hook) -> Any:
    @tvm.instrument.pass_instrument
    class Watch:
        def run_before_pass(self, module: Any, info: Any) -> None:
            if before_pass is not None:
                before_pass(str(info.name), module)

        def run_after_pass(self, module: Any, info: Any) -> None:
            after_pass(str(info.name), module)

    return Watch()


def enable_source_tools() -> None:
    """IKET's markers are defined by a hook that scripts switch on around their compile, in code that we do not run."""
    iket = sys.modules.get("tilelang.tools.cuda.iket")
    if iket is not None:
        iket.enable()


def lower(traced: Traced, target: Any, after_pass: _Hook, before_pass: _Hook | None = None) -> Any:
    """Lowers as a JIT compile does, with `#line` directives, up to the device source."""
    config = {**traced.pass_configs, "tl.emit_line_directives": 2}
    with (
        tvm.transform.PassContext(opt_level=3, config=config, instruments=[_instrument(before_pass, after_pass)]),
        target,
    ):
        return tilelang.lower(traced.function, target=target)


def watch_compiles(flags: list[str], before_pass: _Hook, after_pass: _Hook, rewrite: Callable[[str], str]) -> None:
    """From now on every compile has `#line` directives, `flags` for nvcc, and its CUDA passed through `rewrite`.

    jit, tilelang.compile and the autotuner have in common that they lower inside a pass context of their own making.
    """
    initialise = tvm.transform.PassContext.__init__
    signature = inspect.signature(initialise)

    def watched(*args: Any, **kwargs: Any) -> None:
        call = signature.bind(*args, **kwargs)
        traced = Traced(None)
        traced.configure(call.arguments.get("config"), None)
        own_flags = _as_list(traced.pass_configs.get("tl.device_compile_flags"))
        extra = {"tl.emit_line_directives": 2, "tl.device_compile_flags": [*own_flags, *flags]}
        call.arguments["config"] = {**traced.pass_configs, **extra}
        call.arguments["instruments"] = [
            *(call.arguments.get("instruments") or []),
            _instrument(before_pass, after_pass),
        ]
        initialise(*call.args, **call.kwargs)

    def register(own: Callable[[str, Any], str], override: bool = True) -> None:
        register_ours(lambda code, target: rewrite(str(own(code, target))), override=True)

    tvm.transform.PassContext.__init__ = watched
    register_ours = callback.register_cuda_postproc
    stand_ins.replace_everywhere(register_ours, register, "tilelang")
    register(lambda code, _target: code)


def is_last_pass(name: str, module: Any) -> bool:
    """HoistBroadcastValues has no name of its own, but no other such pass sees device code alone."""
    return name == "pass_fn" and all("calling_conv" in function.attrs for function in module.functions.values())


def host_source(artifact: Any, traced: Traced, target: Any) -> str:
    with tvm.transform.PassContext(opt_level=3, config=traced.pass_configs), target:
        return str(host_codegen(artifact.host_mod, create_backend_context(target, None, "auto")).inspect_source())


def nvcc_options(traced: Traced) -> list[str]:
    """The options of TileLang's `tilelang_callback_cuda_compile`, which offers no way to ask for them."""
    config = traced.pass_configs
    options = list(nvcc.default_compile_options())
    for flag in _as_list(config.get("tl.device_compile_flags")) + traced.compile_flags:
        options += shlex.split(flag)
    if config.get("tl.enable_fast_math"):
        options.append("--use_fast_math")
    if config.get("tl.ptxas_register_usage_level") is not None:
        options.append(f"--ptxas-options=--register-usage-level={int(config['tl.ptxas_register_usage_level'])}")
    host_compiler = cc.get_cplus_compiler()
    return [f"-ccbin={host_compiler}", *options] if host_compiler else options

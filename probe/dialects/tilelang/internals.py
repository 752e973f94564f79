"""TileLang's private API for tracing and lowering. All that differs between its releases, from 0.1.9 on, is here."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import os
import re
import shlex
import sys
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import tilelang
import tilelang.cache
import tilelang.ir
import tilelang.profiler
import tilelang.utils.device
from tilelang import tvm
from tilelang.contrib import cc, nvcc
from tilelang.engine import callback
from tilelang.jit import JITImpl
from tilelang.language.eager.builder import Builder

from ...base.failure import ProbeError, summary
from ...base.protocol import Json
from ...no_gpu import stand_ins
from ...toolchain.cuda_tools import Toolkit
from ...user_code import script

LIBRARY = os.path.dirname(tilelang.__file__) + os.sep

_lowering = importlib.import_module("tilelang.engine.lower")
#: It has moved: up to 0.1.11 it is in tilelang.utils.
targets = sys.modules.get("tilelang.backend.target") or importlib.import_module("tilelang.utils.target")
determine_target = targets.determine_target

#: The IR, by its present names. In 0.1.9 a `Bind` holds the statements that follow it, and so does an `Allocate`.
tirx: Any = getattr(tvm, "tirx", None) or types.SimpleNamespace(
    **vars(tvm.tir), SBlock=tvm.tir.Block, SBlockRealize=tvm.tir.BlockRealize, Bind=tvm.tir.LetStmt, AllocBuffer=()
)

FIRST_PASS = "tirx.BindTarget" if hasattr(tvm, "tirx") else "tir.BindTarget"
LAYOUT_PASS = "tl.LayoutInference"
MERGE_PASS = "tl.MergeSharedMemoryAllocations"

#: From 0.1.13 tracing leaves spans on the IR, and from 0.1.14 they reach the generated source.
_MAKES_SPANS = hasattr(tilelang.ir, "make_span")
LINKS_SOURCE = hasattr(tilelang.PassConfigKey, "TL_EMIT_LINE_DIRECTIVES")
_DIRECTIVES = {"tl.emit_line_directives": 2} if LINKS_SOURCE else {}

_Hook = Callable[[str, Any], object]


def make_span(file: str, line: int) -> Any:
    return tvm.ir.Span(tvm.ir.SourceName(file), line, line, 1, 1 << 20)


def _span_field(kind: Any) -> Any:
    """Python sees a node's span only through reflection."""
    found = kind.__tvm_ffi_type_info__
    while not (fields := [each for each in found.fields if each.name == "span"]):
        found = found.parent_type_info
    return fields[0]


if _MAKES_SPANS:
    statement_span, set_statement_span = tilelang.ir.get_stmt_span, tilelang.ir.set_stmt_span
    buffer_span = tilelang.ir.get_buffer_span
else:
    statement_span, set_statement_span = _span_field(tirx.Evaluate).getter, _span_field(tirx.Evaluate).setter
    buffer_span = _span_field(tirx.Buffer).getter


def first_thread(layout: Any) -> Any:
    if hasattr(layout, "thread_range"):
        return 0 if layout.thread_range is None else layout.thread_range.min
    printed = re.search(r"thread_range: \D*(\d+)", repr(layout))  # 0.1.9 shows it nowhere else
    return int(printed[1]) if printed else 0


def allocation(statement: Any) -> Any:
    """The buffer that a lowered statement allocates, or None."""
    if isinstance(statement, tirx.AllocBuffer):
        return statement.buffer
    if type(statement).__name__ == "Allocate":
        storage = statement.buffer_var
        return tirx.decl_buffer(statement.extents, statement.dtype, storage.name, data=storage)
    return None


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
        # 0.1.9 takes no dictionary.
        return determine_target(
            description if hasattr(tvm, "tirx") else tvm.target.Target(description), return_object=True
        )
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
    usual = {name: getattr(Builder, name) for name in ("set_fileline", "macro", "enter_frame", "with_frame")}
    ours = usual if _MAKES_SPANS else {**usual, **_stamping(usual, span_for)}
    set_fileline, macro = ours["set_fileline"], ours["macro"]

    def located(self: Any, filename: str, lineno: int, name: str) -> None:
        caller = self.macro_fileline_stack[-1][1] if self.macro_fileline_stack else 0
        # Old releases keep only the last part of the path.
        path = filename if _MAKES_SPANS else sys._getframe(1).f_globals.get("__file__", filename)
        set_fileline(self, filename, locate(path, lineno, caller), name)

    @contextlib.contextmanager
    def returning(self: Any, *args: Any, **kwargs: Any) -> Iterator[None]:
        call = (self.current_file, self.current_line, self.current_macro_name)
        with macro(self, *args, **kwargs):
            yield
        set_fileline(self, *call)

    def use(methods: dict[str, Any], making: Callable[[str, int], Any], is_on: bool) -> None:
        os.environ["TILELANG_ENABLE_IR_SPAN"] = str(int(is_on))
        tilelang.ir.make_span = making
        for name, method in methods.items():
            setattr(Builder, name, method)

    use({**ours, "set_fileline": located, "macro": returning}, lambda _file, line: span_for(line), True)
    try:
        yield
    finally:
        use(usual, make_span, False)


def _stamping(usual: dict[str, Any], span_for: Callable[[int], Any]) -> dict[str, Any]:
    """Methods with which a Builder that knows nothing of spans leaves them on its statements and buffers."""
    set_buffer_span = _span_field(tirx.Buffer).setter
    entered: dict[int, int] = {}

    def stamp(statement: Any, line: int) -> bool:
        if statement is None or statement_span(statement) is not None:
            return False
        set_statement_span(statement, span_for(line))
        inner = [getattr(statement, name, None) for name in ("body", "block", "then_case", "else_case")]
        for child in [*inner, *getattr(statement, "seq", ())]:
            stamp(child, line)
        return True

    def flush(builder: Any, line: int) -> None:
        """What has been added to the open frames since the last call is that line's."""
        frames = list(builder.ir_builder.frames) if line > 0 else []
        for frame in frames:
            for buffer in reversed(list(getattr(frame, "alloc_buffers", ()))):
                if buffer_span(buffer) is not None:
                    break
                set_buffer_span(buffer, span_for(line))
        statements = getattr(frames[-1], "stmts", ()) if frames else ()
        for index in reversed(range(len(statements))):
            if not stamp(statements[index], line):
                break

    def set_fileline(self: Any, *place: Any) -> None:
        flush(self, self.current_line)
        usual["set_fileline"](self, *place)

    def enter_frame(self: Any, frame: Any) -> Any:
        flush(self, self.current_line)
        entered[id(frame)] = self.current_line
        return usual["enter_frame"](self, frame)

    @contextlib.contextmanager
    def with_frame(self: Any, frame: Any) -> Iterator[Any]:
        depth = len(self.frames)
        yield self.enter_frame(frame)
        while len(self.frames) > depth:
            flush(self, self.current_line)
            innermost = self.frames.pop()
            innermost.__exit__(None, None, None)
            flush(self, entered.pop(id(innermost), 0))

    return {"set_fileline": set_fileline, "enter_frame": enter_frame, "with_frame": with_frame}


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
    config = {**traced.pass_configs, **_DIRECTIVES}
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
        extra = {**_DIRECTIVES, "tl.device_compile_flags": [*own_flags, *flags]}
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


def host_module(artifact: Any, traced: Traced, target: Any) -> Any:
    with tvm.transform.PassContext(opt_level=3, config=traced.pass_configs), target:
        if "tilelang.backend.module" in sys.modules:
            place = sys.modules["tilelang.backend.module"].create_backend_context(target, None, "auto")
        else:
            place = tvm.target.Target("c")
        return _lowering.host_codegen(artifact.host_mod, place)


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


def parameters_of(kernel: Any, function: Any) -> tuple[list[str], list[str], list[int]]:
    """The names of what a compiled kernel is given, those of what it allocates and returns, and the latter's places."""
    names = [str((function.buffer_map.get(parameter) or parameter).name) for parameter in function.params]
    outputs = [int(index) % len(names) for index in kernel.adapter.result_idx]
    return [name for at, name in enumerate(names) if at not in outputs], [names[at] for at in outputs], outputs

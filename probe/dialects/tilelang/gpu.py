"""TileLang's launches on a GPU. Like `internals`, it rests on private API.

The script's own compiles and their cache are left alone. A kernel whose lines are needed is lowered once more.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import inspect
import re
import threading
from collections.abc import Iterator
from typing import Any

import tilelang.cache
import torch
from tilelang.autotuner import tuner

from ...base.callers import is_users_code
from ...base.failure import ProbeError, summary
from ...base.protocol import Json
from ...gpu.launch import Binary, Code, Launch, assembler, disassemble, on_stream
from ...gpu.session import Session
from ...no_gpu import stand_ins
from ...toolchain import cuda_tools
from ...user_code.calls import RealCalls
from . import internals, listings, no_gpu, recorder, sites, warnings
from .stages import Stages

_NUMBER = re.compile(r"_?\d+")


class _Jitted(threading.local):
    #: The `tilelang.jit` function that is being compiled, and its arguments.
    call: tuple[Any, Json] | None = None


_sites, _calls, _jitted = sites.Sites(), RealCalls(recorder.spell), _Jitted()


def install(session: Session) -> None:
    until_exit = contextlib.ExitStack()
    atexit.register(until_exit.close)
    until_exit.enter_context(_sites.recording())
    no_gpu.watch_kernels(_calls.defined, _compiling, ["compile"])
    tuner.AutoTuner.run = session.tuning(tuner.AutoTuner.run)
    cached = tilelang.cache.cached

    @functools.wraps(cached)
    def compile_and_follow(func: Any, out_idx: Any = None, **options: Any) -> Any:
        kernel = cached(func, out_idx, **options)
        function, values = _jitted.call or (getattr(func, "orig_func", None), {})
        if function is None or not is_users_code(function.__code__.co_filename) or kernel.target.kind.name != "cuda":
            return kernel
        try:
            _follow(session, kernel, func, function, values, options)
        except Exception as error:
            session.complain(f"the launches of {function.__name__}", error)
        return kernel

    stand_ins.replace_everywhere(cached, compile_and_follow, "tilelang")


@contextlib.contextmanager
def _compiling(function: Any, args: tuple[Any, ...], kwargs: Json) -> Iterator[None]:
    outer, _jitted.call = (
        _jitted.call,
        (function, {**dict(zip(inspect.signature(function).parameters, args)), **kwargs}),
    )
    try:
        yield
    finally:
        _jitted.call = outer


def _follow(session: Session, kernel: Any, traced: Any, function: Any, values: Json, options: Json) -> None:
    # One that TileLang has kept in memory comes again, perhaps for another function.
    run = getattr(kernel.adapter.func, "unfollowed", kernel.adapter.func)
    binary = Binary.of(function, lambda: _code_of(kernel, traced, options))
    calls = _calls.events(function, values, **({} if _jitted.call else recorder.settings_in(options)))
    inputs, results, outputs = internals.parameters_of(kernel, traced)

    def launch(*args: Any, **kwargs: Any) -> Any:
        def go(stream: int) -> Any:
            with contextlib.nullcontext() if stream == own else on_stream(stream):
                return run(*args, **kwargs)

        def calls_with_sizes() -> list[Json]:
            sizes = no_gpu.dynamic_sizes(traced, outputs, args)
            return [
                {**call, "sizes": {str(name.name): str(int(size)) for name, size in sizes.items()}} for call in calls
            ]

        given = kwargs.get("stream")
        own = torch.cuda.current_stream().cuda_stream if given is None else getattr(given, "cuda_stream", given)
        return session.launch(
            Launch(binary, list(zip(inputs, args)), own, go, calls_with_sizes, results, given is None)
        )

    vars(launch)["unfollowed"] = run
    kernel.torch_function = kernel.adapter.func = launch


def _code_of(kernel: Any, function: Any, options: Json) -> Code:
    traced = internals.Traced(function)
    traced.configure(options.get("pass_configs"), options.get("compile_flags"))
    stages = Stages(function, lambda _: None)
    try:
        with warnings.caught():
            artifact = internals.lower(traced, kernel.target, stages.after_pass, stages.before_pass)
    except Exception as error:
        raise ProbeError("compiler", f"TileLang cannot lower it again: {summary(error)}") from error
    source = listings.source("cuda", str(artifact.kernel_source))
    # TileLang numbers its scratch buffers by their addresses in memory. The text is that of the code that runs.
    text = kernel.get_kernel_source().rstrip()
    if _NUMBER.sub("", source["text"].rstrip()) != _NUMBER.sub("", text):
        raise ProbeError("compiler", "TileLang gives other code when it lowers it again")
    flags, arch = internals.nvcc_options(traced), str(kernel.target.attrs["arch"])

    @functools.cache
    def ptx() -> str:
        with cuda_tools.Build(internals.toolkit(), text + "\n", {"arch": arch}, flags) as build:
            return build.ptx()

    assemble = assembler(internals.toolkit(), arch, flags)
    places = [list(_sites.chains[site]) for site in source["sites"]]
    return Code(ptx, lambda: disassemble(assemble(ptx()), "-gi"), assemble, places)

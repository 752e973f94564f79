"""TileLang's autotune configurations, and its variants in a sweep. Like `internals`, it rests on private API."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import inspect
import types
from collections.abc import Callable
from typing import Any

import tilelang
import tilelang.cache
import tilelang.language
from tilelang.autotuner import tuner
from tilelang.jit import JITImpl

from ...base.protocol import Json
from ...no_gpu import pytorch, stand_ins
from ...sweep.sweeper import Sweeper, Trial
from ...user_code import arguments, configurations, script
from ...user_code.calls import RealCalls
from ...user_code.job import Job
from . import internals, no_gpu, recorder

_ALIASES = {"T": tilelang.language}


def list_configurations(job: Job) -> None:
    request, target = job.request, internals.make_target(job.request.target)
    no_gpu.stand_in_for_gpu(request.gpu, target, lambda *_: None)
    no_gpu.rewrite_lazily(request.path)
    pytorch.stand_in_when_imported(None)
    with target:
        scope = script.load(job, _ALIASES, recorder.spell)
        values = arguments.evaluate(request.arguments, scope, _ALIASES)
        kernel = script.reach(scope, request.kernel, values)
        while hasattr(kernel, "__wrapped__") and not isinstance(kernel, tuner.AutoTuneImpl):
            kernel = kernel.__wrapped__
        if isinstance(kernel, tuner.AutoTuneImpl):
            function, listed = kernel.jit_impl.func.orig_func, kernel.configs
            given = script.accepted(function, values)
            found = listed(**script.accepted(listed, given)) if callable(listed) else listed
            configurations.send(job, function, recorder.spell, found)


def install(sweeper: Sweeper) -> None:
    calls = RealCalls(recorder.spell)
    no_gpu.watch_kernels(calls.defined, lambda *_: contextlib.nullcontext(), [])
    compile_jitted, cached = JITImpl.compile, tilelang.cache.cached

    def remade(function: Any, values: Json) -> Any:
        """By the functions around it, if they take any of the values."""
        given, path = calls.enclosing(function), function.__qualname__.replace(".<locals>", "").split(".")
        return script.reach(function.__globals__, path, {**given, **values}) if given.keys() & values.keys() else None

    def compiling(self: Any, *args: Any, **kwargs: Any) -> Any:
        function: Any = getattr(self.func, "orig_func", None)

        def again(values: Json) -> Any:
            made = remade(function, values) or self
            jitted = getattr(made, "jit_impl", made)
            if not isinstance(jitted, JITImpl):
                raise TypeError("The function around the kernel does not return it")
            if changed := values.pop("pass_configs", None):
                jitted = dataclasses.replace(jitted, pass_configs={**(jitted.pass_configs or {}), **changed})
            outer = calls.enclosing(function).keys() - inspect.signature(function).parameters.keys()
            own = {name: value for name, value in values.items() if name not in outer}
            return compile_jitted(
                jitted, **{**dict(zip(inspect.signature(function).parameters, args)), **kwargs, **own}
            )

        return _followed(sweeper, compile_jitted(self, *args, **kwargs), function, again)

    @functools.wraps(cached)
    def compiling_made(func: Any, out_idx: Any = None, **options: Any) -> Any:
        function = getattr(func, "orig_func", None)

        def again(values: Json) -> Any:
            made = remade(function, values) or func
            passes = {**(options.get("pass_configs") or {}), **values.get("pass_configs", {})}
            if not isinstance(made, internals.tirx.PrimFunc):
                raise TypeError("The function around the kernel does not return it")
            return cached(made, out_idx, **{**options, "pass_configs": passes or None})

        return _followed(sweeper, cached(func, out_idx, **options), function, again)

    JITImpl.compile = compiling
    stand_ins.replace_everywhere(cached, compiling_made, "tilelang")
    _skip_tuning(sweeper)


def _followed(sweeper: Sweeper, kernel: Any, function: Any, again: Callable[[Json], Any]) -> Any:
    if not sweeper.awaits(function):
        return kernel
    run = kernel.adapter.func
    names, _, _ = internals.parameters_of(kernel, kernel.prim_func)

    def launch(*args: Any, **kwargs: Any) -> Any:
        own = functools.partial(run, *args, **kwargs)
        if not sweeper.awaits(function):
            return own()

        def prepare(values: Json) -> Trial:
            return Trial(functools.partial(again(values), *args, **kwargs))

        return sweeper.run(function, _ALIASES, list(zip(names, args)), own, prepare)

    kernel.torch_function = kernel.adapter.func = launch
    return kernel


def _skip_tuning(sweeper: Sweeper) -> None:
    """The kernel's own autotuner takes the first variant."""
    call, tune = tuner.AutoTuneImpl.__call__, tuner.AutoTuner.run

    def call_untuned(self: Any, *args: Any, **kwargs: Any) -> Any:
        function = self.jit_impl.func.orig_func
        if not sweeper.is_about(function):
            return call(self, *args, **kwargs)
        chosen = {**no_gpu.configurations_of(self.configs, args, kwargs)[0], **sweeper.first(function, _ALIASES)}
        return no_gpu.call_with(self, script.accepted(function, chosen), args, kwargs)

    def run_first(self: Any, *args: Any, **kwargs: Any) -> Any:
        function = inspect.unwrap(getattr(getattr(self.fn, "func", None), "orig_func", self.fn))
        if not sweeper.is_around(function):
            return tune(self, *args, **kwargs)
        chosen = script.accepted(function, {**next(iter(self.configs)), **sweeper.first(function, _ALIASES)})
        made, settings = self.fn(**chosen), self.compile_args
        if isinstance(made, internals.tirx.PrimFunc):
            made = tilelang.compile(made, settings.out_idx, target=settings.target, pass_configs=settings.pass_configs)
        return types.SimpleNamespace(kernel=made, config=chosen, latency=1.0, ref_latency=1.0)

    tuner.AutoTuneImpl.__call__, tuner.AutoTuner.run = call_untuned, run_first

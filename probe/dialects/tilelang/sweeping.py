"""TileLang's autotune configurations, and its variants in a sweep. Like `internals`, it rests on private API."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import tilelang
import tilelang.cache
import tilelang.language
from tilelang.autotuner import tuner
from tilelang.jit import JITImpl

from ...base.protocol import Json
from ...no_gpu import pytorch, stand_ins
from ...sweep.call_site import CallSite
from ...sweep.sweeper import Sweeper, Trial
from ...user_code import arguments, configurations, script
from ...user_code.calls import RealCalls
from ...user_code.job import Job
from . import internals, no_gpu, recorder

_ALIASES = {"T": tilelang.language}
#: For the function of a kernel: what traces that again with other values.
_Makers = dict[Any, Callable[[Json], Any]]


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
    makers: _Makers = {}

    def remade(function: Any, values: Json) -> Any:
        """By its tuner's function, or else by the functions around it, if they take any of the values."""
        if function in makers:
            return makers[function](values)
        given, path = calls.enclosing(function), function.__qualname__.replace(".<locals>", "").split(".")
        return script.reach(function.__globals__, path, {**given, **values}) if given.keys() & values.keys() else None

    def compiling(self: Any, *args: Any, **kwargs: Any) -> Any:
        function: Any = getattr(self.func, "orig_func", None)
        if not sweeper.awaits(function):
            return compile_jitted(self, *args, **kwargs)
        given = {**dict(zip(inspect.signature(function).parameters, args)), **kwargs}

        def again(values: Json) -> Any:
            made = remade(function, values) or self
            jitted = getattr(made, "jit_impl", made)
            if not isinstance(jitted, JITImpl):
                raise TypeError("The function around the kernel does not return it")
            if changed := values.pop("pass_configs", None):
                jitted = dataclasses.replace(jitted, pass_configs={**(jitted.pass_configs or {}), **changed})
            outer = calls.enclosing(function).keys() - inspect.signature(function).parameters.keys()
            own = {name: value for name, value in values.items() if name not in outer}
            return compile_jitted(jitted, **{**given, **own})

        kernel = compile_jitted(self, *args, **kwargs)
        return _followed(sweeper, kernel, function, {**calls.enclosing(function), **given}, again)

    @functools.wraps(cached)
    def compiling_made(func: Any, out_idx: Any = None, **options: Any) -> Any:
        function = getattr(func, "orig_func", None)

        def again(values: Json) -> Any:
            made = remade(function, values) or func
            passes = {**(options.get("pass_configs") or {}), **values.get("pass_configs", {})}
            if not isinstance(made, internals.tirx.PrimFunc):
                raise TypeError("The function around the kernel does not return it")
            return cached(made, out_idx, **{**options, "pass_configs": passes or None})

        kernel = cached(func, out_idx, **options)
        return _followed(sweeper, kernel, function, calls.enclosing(function), again)

    JITImpl.compile = compiling
    stand_ins.replace_everywhere(cached, compiling_made, "tilelang")
    _skip_tuning(sweeper, makers)


def _followed(sweeper: Sweeper, kernel: Any, function: Any, given: Json, again: Callable[[Json], Any]) -> Any:
    if not sweeper.awaits(function):
        return kernel
    run = kernel.adapter.func
    names, _, _ = internals.parameters_of(kernel, kernel.prim_func)

    def parts_of(call: ast.Call) -> tuple[None, Sequence[ast.expr]] | None:
        return (None, call.args) if ast.unparse(call.func).rpartition(".")[2] == function.__name__ else None

    site = CallSite(list(inspect.signature(function).parameters), parts_of)

    def launch(*args: Any, **kwargs: Any) -> Any:
        own = functools.partial(run, *args, **kwargs)
        usual = {**given, **dict(zip(names, args))}
        if not sweeper.takes(function, _ALIASES, usual):
            return own()

        def prepare(values: Json) -> Trial:
            changed = [name for name, value in values.items() if name in usual and usual[name] != value]
            # An eager kernel's scalars are not compiled in.
            passed = [*(values.get(name, each) for name, each in zip(names, args)), *args[len(names) :]]
            return Trial(functools.partial(again(values), *passed, **kwargs), keeps=site.left_behind(changed))

        return sweeper.run(function, _ALIASES, list(zip(names, args)), own, prepare)

    kernel.torch_function = kernel.adapter.func = launch
    return kernel


def _try_as_tuner(kernel: Any, settings: Any) -> None:
    """Launches it on the tuner's inputs, and checks it as the tuner would."""
    profiler = kernel.get_profiler(tensor_supply_type=settings.supply_type)
    inputs = settings.supply_prog(profiler._get_params()) if settings.supply_prog else profiler._get_inputs()
    if settings.skip_check or not settings.ref_prog:
        kernel(*inputs)
    elif settings.manual_check_prog:
        profiler.manual_assert_close(settings.ref_prog, inputs, manual_check_prog=settings.manual_check_prog)
    else:
        tolerances = {name: getattr(settings, name) for name in ("rtol", "atol", "max_mismatched_ratio")}
        profiler.assert_allclose(settings.ref_prog, inputs, **tolerances)


def _as_winner(made: Any, configuration: Json) -> Any:
    """A script may print what its tuner has found."""
    if isinstance(made, tilelang.JITKernel):
        made.update_tuner_result(1.0, configuration, 1.0)
    return made


def _skip_tuning(sweeper: Sweeper, makers: _Makers) -> None:
    """The kernel's own autotuner takes the sweep's reference, and tries nothing."""
    call, tune = tuner.AutoTuneImpl.__call__, tuner.AutoTuner.run

    def offer_trial(compiled: Callable[[], Any], settings: Any) -> None:
        """A script that trusts its tuner's check may have none of its own. Otherwise its own inputs are the better."""
        if sweeper.has_begun:
            return
        if settings.ref_prog and not settings.skip_check:
            _try_as_tuner(compiled(), settings)
        else:
            sweeper.last_resorts.append(lambda: _try_as_tuner(compiled(), settings))

    def call_untuned(self: Any, *args: Any, **kwargs: Any) -> Any:
        function = self.jit_impl.func.orig_func
        if not sweeper.is_about(function):
            return call(self, *args, **kwargs)
        chosen = {**no_gpu.configurations_of(self.configs, args, kwargs)[0], **sweeper.first(function, _ALIASES)}
        go = functools.partial(no_gpu.call_with, self, script.accepted(function, chosen), args)
        offer_trial(lambda: go({**kwargs, "__return_kernel": True}), self.get_tunner().profile_args)
        return _as_winner(go(dict(kwargs)), chosen)

    def run_first(self: Any, *args: Any, **kwargs: Any) -> Any:
        function = inspect.unwrap(getattr(getattr(self.fn, "func", None), "orig_func", self.fn))
        if not sweeper.is_around(function):
            return tune(self, *args, **kwargs)
        chosen = script.accepted(function, {**next(iter(self.configs)), **sweeper.first(function, _ALIASES)})
        kernel = self.fn(**chosen)
        if isinstance(kernel, internals.tirx.PrimFunc):
            makers[kernel.orig_func] = lambda values: self.fn(**script.accepted(function, {**chosen, **values}))
            kernel = self.compile_args.compile_program(kernel)
        offer_trial(lambda: kernel, self.profile_args)
        _as_winner(kernel, chosen)
        return tuner.AutotuneResult(1.0, chosen, 1.0, kernel.get_kernel_source(), kernel.prim_func, kernel)

    tuner.AutoTuneImpl.__call__, tuner.AutoTuner.run = call_untuned, run_first

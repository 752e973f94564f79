"""Triton's autotune configurations, and its variants in a sweep. Like `internals`, it rests on private API."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import Any

import triton
import triton.language
from triton.runtime.autotuner import Autotuner, Heuristics
from triton.runtime.jit import JITFunction

from ...base.protocol import Json
from ...no_gpu import pytorch
from ...sweep.sweeper import Sweeper, Trial
from ...user_code import arguments, script
from ...user_code.job import Job
from ...user_code.matching import compiled_in
from . import binding, internals, recorder
from .tensors import MockTensor

_ALIASES = {"MockTensor": MockTensor, "TensorDescriptor": internals.TensorDescriptor, "tl": triton.language}


class _UnderWay(threading.local):
    #: The values that are forced on the launch.
    values: Json | None = None


_now = _UnderWay()


def list_configurations(job: Job) -> None:
    request = job.request
    internals.stand_in_for_gpu(internals.make_target(request.target), request.gpu or {})
    pytorch.stand_in_when_imported(request.gpu)
    scope = script.load(job, _ALIASES, recorder.spell)
    values = arguments.evaluate(request.arguments, scope, _ALIASES)
    recorder.send_configurations(job, internals.Kernel(script.reach(scope, request.kernel, values)), values)


def install(sweeper: Sweeper) -> None:
    def outermost(run: Callable[..., Any], forced: Callable[..., Any]) -> Callable[..., Any]:
        def running(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            if _now.values is not None:
                return forced(self, *args, **kwargs)
            kernel = internals.Kernel(self)
            if not sweeper.is_about(kernel.function):
                return run(self, *args, **kwargs)
            first = sweeper.first(kernel.function, _ALIASES) if kernel.is_tuned else {}
            if sweeper.awaits(kernel.function) and not kwargs.get("warmup"):
                given = compiled_in(kernel.function, {**kernel.by_name(args), **kwargs})
                if sweeper.takes(kernel.function, _ALIASES, given):
                    return _sweep(sweeper, self, args, kwargs, first)
            return _launch(self, kernel, args, kwargs, first)

        return running

    def bind(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        # A heuristic has overwritten its parameter.
        return jit(self, *args, **{**kwargs, **{name: (_now.values or {})[name] for name in _forced_in(kwargs)}})

    jit = JITFunction.run
    JITFunction.run = outermost(jit, bind)
    Heuristics.run = outermost(Heuristics.run, Heuristics.run)
    Autotuner.run = outermost(Autotuner.run, _tune)


def _forced_in(kwargs: Json) -> set[str]:
    return (_now.values or {}).keys() & kwargs.keys()


def _tune(tuner: Any, /, *args: Any, **kwargs: Any) -> Any:
    tuner.best_config = configuration = binding.choose(tuner.configs, _now.values or {})
    kwargs = {**configuration.all_kwargs(), **kwargs}
    # A hook may set a descriptor's block shape, which a compile needs, or clear an output.
    if configuration.pre_hook:
        configuration.pre_hook({**dict(zip(tuner.arg_names, args)), **kwargs})
    return tuner.fn.run(*args, **kwargs)


def _launch(wrapper: Any, kernel: internals.Kernel, args: tuple[Any, ...], kwargs: Json, values: Json) -> Any:
    values = {name: value for name, value in values.items() if name != "grid"}
    taken = kernel.parameters.keys() | internals.option_names(triton.runtime.driver.active.get_current_target())
    if strange := values.keys() - taken:
        raise TypeError(f"{', '.join(sorted(strange))} is not the launch's to set")
    names = list(kernel.parameters)[: len(args)]
    given = (values.get(name, value) for name, value in zip(names, args))
    _now.values = values
    try:
        named = {name: value for name, value in values.items() if name not in names}
        return wrapper.run(*given, *args[len(names) :], **{**kwargs, **named})
    finally:
        _now.values = None


def _sweep(sweeper: Sweeper, wrapper: Any, args: tuple[Any, ...], kwargs: Json, first: Json) -> Any:
    kernel = internals.Kernel(wrapper)
    given, grid = {**kernel.by_name(args), **kwargs}, recorder.grid_of(kernel, kwargs["grid"])
    has_hooks = any(getattr(each, "block_shape", None) for each in given.values()) or kernel.is_hooked

    def prepare(values: Json) -> Trial:
        usual = {name: each.default for name, each in kernel.parameters.items()} | given | first
        changed = {name: value for name, value in values.items() if name in kernel.parameters and usual[name] != value}
        followed, keeps_grid = grid.with_values(changed)
        _launch(wrapper, kernel, args, {**kwargs, "grid": followed, "warmup": True}, values)
        go = functools.partial(_launch, wrapper, kernel, args, {**kwargs, "grid": followed}, values)
        return Trial(go, keeps_grid, grid.site.left_behind(changed))

    own = functools.partial(_launch, wrapper, kernel, args, kwargs, first)
    return sweeper.run(kernel.function, _ALIASES, list(given.items()), own, prepare, not has_hooks)

"""Completes a kernel's arguments as its decorators would."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..failure import ProbeError, describe, summary

if TYPE_CHECKING:
    from .internals import Kernel


def complete(kernel: Kernel, given: dict[str, Any], options: set[str]) -> dict[str, Any]:
    """The parameters and options of a launch. What else is given was meant for the functions around the kernel."""
    values = dict(given)
    for tuner in kernel.tuners:
        values = {**tuner.configs[0].all_kwargs(), **values}

    required = [name for name, p in kernel.parameters.items() if p.default is p.empty and p.kind != p.VAR_POSITIONAL]
    missing = [name for name in required if name not in values and name not in kernel.heuristics]
    if missing:
        raise ProbeError("argument", f"{kernel.function.__name__} needs a value for {', '.join(missing)}")

    for configuration in kernel.configurations():
        if all(values.get(name) == value for name, value in configuration.kwargs.items()):
            shape_descriptors(configuration, values)
            break
    values = with_heuristics(kernel, values)
    return {name: value for name, value in values.items() if name in kernel.parameters or name in options}


def shape_descriptors(configuration: Any, values: dict[str, Any]) -> None:
    """A configuration's hook is where descriptors get their block shape. Other hooks only touch data."""
    if configuration.pre_hook and any(hasattr(value, "block_shape") for value in values.values()):
        configuration.pre_hook(values)


def with_heuristics(kernel: Kernel, given: dict[str, Any]) -> dict[str, Any]:
    values = dict(given)
    defaults = {name: p.default for name, p in kernel.parameters.items() if p.default is not p.empty}
    for name, heuristic in kernel.heuristics.items():
        if name not in values:
            try:
                values[name] = heuristic({**defaults, **values})
            except Exception as error:
                described = describe(error)
                failure = ProbeError("argument", f"The heuristic for {name} failed: {summary(error)}")
                failure.detail, failure.frames = described["detail"], described["frames"]
                raise failure from error
    return {**defaults, **values}

"""PyTorch without a GPU.

Large tensors live on the `meta` device: they have shapes and cost nothing. Small ones and index
tensors hold real data on the CPU, since scripts compute their sizes from those. All claim to be on
the GPU. When code needs the data of a meta tensor, it gets made-up data, unless `on_made_up` raises.
"""

from __future__ import annotations

import contextlib
import math
import os
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_flatten, tree_map

from . import autocast, checkpoints, custom_operators, gradients
from .modes import ReenteredMode
from .stand_ins import Inert, guesses, returning

_MOST_REAL_FLOATS = 1 << 12
_MOST_REAL_INDICES = 1 << 22
_MOST_MADE_UP = 1 << 27

_FACTORIES = {"empty", "zeros", "ones", "full", "rand", "randn", "randint", "eye", "empty_strided", "normal"}
_NUMBERS = {"item", "__int__", "__index__", "__float__"}
_COMPARISONS = {"allclose", "equal"}

_storages: dict[int, int] = {}


def _is_small(tensor: Any) -> bool:
    return bool(tensor.numel() <= (_MOST_REAL_FLOATS if tensor.is_floating_point() else _MOST_REAL_INDICES))


def _address_of(tensor: Any) -> int:
    """Tensors overlap only if they share a storage."""
    number = _storages.setdefault(tensor.untyped_storage()._cdata, len(_storages) + 1)
    return int((number << 40) + tensor.storage_offset() * tensor.element_size())


def _is_device(value: Any) -> bool:
    return isinstance(value, torch.device) or (isinstance(value, str) and value.partition(":")[0] in ("cuda", "cpu"))


def _made_up(value: Any) -> Any:
    if not isinstance(value, torch.Tensor) or not value.is_meta:
        return value
    if value.numel() > _MOST_MADE_UP:
        raise RuntimeError(f"A dry run does not make up the {value.numel()} elements of a tensor")
    data = torch.rand(value.shape) if value.is_floating_point() else torch.full(value.shape, value.dtype == torch.bool)
    return data.to(value.dtype)


def _saving_through_python(save: Callable[..., None]) -> Callable[..., None]:
    """PyTorch opens a path in C++, where no copy can stand in for the file."""

    def saved(value: Any, f: Any, *args: Any, **kwargs: Any) -> None:
        with open(f, "wb") if isinstance(f, (str, os.PathLike)) else contextlib.nullcontext(f) as file:
            save(value, file, *args, **kwargs)

    return saved


class FakeGpu(ReenteredMode):
    def __init__(self, on_made_up: Callable[[], None]) -> None:
        super().__init__()
        self._on_made_up = on_made_up

    def install(self) -> None:
        # Each gets an object of its own: PyTorch's compiler, which meta tensors import, tells them apart.
        for name in ("Event", "Stream", "CUDAGraph", "graph", "device"):
            setattr(torch.cuda, name, type(name, (Inert,), {}))
        for name in ("stream", "current_stream", "manual_seed", "manual_seed_all", "reset_peak_memory_stats"):
            setattr(torch.cuda, name, returning(Inert()))
        if hasattr(torch, "accelerator"):
            stream = type("Stream", (Inert,), {"is_capturing": returning(False)})()
            torch.accelerator.current_stream = returning(stream)
        torch.profiler.profile = type("profile", (Inert,), {})
        torch.set_default_device, torch.testing.assert_close = returning(None), returning(None)
        torch.save = _saving_through_python(torch.save)
        torch.compile = lambda function=None, **_: function or (lambda inner: inner)
        generator = torch.Generator
        torch.Generator = type("Generator", (generator,), {"__new__": lambda *_, **__: generator()})

        gradients.install(self._entering)
        checkpoints.install()
        self.__enter__()

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = getattr(func, "__name__", ""), dict(kwargs or {})
        if name == "__get__":
            answers = {"is_cuda": True, "device": torch.device("cuda", 0)}
            return answers[func.__self__.__name__] if func.__self__.__name__ in answers else func(*args)
        if own := custom_operators.implementation_of(func):
            return self._entering(own)(*args, **kwargs)
        if name in ("cuda", "cpu", "pin_memory"):
            return args[0]
        if name == "data_ptr":
            return _address_of(args[0])
        if name in _COMPARISONS or name == "get_device":
            return (name in _COMPARISONS and not guesses.are_flipped) or 0
        if name == "_parse_to":  # how a module's `to` reads its arguments
            return (None, *func(*args, **kwargs)[1:])
        if name == "device":
            return func(*args, **kwargs)
        kwargs.pop("pin_memory", None)
        kwargs.pop("device", None)
        if name == "to":
            args = [args[0], *(getattr(item, "dtype", item) for item in args[1:] if not _is_device(item))]
            return func(*args, **kwargs) if args[1:] or kwargs else args[0]

        tensors = [leaf for leaf in tree_flatten((args, kwargs))[0] if isinstance(leaf, torch.Tensor)]
        if name in _FACTORIES and not any(tensor.dim() or tensor.is_meta for tensor in tensors):  # those are sizes
            generator = kwargs.pop("generator", None)
            shaped = func(*args, **kwargs, device="meta")
            if not _is_small(shaped):
                return shaped
            with contextlib.suppress(RuntimeError):  # not every dtype has a CPU kernel
                tensor = func(*args, **kwargs, **({"generator": generator} if generator else {}))
                return (
                    tensor.fill_(guesses.are_flipped)
                    if name.startswith("empty") and not tensor.requires_grad
                    else tensor
                )
            return shaped
        args, kwargs = autocast.cast(func, args, kwargs, lambda _: True)
        return self._run(func, args, kwargs, tensors)

    def _run(self, func: Any, args: Any, kwargs: dict[str, Any], tensors: list[Any]) -> Any:
        if not any(tensor.is_meta for tensor in tensors):
            try:
                return func(*args, **kwargs)
            except NotImplementedError:
                pass
        try:
            return func(*tree_map(gradients.to_meta, args), **tree_map(gradients.to_meta, kwargs))
        except (RuntimeError, TypeError):
            self._on_made_up()
            # A size may be computed from a lone number, so that must not look real.
            if getattr(func, "__name__", "") in _NUMBERS:
                if not args[0].is_floating_point() or func.__name__ in ("__int__", "__index__"):
                    raise
                return math.nan
            return func(*tree_map(_made_up, args), **tree_map(_made_up, kwargs))

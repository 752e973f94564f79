"""PyTorch with a GPU whose memory is the CPU's. Its own operations run on the CPU, whichever side a tensor is on."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterable
from typing import Any

import torch
import torch.utils._device

from ..no_gpu import autocast
from ..no_gpu.modes import ReenteredMode
from . import memory, precision
from .outputs import Outputs

_GPU = torch.device("cuda", 0)
_ANSWERS = {"device": _GPU, "is_cuda": True, "is_cpu": False}
_FRESH = {"empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided"}
_MOVES = {"to", "cuda", "cpu", "type_as"}
#: They ask for the address of each argument, and put it nowhere.
_LAUNCHERS = ("triton.", "torch.", "tilelang.", "tvm", "_tilescope_probe.")


def _tensors(values: Iterable[Any]) -> list[Any]:
    found = []
    for value in values:
        if isinstance(value, torch.Tensor):
            found.append(value)
        elif isinstance(value, (list, tuple)) and value and not isinstance(value[0], (int, float)):
            found += _tensors(value)
    return found


def _side_of(device: Any) -> str:
    return "cuda" if isinstance(device, int) else str(torch.device(device).type)


def _move(name: str, tensor: Any, *args: Any, copy: bool = False, **kwargs: Any) -> Any:
    if name in ("cuda", "cpu"):
        args, kwargs = (name,), {"memory_format": kwargs.get("memory_format", torch.preserve_format)}
    device, dtype, _, layout = torch._C._nn._parse_to(*args, **kwargs)
    if tensor.is_meta or (device is not None and device.type not in ("cuda", "cpu")):
        return tensor.to(*args, copy=copy, **kwargs)
    model = next(iter(_tensors([*args, *kwargs.values()])), tensor if device is None else None)
    is_for_gpu = device.type == "cuda" if model is None else memory.is_on_gpu(model)
    copies = copy or is_for_gpu != memory.is_on_gpu(tensor)
    moved = tensor.to(dtype or tensor.dtype, copy=copies, memory_format=layout or torch.preserve_format)
    return moved if is_for_gpu else memory.put_on_host(moved)


def _operate(func: Any, inputs: list[Any], args: Any, kwargs: dict[str, Any]) -> tuple[Any, list[Any]]:
    """Returns the result, and the tensors in it."""
    device = kwargs.get("device")
    if device is None and func in torch.utils._device._device_constructors():
        device = torch.utils._device.CURRENT_DEVICE
    side = _side_of(device) if device is not None else "cuda" if any(map(memory.is_on_gpu, inputs)) else "cpu"
    if device is not None and side == "cuda":
        kwargs["device"] = "cpu"
    pins = kwargs.pop("pin_memory", False)
    result = func(*args, **kwargs)
    if device is not None and inputs and result is inputs[0] and memory.is_on_gpu(result) != (side == "cuda"):
        result = result.clone()
    results = _tensors([result])
    for tensor in results if side == "cpu" else ():
        memory.put_on_host(tensor, pins)
    return result, results


class World(ReenteredMode):
    def __init__(self, outputs: Outputs) -> None:
        super().__init__()
        self._outputs = outputs

    def install(self) -> None:
        torch.autograd._engine_run_backward = self._entering(torch.autograd._engine_run_backward)
        start, register, from_numpy = threading.Thread.start, torch.library.Library.impl, torch.from_numpy

        def start_inside(thread: Any) -> None:
            thread.run = self._entering(thread.run)
            start(thread)

        def register_for_cpu(library: Any, name: Any, kernel: Any, dispatch_key: str = "", **options: Any) -> None:
            key = dispatch_key or library.dispatch_key
            if library.ns not in ("aten", "prims") and key in ("CUDA", "CompositeExplicitAutograd"):
                kernel, key = self._entering(kernel), key.replace("CUDA", "CPU")
                options["allow_override"] = True
            register(library, name, kernel, key, **options)

        setattr(threading.Thread, "start", start_inside)  # noqa: B010
        torch.library.Library.impl = register_for_cpu
        torch.from_numpy = lambda array: memory.put_on_host(from_numpy(array))
        self.__enter__()

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = getattr(func, "__name__", ""), dict(kwargs or {})
        if name == "__get__" and (asked := getattr(func.__self__, "__name__", "")) in _ANSWERS:
            return _ANSWERS[asked] if memory.is_on_gpu(args[0]) else func(*args)
        if name in ("device", "_parse_to"):
            return func(*args, **kwargs)
        if name == "get_device":
            return 0 if memory.is_on_gpu(args[0]) else -1
        if name == "is_pinned":
            return memory.is_pinned(args[0])
        if name == "pin_memory":
            return memory.put_on_host(args[0].clone(), pins=True)
        if name == "record_stream":
            return None
        if name == "data_ptr" and not sys._getframe(1).f_globals.get("__name__", "triton.").startswith(_LAUNCHERS):
            memory.addressed[id(args[0].untyped_storage())] = args[0].untyped_storage()

        inputs = _tensors([*args, *kwargs.values()])
        if name in _MOVES:
            result = _move(name, *args, **kwargs)
            results = [result]
        else:
            operands = inputs
            if torch.is_autocast_enabled():
                args, kwargs = autocast.cast(func, args, kwargs, memory.is_on_gpu)
                operands = _tensors([*args, *kwargs.values()])
            result, results = _operate(precision.as_on_gpu(name, func, operands), inputs, args, kwargs)
        if name in _FRESH and memory.is_on_gpu(result) and "out" not in kwargs:
            memory.make_fresh(result)
        elif self._outputs.has_gaps:
            self._outputs.note_operation(name, inputs, results)
        return result

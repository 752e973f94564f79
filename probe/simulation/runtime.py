"""`torch.cuda`, and the rest of PyTorch that asks for a GPU. Work is done at once, so streams order nothing."""

from __future__ import annotations

import collections
import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import torch

from ..base.protocol import Json
from ..no_gpu import checkpoints
from ..no_gpu.gpu_properties import pretend_gpu
from ..no_gpu.stand_ins import Inert, returning

_GPU = torch.device("cuda", 0)


class _Marker:
    """A stream or an event, at which all has always been done."""

    device, device_index = _GPU, 0

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    query = returning(True)
    synchronize = returning(None)


def _doing_nothing() -> Callable[..., Any]:
    return returning(contextlib.nullcontext())


def _streams_and_events(note_timing: Callable[[], None]) -> Json:
    class Event(_Marker):
        record, wait = returning(None), returning(None)

        def elapsed_time(self, end: Any) -> float:
            note_timing()
            return 1.0

    class Stream(_Marker, contextlib.nullcontext):  # type: ignore[type-arg]
        cuda_stream = stream_id = priority = 0
        enter_result = None
        wait_event, wait_stream, is_capturing = returning(None), returning(None), returning(False)

        def record_event(self, event: Any = None) -> Any:
            return event or Event()

    only = Stream()
    return {"Event": Event, "Stream": Stream, "current_stream": returning(only), "default_stream": returning(only)}


def _generators() -> Json:
    """The GPU's is the CPU's, so a seed gives other numbers than on a real one."""
    real, default = torch.Generator, torch.default_generator

    class Generator(real):  # type: ignore[misc, valid-type]
        def __new__(cls, device: Any = "cpu") -> Any:
            return real() if torch.device(device).type == "cpu" else real.__new__(cls)

        def __init__(self, device: Any = "cpu") -> None:
            pass

        device = _GPU

    torch.Generator = Generator
    return {
        "default_generators": (default,),
        "initial_seed": default.initial_seed,
        "manual_seed": lambda seed: default.manual_seed(int(seed)),
        "manual_seed_all": lambda seed: default.manual_seed(int(seed)),
        "get_rng_state": lambda *_, **__: default.get_state(),
        "set_rng_state": lambda state, *_, **__: default.set_state(state),
        "get_rng_state_all": lambda: [default.get_state()],
        "set_rng_state_all": lambda states: default.set_state(states[0]),
    }


@contextlib.contextmanager
def _profile(note_timing: Callable[[], None], *args: Any, **kwargs: Any) -> Iterator[Inert]:
    note_timing()
    yield Inert()


def install(gpu: Json, note_timing: Callable[[], None], refuse: Callable[[str], NoReturn]) -> None:
    pretend_gpu(torch, gpu)
    sizes = [f"{most}memory_{kind}" for most in ("", "max_") for kind in ("allocated", "reserved")]
    idle = ("init", "set_stream", "reset_peak_memory_stats", "reset_max_memory_allocated", "ipc_collect")
    streams = _streams_and_events(note_timing)
    cuda = {
        **streams,
        **_generators(),
        **{name: returning(0) for name in sizes},
        **{name: returning(None) for name in idle},
        "stream": _doing_nothing(),
        "device": type("device", (contextlib.nullcontext,), {}),
        "memory_stats": lambda *_: collections.defaultdict(int),
        "CUDAGraph": type("CUDAGraph", (), {"__init__": lambda *_, **__: refuse("CUDA graphs")}),
    }
    vars(torch.cuda).update(cuda)
    vars(torch.cuda.memory).update({name: cuda[name] for name in cuda.keys() & vars(torch.cuda.memory).keys()})
    vars(torch.cuda.nvtx).update(range_push=returning(0), range_pop=returning(0), mark=returning(None))
    vars(torch._C).update(_cuda_getCurrentRawStream=returning(0), _cuda_getDevice=returning(0))
    if hasattr(torch, "accelerator"):
        torch.accelerator.current_stream = streams["current_stream"]
    checkpoints.install()
    torch.profiler.profile = functools.partial(_profile, note_timing)
    # Its compiler would make code for the CPU. What it is given runs as it stands.
    torch.compile = lambda model=None, **_: model if model is not None else (lambda inner: inner)
    torch.serialization.register_package(1, returning(None), lambda data, place: data if "cuda" in place else None)

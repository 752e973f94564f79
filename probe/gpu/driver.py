"""CUDA's driver. Every dialect goes through it, and not every script has PyTorch."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

NOT_READY = 600
_L2_BYTES, _MAJOR, _MINOR = 38, 75, 76
_DEVICE_OF_POINTER = 9
_NON_BLOCKING = 1

_WAIT = b"""
.version 6.0
.target sm_52
.address_size 64
.visible .entry tilescope_wait(.param .u64 nanoseconds) {
    .reg .u64 %end, %now;
    .reg .pred %is_early;
    ld.param.u64 %end, [nanoseconds];
    mov.u64 %now, %globaltimer;
    add.u64 %end, %end, %now;
again:
    mov.u64 %now, %globaltimer;
    setp.lt.u64 %is_early, %now, %end;
    @%is_early bra again;
    ret;
}
"""


class GpuError(RuntimeError):
    """What the driver refuses, or what keeps a launch from being measured."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def is_present() -> bool:
    """It does not start the driver, before which a script may still choose its GPUs."""
    return any(map(os.path.exists, ("/dev/nvidiactl", "/dev/dxg")))  # WSL has the second


@functools.cache
def _function(name: str) -> Any:
    try:
        return getattr(ctypes.CDLL("libcuda.so.1"), name)
    except OSError as error:
        raise GpuError("NVIDIA's driver is not installed") from error
    except AttributeError as error:
        raise GpuError(f"this driver is too old to have {name}") from error


def status_of(name: str, *arguments: Any) -> int:
    return int(_function(name)(*(ctypes.c_uint64(each) if isinstance(each, int) else each for each in arguments)))


def call(name: str, *arguments: Any) -> None:
    if status := status_of(name, *arguments):
        text = ctypes.c_char_p()
        status_of("cuGetErrorString", status, ctypes.byref(text))
        raise GpuError((text.value or b"error %d" % status).decode(), status)


def ask(name: str, *arguments: Any, kind: Any = ctypes.c_uint64) -> Any:
    """For a function that answers through its first parameter."""
    answer = kind()
    call(name, ctypes.byref(answer), *arguments)
    return answer.value


def is_capturing(stream: int) -> bool:
    state = ctypes.c_int()
    return status_of("cuStreamIsCapturing", stream, ctypes.byref(state)) == 0 and state.value != 0


@contextlib.contextmanager
def allocated(size: int) -> Iterator[int]:
    address = ask("cuMemAlloc_v2", max(size, 1))
    try:
        yield address
    finally:
        status_of("cuMemFree_v2", address)


def read(address: int, size: int) -> bytearray:
    data = bytearray(size)
    call("cuMemcpy", (ctypes.c_char * size).from_buffer(data), address, size)
    return data


def write(address: int, data: bytearray) -> None:
    call("cuMemcpy", address, (ctypes.c_char * len(data)).from_buffer(data), len(data))
    call("cuCtxSynchronize")


class Device:
    """One GPU, in the context that the script uses it in."""

    def __init__(self, context: int) -> None:
        self.context = context
        number, name = ask("cuCtxGetDevice"), ctypes.create_string_buffer(256)
        call("cuDeviceGetName", name, len(name), number)
        self.name = name.value.decode(errors="replace")
        self.l2_bytes, major, minor = (ask("cuDeviceGetAttribute", key, number) for key in (_L2_BYTES, _MAJOR, _MINOR))
        self.arch = f"sm_{major}{minor}"

    @functools.cached_property
    def own_stream(self) -> int:
        return int(ask("cuStreamCreate", _NON_BLOCKING))

    @functools.cached_property
    def _wait(self) -> int:
        return int(ask("cuModuleGetFunction", ask("cuModuleLoadData", _WAIT), b"tilescope_wait"))

    def hold(self, stream: int, seconds: float) -> None:
        """Keeps the stream busy, so that what follows is queued before the GPU gets to it."""
        time = ctypes.c_uint64(int(seconds * 1e9))
        parameters = (ctypes.c_void_p * 1)(ctypes.addressof(time))
        call("cuLaunchKernel", self._wait, 1, 1, 1, 1, 1, 1, 0, stream, parameters, None)


_device: Callable[[int], Device] = functools.cache(Device)


def current_device(address: int = 0) -> Device:
    """A thread that has not used CUDA yet gets the context that the runtime would give it for that memory."""
    call("cuInit", 0)
    if not ask("cuCtxGetCurrent"):
        number = ask("cuPointerGetAttribute", _DEVICE_OF_POINTER, address) if address else 0
        call("cuCtxSetCurrent", ask("cuDevicePrimaryCtxRetain", number))
    return _device(ask("cuCtxGetCurrent"))


class Interval:
    """Two events around some work of a stream."""

    def __init__(self, stream: int) -> None:
        self._stream, self._start, self._end = stream, ask("cuEventCreate", 0), ask("cuEventCreate", 0)
        #: The GPU had to wait for the host, so the time is not the work's alone.
        self.has_gap = False

    def start(self) -> None:
        call("cuEventRecord", self._start, self._stream)

    def end(self) -> None:
        call("cuEventRecord", self._end, self._stream)
        self.has_gap = status_of("cuEventQuery", self._start) != NOT_READY

    def has_ended(self) -> bool:
        return status_of("cuEventQuery", self._end) != NOT_READY

    def seconds(self) -> float:
        """It waits, and may be asked once."""
        try:
            call("cuEventSynchronize", self._end)
            return float(ask("cuEventElapsedTime", self._start, self._end, kind=ctypes.c_float)) / 1000
        finally:
            for event in (self._start, self._end):
                status_of("cuEventDestroy_v2", event)

"""A launch as the driver sees it. Capturing it runs nothing, and lets changed code take the place of its kernels."""

from __future__ import annotations

import ctypes
import math
import re
from typing import Any

from . import driver
from .driver import Device, GpuError
from .launch import Launch

_RELAXED, _KERNEL_NODE = 2, 0
_REGISTERS, _DYNAMIC_SHARED, _CARVE_OUT, _LARGE_CLUSTERS = 4, 8, 9, 14
_SEES_OTHER_BLOCKS = re.compile(r"\batom\.|\bld\.[\w.:]*\b(volatile|acquire|relaxed|cv|cg|mmio)\b|\bcall\b")


class _Parameters(ctypes.Structure):
    _fields_ = (
        ("function", ctypes.c_uint64),
        ("grid", ctypes.c_uint32 * 3),
        ("block", ctypes.c_uint32 * 3),
        ("shared", ctypes.c_uint32),
        *((name, ctypes.c_uint64) for name in ("arguments", "extra", "kernel", "context")),
    )


class Node:
    """One kernel of the launch."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        given = self._parameters()
        self._function = given.function or driver.ask("cuKernelGetFunction", given.kernel)
        self.symbol: str = driver.ask("cuFuncGetName", self._function, kind=ctypes.c_char_p).decode()
        self.grid, self.threads, self._shared = tuple(given.grid), math.prod(given.block), given.shared
        self.registers = _attribute(self._function, _REGISTERS)

    def _parameters(self) -> _Parameters:
        found = _Parameters()
        driver.call("cuGraphKernelNodeGetParams_v2", self._handle, ctypes.byref(found))
        return found

    def _occupancy(self, function: int) -> int:
        return int(driver.ask("cuOccupancyMaxActiveBlocksPerMultiprocessor", function, self.threads, self._shared))

    def replace(self, module: int, shares_registers: bool, may_thin: bool) -> bool:
        """False if that might not end: blocks may wait for each other, and warps for each other's registers."""
        function = driver.ask("cuModuleGetFunction", module, self.symbol.encode())
        for key in (_DYNAMIC_SHARED, _CARVE_OUT, _LARGE_CLUSTERS):
            driver.status_of("cuFuncSetAttribute", function, key, _attribute(self._function, key))
        resident = self._occupancy(function)
        if resident != self._occupancy(self._function) and not (may_thin and resident):
            return False
        if shares_registers and _attribute(function, _REGISTERS) != self.registers:
            return False
        changed = self._parameters()
        changed.function, changed.kernel, changed.context = function, 0, 0
        driver.call("cuGraphKernelNodeSetParams_v2", self._handle, ctypes.byref(changed))
        return True


def _attribute(function: int, key: int) -> int:
    return int(driver.ask("cuFuncGetAttribute", key, function))


class Graph:
    def __init__(self, launch: Launch, device: Device) -> None:
        if not launch.takes_stream:
            raise GpuError("it is not given a stream to run on")
        self._launch, self._modules, self._runnable = launch, list[int](), 0
        handle = ctypes.c_uint64()
        driver.call("cuStreamBeginCapture_v2", device.own_stream, _RELAXED)
        try:
            #: What it has allocated for its outputs.
            self.result = launch.go(device.own_stream)
        except Exception as error:
            raise GpuError(f"it cannot be captured: {error}") from error
        finally:
            driver.call("cuStreamEndCapture", device.own_stream, ctypes.byref(handle))
        self._handle, count = handle.value, ctypes.c_size_t()
        driver.call("cuGraphGetNodes", self._handle, None, ctypes.byref(count))
        nodes = (ctypes.c_uint64 * count.value)()
        driver.call("cuGraphGetNodes", self._handle, nodes if nodes else None, ctypes.byref(count))
        self.nodes = [Node(node) for node in nodes if _kind_of(node) == _KERNEL_NODE]
        if not self.nodes:
            raise GpuError("it does not run on the stream that it is given")

    @classmethod
    def for_changing(cls, launch: Launch, device: Device) -> Graph:
        if launch.binary.code.obstacle:
            raise GpuError(launch.binary.code.obstacle)
        return cls(launch, device)

    def __enter__(self) -> Graph:
        return self

    def __exit__(self, *error: Any) -> None:
        if self._runnable:
            driver.status_of("cuCtxSynchronize")
            driver.status_of("cuGraphExecDestroy", self._runnable)
        driver.status_of("cuGraphDestroy", self._handle)
        for module in self._modules:
            driver.status_of("cuModuleUnload", module)

    def replace(self, node: Node, ptx: str) -> None:
        # ptxas takes only ASCII, and the line table may name any path.
        code, ptx = self._launch.binary.code, ptx.encode("ascii", "replace").decode()
        limited = _with_most_registers(ptx, node.symbol, min(-(-node.registers // 8) * 8, 255))
        for text, may_thin in ((ptx, False), (limited, False), (ptx, not _SEES_OTHER_BLOCKS.search(code.ptx))):
            self._modules.append(driver.ask("cuModuleLoadData", code.assemble(text)))
            if node.replace(self._modules[-1], "setmaxnreg" in ptx, may_thin):
                return
        raise GpuError("added instructions would change how many of its blocks run at once")

    def go(self, stream: int) -> None:
        self._runnable = self._runnable or driver.ask("cuGraphInstantiateWithFlags", self._handle, 0)
        driver.call("cuGraphLaunch", self._runnable, stream)


def _kind_of(node: int) -> int:
    kind = ctypes.c_int()
    driver.call("cuGraphNodeGetType", node, ctypes.byref(kind))
    return kind.value


def _with_most_registers(ptx: str, symbol: str, count: int) -> str:
    def limited(head: re.Match[str]) -> str:
        return re.sub(r"\.maxnreg\s+\d+", "", head[0]) + f".maxnreg {count}\n"

    return re.sub(rf"\.entry\s+{re.escape(symbol)}\s*\([^{{;]*(?={{)", limited, ptx)

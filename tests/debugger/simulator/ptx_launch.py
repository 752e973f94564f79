"""A launch of hand-written PTX, and the simulator's way to run one."""

import ctypes
import hashlib
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT))
from probe.simulation import engine  # noqa: E402
from probe.simulation.tensor_maps import TensorMap  # noqa: E402

BUILD = Path(os.environ.get("TILESCOPE_BINARY", ROOT / "build/bin/tilescope")).parents[1]
LIBRARY = os.environ.get("TILESCOPE_SIMULATOR", str(BUILD / "debugger/libtilescope_simulator.so"))


def noise(seed, count, dtype):
    """The same with every release of NumPy."""
    return np.frombuffer(hashlib.shake_128(seed.encode()).digest(count * np.dtype(dtype).itemsize), dtype).copy()


@dataclass
class Case:
    """The body has its thread's number in %t, and %in and %out point at the arrays. %map is the descriptor's address."""

    name: str
    body: str
    given: np.ndarray = field(default_factory=lambda: np.zeros(1024, np.uint32))
    result: np.ndarray = field(default_factory=lambda: np.zeros(1024, np.uint32))
    threads: int = 32
    blocks: int = 1
    cluster: int = 1
    #: Its address is 0 for the given array, and 1 for the result.
    tensor_map: TensorMap | None = None
    #: The float type of the results, whose NaNs all count as one.
    floats: str = ""
    #: Relative and absolute, as the PTX manual allows.
    error: tuple[float, float] | None = None
    functions: str = ""

    @property
    def ptx(self):
        return f"""
.version 8.7
.target sm_90a
.address_size 64
{self.functions}
.visible .entry k(.param .u64 given, .param .u64 result, .param .align 64 .b8 map[128])
{f".reqnctapercluster {self.cluster}" if self.cluster > 1 else ""}
{{
.shared .align 1024 .b8 s[40960];
.shared .align 8 .b64 bar[4];
.reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<160>, %t, %b, %s, %bar; .reg .b64 %d<40>, %in, %out, %map, %mine, %own;
ld.param.u64 %in, [given]; ld.param.u64 %out, [result]; mov.u64 %map, map; cvta.param.u64 %map, %map;
mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %s, s; mov.u32 %bar, bar;
mad.lo.u32 %r0, %b, {self.threads}, %t; mad.wide.u32 %mine, %r0, 4, %in; mad.wide.u32 %own, %r0, 4, %out;
{self.body}
ret;
}}
"""

    def line_of(self, text):
        return self.ptx[: self.ptx.index(text)].count("\n") + 1


def _aligned(array):
    room = np.zeros(array.nbytes + 256, np.uint8)
    copy = room[-room.ctypes.data % 256 :][: array.nbytes].view(array.dtype)
    copy[:] = array.ravel()
    return copy


def simulate(case, goes_on=lambda _: True, workers=2, counts=False):
    """Returns the result's array and the outcome, whose counts are by the line of the PTX."""
    arrays = [_aligned(case.given), _aligned(case.result)]
    buffers = [
        engine.Buffer(each.ctypes.data, each.nbytes, 0, index, each.itemsize) for index, each in enumerate(arrays)
    ]
    described = bytes(128)
    if case.tensor_map:
        described = TensorMap(
            **{**vars(case.tensor_map), "address": arrays[case.tensor_map.address].ctypes.data}
        ).encode()
        buffers[case.tensor_map.address].parameter = -1
    arguments = [*(bytes(ctypes.c_uint64(each.ctypes.data)) for each in arrays), described]
    shape = engine.Shape((case.blocks, 1, 1), (case.threads, 1, 1), (1, 1, 1), 0, 64, workers)
    launch = engine.Launch("k", shape, arguments, buffers)
    launch.groups.extend(range(case.ptx.count("\n") + 1 if counts else 0))
    return arrays[1], engine.Module(LIBRARY, case.ptx).run(launch, goes_on)

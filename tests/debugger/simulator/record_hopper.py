"""Runs every case on a Hopper GPU, through its driver, and writes what it gave: python record_hopper.py FILE

A form that the driver's assembler refuses is left out. Where results must be equal, only their digest is kept.
"""

import base64
import ctypes
import gzip
import hashlib
import json
import sys
from ctypes import byref, c_int, c_size_t, c_uint32, c_uint64, c_void_p

import group_cases
import lane_cases
import numpy as np

CASES = {case.name: case for case in lane_cases.cases() + group_cases.cases()}


def elements_of(case, result):
    """With one NaN for all, since the manual leaves their bits open."""
    if not case.floats:
        return result
    exponent, mantissa = lane_cases.FORMATS[case.floats]
    bits = result.view(f"u{(exponent + mantissa + 1) // 8}")
    ones = (1 << exponent + mantissa) - 1
    return np.where(
        bits & bits.dtype.type(ones) > (ones - 1 if case.floats == "e4m3" else ones >> mantissa << mantissa),
        bits.dtype.type(ones),
        bits,
    )


def summary(case, result):
    data = elements_of(case, result).tobytes()
    return base64.b64encode(data).decode() if case.error else hashlib.sha256(data).hexdigest()[:12]


class Driver:
    def __init__(self):
        self._library = ctypes.CDLL("libcuda.so.1")
        context, name = c_void_p(), ctypes.create_string_buffer(100)
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuDeviceGetName", name, 100, 0)
        self.name = name.value.decode()
        self._arrays = [c_uint64(), c_uint64()]
        for array in self._arrays:
            self.call("cuMemAlloc_v2", byref(array), c_size_t(1 << 20))

    def call(self, name, *arguments):
        if status := getattr(self._library, name)(*arguments):
            raise RuntimeError(f"{name} gave {status}")

    def _describe(self, described, place):
        def array(kind, values):
            return (kind * 5)(*values)

        tensor = (place, described.element, len(described.sizes), self._arrays[described.address])
        tensor += (array(c_uint64, described.sizes), array(c_uint64, described.strides))
        rest = (array(c_uint32, described.steps), described.interleave, described.swizzle, 0, described.fills_with_nan)
        if described.lower:
            corners = array(c_int, described.lower), array(c_int, described.upper)
            self.call("cuTensorMapEncodeIm2col", *tensor, *corners, *described.box, *rest)
        else:
            self.call("cuTensorMapEncodeTiled", *tensor, array(c_uint32, described.box), *rest)

    def run(self, case):
        module, function, result, room = c_void_p(), c_void_p(), case.result.copy(), np.zeros(256, np.uint8)
        if self._library.cuModuleLoadData(byref(module), case.ptx.encode()):
            return None
        self.call("cuModuleGetFunction", byref(function), module, b"k")
        for there, here in zip(self._arrays, (case.given, result)):
            self.call("cuMemcpyHtoD_v2", there, c_void_p(here.ctypes.data), c_size_t(here.nbytes))
        place = c_void_p(room.ctypes.data + -room.ctypes.data % 128)
        if case.tensor_map:
            self._describe(case.tensor_map, place)
        arguments = (c_void_p * 3)(*map(ctypes.addressof, self._arrays), place)
        self.call("cuLaunchKernel", function, case.blocks, 1, 1, case.threads, 1, 1, 0, None, arguments, None)
        self.call("cuMemcpyDtoH_v2", c_void_p(result.ctypes.data), self._arrays[1], c_size_t(result.nbytes))
        self.call("cuModuleUnload", module)
        return result


if __name__ == "__main__":
    driver = Driver()
    results = {name: driver.run(case) for name, case in CASES.items()}
    kept = {name: summary(CASES[name], result) for name, result in results.items() if result is not None}
    with gzip.GzipFile(sys.argv[1], "wb", mtime=0) as file:
        file.write(json.dumps({"version": 1, "gpu": driver.name, "results": kept}, indent=0).encode())
    print(f"{len(kept)} of {len(results)} cases are recorded")

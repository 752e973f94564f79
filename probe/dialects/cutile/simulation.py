"""cuTile's launches, for the simulator."""

from __future__ import annotations

import inspect
import os
import tempfile
from pathlib import Path
from typing import Any

from ...no_gpu import dlpack
from ...no_gpu.stand_ins import returning
from ...simulation.program import Call, Program
from ...simulation.simulator import Simulator
from ...toolchain import cuda_tools, elf, embedded_ptx, ptx_lines
from . import internals

#: From Hopper on, the driver adds TMA descriptors to the arguments, in a way that only it knows.
_NEWEST = 89


def install(simulator: Simulator) -> None:
    programs: dict[tuple[Any, str], tuple[Program, list[int]]] = {}
    arch = min(10 * simulator.gpu["major"] + simulator.gpu["minor"], _NEWEST)

    def launch(stream: Any, grid: Any, kernel: Any, values: Any, /, **_: Any) -> None:
        if any(isinstance(value, (list, tuple)) for value in values):
            simulator.refuse("cuTile kernels that take lists or tuples")
        if arch == _NEWEST and simulator.gpu["major"] > 8:
            simulator.note("older-target")
        signature = internals.signature(kernel, tuple(dlpack.mock_of(value) or value for value in values))
        key = (kernel, repr(signature.parameters))
        if key not in programs:
            programs[key] = _compile(simulator, kernel, signature, f"sm_{arch}")
        program, block = programs[key]
        x, y, z = [*grid, 1, 1][:3]
        call = Call((x, y, z), (block[0], block[1], block[2]))
        for name, wanted, value in zip(
            inspect.signature(internals.function_of(kernel)).parameters, signature.parameters, values
        ):
            _add(call, name, wanted, value)
        simulator.launch(program, call)

    internals.isolate()
    internals.watch_launches(returning(None), launch)


def _add(call: Call, name: str, wanted: Any, value: Any) -> None:
    if hasattr(wanted, "ndim"):
        if not getattr(value, "is_cuda", False):
            raise ValueError(f"The argument {name} of a cuTile kernel must be a PyTorch tensor on the GPU")
        call.add_pointer(value.data_ptr(), name, value)
        for number in (*value.shape, *value.stride()):
            call.add_integer(number)
    elif hasattr(wanted, "dtype"):
        call.add_float(value, str(wanted.dtype)) if isinstance(value, float) else call.add_integer(value)


def _compile(simulator: Simulator, kernel: Any, signature: Any, arch: str) -> tuple[Program, list[int]]:
    compiler = internals.Compile(kernel, signature, arch)
    compiler.trace()

    def build(path: Path) -> list[str]:
        with tempfile.TemporaryDirectory() as folder:
            path.write_bytes(compiler.cubin(os.path.join(folder, "remarks")))
        return internals.programs()

    path = simulator.builds.file("kernel.cubin", (compiler.bytecode(), arch, repr(kernel._compiler_options)), build)
    binary = elf.Cubin(path.read_bytes())
    lines, block = embedded_ptx.ptx_in(binary), binary.block(compiler.symbol())
    if not any(lines) or not block:
        simulator.refuse("what this tileiras makes, since that has no PTX")
    nvdisasm = cuda_tools.Toolkit("").find("nvdisasm")
    sass = cuda_tools.run([nvdisasm, "-c", "-gi", "-gp", str(path)], os.curdir, keeps_paths=True)
    ptx = embedded_ptx.with_line_table(lines, embedded_ptx.ptx_origins(sass))
    place_of = ptx_lines.places(ptx, internals.LIBRARY)
    code = internals.function_of(kernel).__code__
    return Program(
        simulator.load(ptx), compiler.symbol(), [(code.co_filename, code.co_firstlineno)], place_of, manages_shared=True
    ), block

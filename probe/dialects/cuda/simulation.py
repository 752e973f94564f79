"""Runs a CUDA program on the simulator: it is built as a library around a runtime of ours, and its `main` is called."""

from __future__ import annotations

import ctypes
import mmap
import os
import re
import sys
import tempfile
import traceback
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any, NoReturn

from ...base.failure import ProbeError
from ...simulation import engine
from ...simulation.program import Call, Program, Reached
from ...simulation.simulator import LaunchError, Simulator
from ...toolchain import cuda_tools, ptx_lines
from . import pipeline, runtime_source, sources

_INVALID_VALUE, _LAUNCH_FAILURE = 1, 719
_HOOKS = {
    "allocate": CFUNCTYPE(c_void_p, c_size_t),
    "release": CFUNCTYPE(c_int, c_void_p),
    "launch": CFUNCTYPE(c_int, c_char_p, POINTER(c_uint), c_size_t, POINTER(c_void_p)),
    "variable": CFUNCTYPE(c_void_p, c_char_p),
    "property": CFUNCTYPE(c_size_t, c_char_p),
}


def _or_end(hook: Callable[..., Any]) -> Callable[..., Any]:
    """ctypes would drop the exception, and the program would go on as if the call had worked."""

    def guarded(*arguments: Any) -> Any:
        try:
            return hook(*arguments)
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    return guarded


class _Runtime:
    def __init__(self, simulator: Simulator, ptx: str) -> None:
        self._simulator, self._ptx, self._module = simulator, ptx, simulator.load(ptx)
        self._place_of = ptx_lines.places(ptx, os.path.dirname(os.path.dirname(pipeline.toolkit().find("nvcc"))))
        self._allocations: dict[int, tuple[mmap.mmap, int]] = {}

    def allocate(self, size: int) -> int | None:
        if size > self._simulator.gpu["total_memory"]:
            return None
        region = mmap.mmap(-1, size + 1, mmap.MAP_PRIVATE)
        start = ctypes.addressof(ctypes.c_char.from_buffer(region))
        ctypes.memset(start, 0xFF, size)
        self._allocations[start] = region, size
        return start

    def release(self, start: int) -> int:
        return 0 if self._allocations.pop(start, None) else _INVALID_VALUE

    def variable(self, name: bytes) -> int:
        return self._module.address_of(name.decode())

    def property(self, name: bytes) -> int:
        if name == b"time":
            self._simulator.note("timing")
        return int(self._simulator.gpu.get(name.decode(), 1))

    def launch(self, kernel: bytes, sizes: Any, shared: int, values: Any) -> int:
        symbol = kernel.decode()
        (entry,) = re.finditer(rf"\.entry {re.escape(symbol)}\(([^)]*)\).*?(?:\.loc\b|\n}})", self._ptx, re.DOTALL)
        call = Call((sizes[0], sizes[1], sizes[2]), (sizes[3], sizes[4], sizes[5]), shared)
        for index, (bits, count) in enumerate(re.findall(r"\.[busf](\d+) [^,\[]*(?:\[(\d+)\])?", entry[1])):
            call.arguments.append(ctypes.string_at(values[index], int(bits) // 8 * int(count or 1)))
        addresses = [int.from_bytes(each, "little") if len(each) == 8 else 0 for each in call.arguments]
        for start, (_, size) in self._allocations.items():
            for index in [at for at, address in enumerate(addresses) if start <= address <= start + size] or [-1]:
                name = f"the bytes behind argument {index + 1}" if index >= 0 else "the bytes of an allocation"
                call.tensors.append(Reached(name, engine.Buffer(start, size, 0, index, 1)))
        place = self._place_of(self._ptx.count("\n", 0, entry.end()) + 1)
        ctypes.CDLL(None).fflush(None)
        try:
            self._simulator.launch(Program(self._module, symbol, place, self._place_of), call)
        except LaunchError as error:
            print(f"tilescope: {error}", file=sys.stderr)
            return _LAUNCH_FAILURE
        return 0


def _build(simulator: Simulator, source: str, flags: list[str]) -> tuple[Path, Path]:
    nvcc, arch = pipeline.toolkit().find("nvcc"), simulator.target["arch"].replace("sm_", "compute_")
    common = [nvcc, "-lineinfo", "-w", f"-gencode=arch={arch},code={arch}", "-Xcompiler", "-iquote.", *flags]

    def compile_(path: Path, options: list[str]) -> list[str]:
        # nvcc hands the names of files to a shell.
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "program.cu").write_text(text, encoding="utf-8", errors="surrogateescape")
            Path(folder, "runtime.cpp").write_text(runtime_source.SOURCE, encoding="utf-8")
            named = [word.format(folder) for word in ("{}/program.cu", "-o", "{}/made", *options)]
            cuda_tools.run([*common, *named], os.path.dirname(source), keeps_paths=True)
            path.write_bytes(Path(folder, "made").read_bytes())
            if "-ptx" in options:
                inputs[:] = [each for each in cuda_tools.prerequisites(f"{folder}/headers") if folder not in each]
        return [nvcc, *inputs]

    def link(path: Path) -> list[str]:
        return [
            str(ptx),
            *compile_(
                path,
                [
                    "{}/runtime.cpp",
                    "-shared",
                    "-cudart=none",
                    "-cudadevrt=none",
                    "-Xcompiler=-fPIC",
                    "-Xlinker=-Bsymbolic",
                ],
            ),
        ]

    inputs: list[str] = []
    text = sources.located(Path(source).read_text(encoding="utf-8-sig", errors="surrogateescape"), source)
    ptx = simulator.builds.file(
        "program.ptx", (text, common), lambda path: compile_(path, ["-ptx", "-MD", "-MF", "{}/headers"])
    )
    return ptx, simulator.builds.file("program.so", (text, common, runtime_source.SOURCE), link)


def run(simulator: Simulator, source: str, arguments: list[str], flags: list[str]) -> NoReturn:
    try:
        ptx, library = _build(simulator, source, flags)
        program = ctypes.CDLL(str(library))
    except ProbeError as error:
        sys.exit(f"{error.detail}\ntilescope: {error}")
    except OSError as error:
        simulator.refuse(f"the function {str(error).rpartition(': ')[2]}")
    if not hasattr(program, "main"):
        sys.exit(f"tilescope: {source} has no main function, so there is nothing to run")
    runtime = _Runtime(simulator, ptx.read_text(encoding="utf-8", errors="replace"))
    hooks = [kind(_or_end(getattr(runtime, name))) for name, kind in _HOOKS.items()]
    (c_void_p * len(hooks)).in_dll(program, "tilescopeHooks")[:] = [ctypes.cast(hook, c_void_p).value for hook in hooks]
    words = [os.fsencode(word) for word in (source, *arguments)]
    sys.exit(program.main(len(words), (c_char_p * (len(words) + 1))(*words)))

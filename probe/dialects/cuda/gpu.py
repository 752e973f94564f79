"""Runs a CUDA program on a GPU: it is built as a library whose launches come to us first, and its `main` is called."""

from __future__ import annotations

import ctypes
import functools
import os
import re
import sys
import tempfile
import traceback
from collections.abc import Iterator
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_void_p
from pathlib import Path
from typing import Any, NoReturn

from ...base.failure import ProbeError
from ...gpu import driver
from ...gpu.launch import Binary, Code, Launch, Tensor, allocation_at, assembler, disassemble
from ...gpu.session import Session
from ...toolchain import cuda_tools, ptx_functions
from . import pipeline, sources

_WRAPPED = ("cudaLaunchKernel", "__cudaLaunchKernel", "cudaLaunchCooperativeKernel", "cudaLaunchKernelExC")
_WRAPPERS = r"""
#include <cuda_runtime_api.h>
#include <functional>
#include <map>
using Go = std::function<cudaError_t(cudaStream_t)>;
static std::map<const void*, const char*>& names() { static std::map<const void*, const char*> all; return all; }
extern "C" {
int (*tilescopeLaunch)(const char* kernel, const unsigned* grid, void** arguments, cudaStream_t stream, const Go* go);
int tilescopeGo(const Go* go, cudaStream_t stream) { return (*go)(stream); }
static cudaError_t follow(const void* stub, dim3 grid, void** arguments, cudaStream_t stream, const Go& go)
{
    const auto name = names().find(stub);
    return name == names().end() || !tilescopeLaunch
        ? go(stream) : cudaError_t(tilescopeLaunch(name->second, &grid.x, arguments, stream, &go));
}
#define WRAP(name) cudaError_t __real_##name(const void*, dim3, dim3, void**, size_t, cudaStream_t); \
    cudaError_t __wrap_##name(const void* f, dim3 grid, dim3 block, void** list, size_t shared, cudaStream_t stream) \
    { return follow(f, grid, list, stream, \
                    [&](cudaStream_t on) { return __real_##name(f, grid, block, list, shared, on); }); }
WRAP(cudaLaunchKernel) WRAP(cudaLaunchCooperativeKernel)
#if CUDART_VERSION >= 13000
WRAP(__cudaLaunchKernel)
cudaError_t __real___cudaGetKernel(const void**, const void*);
cudaError_t __wrap___cudaGetKernel(const void** kernel, const void* stub)
{
    const cudaError_t error = __real___cudaGetKernel(kernel, stub);
    if (!error && names().count(stub)) names()[*kernel] = names()[stub];
    return error;
}
#endif
cudaError_t __real_cudaLaunchKernelExC(const cudaLaunchConfig_t*, const void*, void**);
cudaError_t __wrap_cudaLaunchKernelExC(const cudaLaunchConfig_t* given, const void* f, void** list)
{
    cudaLaunchConfig_t own = *given;
    return follow(f, own.gridDim, list, own.stream,
                  [&](cudaStream_t on) { own.stream = on; return __real_cudaLaunchKernelExC(&own, f, list); });
}
void __real___cudaRegisterFunction(void**, const char*, char*, const char*, int, void*, void*, void*, void*, int*);
void __wrap___cudaRegisterFunction(void** a, const char* stub, char* b, const char* name, int c, void* d, void* e,
                                   void* f, void* g, int* h)
{ names()[stub] = name; __real___cudaRegisterFunction(a, stub, b, name, c, d, e, f, g, h); }
}
"""
_HOOK = CFUNCTYPE(c_int, c_char_p, POINTER(ctypes.c_uint), POINTER(c_void_p), c_void_p, c_void_p)
#: Each copy of the code has variables of its own, but for the compiler's, which never change.
_VARIABLE = re.compile(
    r"^(?:\.\w+ )*\.(?:global|const) [^=;]*? (?!\$str|__cudart|__unnamed)([\w$]+)(?:\[\d*\])* *[=;]", re.MULTILINE
)


def _build(source: str, text: str, flags: list[str], folder: str) -> Code:
    nvcc = pipeline.toolkit().find("nvcc")
    Path(folder, "program.cu").write_text(sources.located(text, source), encoding="utf-8", errors="surrogateescape")
    Path(folder, "wrappers.cpp").write_text(_WRAPPERS, encoding="utf-8")
    wrapped = ",".join(f"--wrap={name}" for name in (*_WRAPPED, "__cudaGetKernel", "__cudaRegisterFunction"))
    has_arch = any(re.match(r"--?(arch|gencode|gpu-architecture|generate-code)", flag) for flag in flags)
    arch = driver.current_device().arch
    arch += "a" if int(arch[3:]) >= 90 else ""
    options = [
        "-lineinfo",
        "-w",
        "-Xcompiler",
        "-iquote.",
        *([] if has_arch else [f"-gencode=arch=compute{arch[2:]},code={arch}"]),
    ]
    # pip's toolkit keeps its libraries in lib, where nvcc does not look.
    options += ["-L", os.path.join(os.path.dirname(os.path.dirname(nvcc)), "lib"), "--keep", "--keep-dir", folder]
    options += ["-shared", "-Xcompiler=-fPIC", f"-Xlinker=-Bsymbolic,{wrapped}", *flags, "-o", f"{folder}/program.so"]
    cuda_tools.run(
        [nvcc, *options, f"{folder}/program.cu", f"{folder}/wrappers.cpp"], os.path.dirname(source), keeps_paths=True
    )
    ptx = cuda_tools.with_plain_paths(max(Path(folder).glob("program*.ptx")).read_text("utf-8", "replace"))
    cubin = max((each for each in Path(folder).glob("program*.cubin") if "dlink" not in each.name), default=None)
    variable = _VARIABLE.search(ptx)
    return Code(
        lambda: ptx,
        lambda: disassemble(cubin.read_bytes(), "-gi") if cubin else "",
        assembler(pipeline.toolkit(), arch, flags),
        obstacle=f"a copy of its code would not share the variable {sources.function_name(variable[1])}"
        if variable
        else "",
    )


def _allocations(ptx: str, symbol: str, values: Any) -> Iterator[tuple[str, Tensor | None]]:
    """Those that its arguments point into, also from inside a structure."""
    (entry,) = re.finditer(rf"\.entry {re.escape(symbol)}\(([^)]*)\)", ptx)
    for index, (bits, count) in enumerate(re.findall(r"\.[busf](\d+) [^,\[]*(?:\[(\d+)\])?", entry[1])):
        words = int(bits) // 8 * int(count or 1) // 8
        for word, address in enumerate((ctypes.c_uint64 * words).from_address(values[index])):
            yield "", allocation_at(f"argument {index + 1}" + (f", word {word}" if words > 1 else ""), address)


def run(session: Session, source: str, arguments: list[str], flags: list[str], scratch: str) -> NoReturn:
    folder = tempfile.mkdtemp(dir=scratch)
    text = session.texts.get(source) or Path(source).read_text(encoding="utf-8-sig", errors="surrogateescape")
    try:
        code = _build(source, text, flags, folder)
        program = ctypes.CDLL(f"{folder}/program.so")
    except (ProbeError, OSError, driver.GpuError) as error:
        sys.exit(f"{getattr(error, 'detail', '')}\ntilescope: {error}".strip())
    if not hasattr(program, "main"):
        sys.exit(f"tilescope: {source} has no main function, so there is nothing to run")
    program.tilescopeGo.argtypes = (c_void_p, c_void_p)

    @functools.cache
    def binary_of(symbol: str) -> Binary:
        function, places = (
            next(each for each in ptx_functions.functions(code.ptx) if each.name == symbol),
            code.places(),
        )
        place = next((places[each.line][:1] for each in function.statements if places[each.line]), [(source, 1)])
        return Binary(sources.function_name(symbol), place, lambda: code)

    def launch(kernel: bytes, grid: Any, values: Any, stream: int | None, go: int) -> int:
        try:
            tensors = list(_allocations(code.ptx, kernel.decode(), values))
            again = functools.partial(program.tilescopeGo, go)
            return int(session.launch(Launch(binary_of(kernel.decode()), tensors, stream or 0, again, grid=grid[:3])))
        except BaseException:  # ctypes would drop it, and the program would go on as if the launch had worked
            traceback.print_exc()
            os._exit(1)

    hook = _HOOK(launch)
    c_void_p.in_dll(program, "tilescopeLaunch").value = ctypes.cast(hook, c_void_p).value
    words = [os.fsencode(word) for word in (source, *arguments)]
    status = program.main(len(words), (c_char_p * (len(words) + 1))(*words))
    ctypes.CDLL(None).fflush(None)
    sys.exit(status)

"""cuTile's private API. All that differs between its releases, from 1.5 on, is here."""

from __future__ import annotations

import contextlib
import ctypes
import dataclasses
import functools
import inspect
import os
import re
import sys
import tempfile
import types
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import cuda.tile as ct
from cuda.tile import _compile
from cuda.tile._cext import default_tile_context
from cuda.tile._ir.scope import LocalScope
from cuda.tile._ir.type import ArrayTy, LooselyTypedScalar, TileTy
from cuda.tile.compilation import CallingConvention, KernelSignature

from ...base.failure import ProbeError
from ...base.protocol import Json
from ...no_gpu.dlpack import MockTensor
from ...user_code.stages import Chain
from . import driver

LIBRARY = os.path.dirname(ct.__file__) + os.sep

#: Where an environment keeps a tileiras of another release than its nvcc: each needs its own ptxas and NVVM.
_OWN_TILEIRAS = os.path.join(sys.prefix, "tileiras", "nvidia", "cu13", "bin", "tileiras")


def offer_own_tileiras() -> None:
    if os.access(_OWN_TILEIRAS, os.X_OK):
        _compile._find_pip_tileiras = lambda: _OWN_TILEIRAS


def isolate() -> None:
    """In a worker: no driver, no cache, and no files outside its folder."""
    offer_own_tileiras()
    loader = types.ModuleType("cuda.tile._load_libcuda")
    vars(loader)["cuGetProcAddress_v2_ptrptr"] = ctypes.addressof(driver.get_proc_address)
    sys.modules[loader.__name__] = loader
    config = default_tile_context.config
    config.temp_dir, config.cache_dir, config.enable_crash_dump = tempfile.gettempdir(), None, False
    _compile.CUDA_TILE_DUMP_BYTECODE = _compile.CUDA_TILE_DUMP_TILEIR = None


def tileiras() -> str:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return str(_compile._find_compiler_bin().path)
        except FileNotFoundError as error:
            reasons = "\n".join(str(warning.message) for warning in caught)
            advice = f"pip install --no-deps --target {os.path.join(sys.prefix, 'tileiras')}"
            advice += " 'nvidia-cuda-tileiras==13.5.*' 'nvidia-cuda-nvcc==13.5.*' 'nvidia-nvvm==13.5.*'"
            problem = "differs in version from nvcc" if reasons else "not found"
            raise ProbeError("missing-tool", f"tileiras {problem}: {advice}", reasons) from error


def programs() -> list[str]:
    """Those that a compile runs, or would if they appeared."""
    found = [_OWN_TILEIRAS]
    with contextlib.suppress(ProbeError):
        folder = os.path.dirname(tileiras())
        found += [os.path.join(folder, name) for name in ("tileiras", "tileirdisasm", "ptxas")]
    return found


def describe() -> list[Json]:
    offer_own_tileiras()
    compiler = {"name": "cuTile", "version": ct.__version__, "path": LIBRARY.rstrip(os.sep)}
    try:
        path = tileiras()
    except ProbeError as error:
        return [compiler, {"name": "tileiras", "problem": str(error)}]
    version = re.search(r"\bV(\d[\d.]*)", _compile._get_compiler_version_string() or "")
    return [compiler, {"name": "tileiras", "version": version[1] if version else "", "path": path}]


def function_of(kernel: Any) -> Any:
    return kernel._pyfunc


def chain_of(location: Any) -> Chain:
    return () if location is None else (*chain_of(location.call_site), (location.filename or "", location.line or 0))


def dtype_name(dtype: Any) -> str:
    name = str(dtype).removesuffix("_")
    pointer = re.fullmatch(r"pointer\[(\w+).*", name)
    return f"*{pointer[1]}" if pointer else name


def signature(kernel: Any, values: tuple[Any, ...]) -> Any:
    """As a launch derives it, in the oldest calling convention that can pass these values."""
    names = [f"cutile_python_v{version}" for version in range(1, 10)]
    *older, newest = (getattr(CallingConvention, name)() for name in names if hasattr(CallingConvention, name))
    for convention in older:
        with contextlib.suppress(Exception):
            return _with_tfloat32(KernelSignature.from_kernel_args(kernel, values, convention), values)
    return _with_tfloat32(KernelSignature.from_kernel_args(kernel, values, newest), values)


def _with_tfloat32(found: Any, values: tuple[Any, ...]) -> Any:
    """DLPack calls such an array float32."""
    parameters = list(found.parameters)
    for index, value in enumerate(values):
        if isinstance(value, MockTensor) and value.dtype == "tfloat32":
            parameters[index] = dataclasses.replace(parameters[index], dtype=ct.tfloat32)
    return KernelSignature(parameters, found.calling_convention)


@contextlib.contextmanager
def watching_assignments(note: Callable[[str, Chain, Json], None]) -> Iterator[None]:
    """`note` gets the name, the place and the type of each tile or array that a statement assigns."""
    if not hasattr(LocalScope, "store_local_variable"):
        with _watching_old_assignments(note):
            yield
        return
    store = LocalScope.store_local_variable

    def noting(scope: Any, index: int, value: Any, location: Any) -> None:
        store(scope, index, value, location)
        # Parameters, and the values that meet after a branch or a loop, are stored by other callers.
        if sys._getframe(2).f_code.co_name == "store_local":
            name, described = scope.local_variable_name(index), _describe(value)
            if described and name.isidentifier():
                note(name, chain_of(location), described)

    LocalScope.store_local_variable = noting
    try:
        yield
    finally:
        LocalScope.store_local_variable = store


@contextlib.contextmanager
def _watching_old_assignments(note: Callable[[str, Chain, Json], None]) -> Iterator[None]:
    """Up to 1.8 a variable is first renewed, and then given its value."""
    redefine = LocalScope.redefine

    def noting(scope: Any, index: int, location: Any) -> Any:
        storing = sys._getframe(1)
        if storing.f_code.co_name == "store_var" and sys._getframe(2).f_code.co_name == "store_var_impl":
            name, described = scope._local_names[index], _describe(storing.f_locals["value"])
            if described and name.isidentifier():
                note(name, chain_of(location), described)
        return redefine(scope, index, location)

    LocalScope.redefine = noting
    try:
        yield
    finally:
        LocalScope.redefine = redefine


def _describe(value: Any) -> Json | None:
    kind = value.try_get_type()
    if isinstance(kind, TileTy) and not isinstance(value.get_loose_type(), LooselyTypedScalar):
        return {"shape": list(kind.shape), "dtype": dtype_name(kind.dtype), "scope": "tile"}
    if isinstance(kind, ArrayTy):
        return {"shape": ["?"] * kind.ndim, "dtype": dtype_name(kind.dtype), "scope": "global"}
    return None


class Compile:
    """One specialisation of a kernel. `trace` comes first."""

    def __init__(self, kernel: Any, specialisation: Any, arch: str) -> None:
        self._run = functools.partial(
            _compile.compile_tile, kernel._annotated_function, [specialisation], arch, kernel._compiler_options
        )
        self._traced: Any = None

    def trace(self) -> None:
        try:
            tileiras()
            version = None
        except ProbeError:
            version = _compile._SUPPORTED_VERSIONS[-1]  # the types can be had without it
        self._traced = self._run(
            bytecode_version=version, return_final_ir=True, return_bytecode=True, return_cubin=False
        )

    def symbol(self) -> str:
        return str(self._traced.kernel_signatures[0].symbol)

    def bytecode(self) -> bytes:
        return bytes(self._traced.bytecode)

    def front_end_ir(self) -> str:
        """With a comment `// FILE:LINE:COLUMN` on each operation."""
        return str(self._traced.final_ir[0].to_string(include_loc=True))

    def cubin(self, remarks: str) -> bytes:
        """Has tileiras write its remarks to that file, if it is new enough to have any."""
        tileiras()
        assemble = _compile.compile_cubin
        if hasattr(_compile, "_tileiras_supports_remarks") and _compile._tileiras_supports_remarks(
            tempfile.gettempdir()
        ):
            _compile.compile_cubin = lambda *args, **rest: assemble(*args, **{**rest, "remarks_output_file": remarks})
        try:
            # Earlier releases always ask for lines.
            has_choice = "debug_info" in inspect.signature(_compile.compile_tile).parameters
            return bytes(self._run(**({"debug_info": "line"} if has_choice else {})).cubin)
        finally:
            _compile.compile_cubin = assemble


def compile_again(kernel: Any, values: tuple[Any, ...], arch: str) -> bytes:
    """The cubin that a launch with these values has got."""
    try:
        compiler = Compile(kernel, signature(kernel, values), arch)
        compiler.trace()
        with tempfile.TemporaryDirectory() as folder:
            return compiler.cubin(os.path.join(folder, "remarks"))
    except (ct.TileError, TypeError, ValueError) as error:
        raise ProbeError("compiler", f"cuTile cannot compile it again: {error}") from error


def watch_definitions(on_definition: Callable[[Any], object]) -> None:
    define = ct.kernel.__init__

    def noting(kernel: Any, function: Any = None, /, **options: Any) -> None:
        define(kernel, function, **options)
        on_definition(function)

    ct.kernel.__init__ = noting


def watch_launches(
    on_definition: Callable[[Any], object],
    on_launch: Callable[..., None],
    on_search: Callable[[Any, Iterable[tuple[Any, Any]]], object] = lambda *_: None,
) -> None:
    """`on_launch` takes the place of `ct.launch`. A search for the best configuration tries the first only.

    `on_search` gets its kernel, and the grid and the arguments of each configuration.
    """

    def search(search_space: Any, stream: Any, grid_fn: Any, kernel: Any, args_fn: Any, *_: Any, **__: Any) -> Any:
        config, *others = search_space
        first = kernel if isinstance(kernel, ct.kernel) else kernel(config)
        on_search(first, ((grid_fn(each), args_fn(each)) for each in (config, *others)))
        on_launch(stream, grid_fn(config), first, args_fn(config))
        best = ct.tune.Measurement(config=config, mean_us=1.0, num_samples=1, error_margin_us=0.0)
        return ct.tune.TuningResult(best=best, successes=[best], failures=[])

    watch_definitions(on_definition)
    ct.launch = on_launch
    ct.tune.exhaustive_search = search

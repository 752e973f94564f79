"""Every use of Triton's private API. All that differs between its releases, from 3.3 on, is here."""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib
import importlib.util
import inspect
import io
import math
import os
import re
import subprocess
import sys
import tempfile
import types
from collections.abc import Callable
from typing import Any

import triton
import triton.compiler
import triton.runtime.cache
from triton.backends.compiler import GPUTarget
from triton.compiler.code_generator import CodeGenerator
from triton.compiler.compiler import make_backend
from triton.runtime import driver
from triton.runtime.autotuner import Autotuner, Heuristics
from triton.runtime.jit import JITFunction

from ...base.failure import ProbeError
from ...base.import_hooks import hidden
from ...base.protocol import Json
from ...base.sharing import Shared, digest
from ...base.stamps import stamp
from ...no_gpu.stand_ins import returning, run_once
from ...toolchain import ptx_lines

LIBRARY = os.path.dirname(triton.__file__) + os.sep


def _optional(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


# 3.3 has neither: it reads the environment where it needs it, and has no descriptors on the host.
knobs = _optional("triton.knobs")
TensorDescriptor = getattr(_optional("triton.tools.tensor_descriptor"), "TensorDescriptor", None)
_nvidia: Any = importlib.import_module("triton.backends.nvidia.compiler")
_gluon_builder = getattr(
    getattr(importlib.import_module("triton._C.libtriton"), "gluon_ir", None), "GluonOpBuilder", None
)
#: From 3.6.
GIVES_LAYOUTS = hasattr(_gluon_builder, "to_linear_layout")

_LARGEST_BUFFER = 2**31 - 1
_MOST_CONFIGURATIONS = 16


@functools.cache
def preload() -> None:
    """Does in the server what each worker would repeat. None of it starts a thread."""
    with contextlib.suppress(ImportError):
        importlib.import_module("triton.experimental.gluon.language")
    for name in ("ptxas", "ptxas_blackwell"):
        program(name)


def _program(name: str) -> tuple[str, str]:
    """The path and the version of one of the NVIDIA programs that come with Triton. Both are "" if there is none."""
    try:
        found = getattr(knobs.nvidia, name) if knobs else None
        path, version = (found.path, found.version) if found else _nvidia._path_to_binary(name.replace("_", "-"))
        return str(path), str(version)
    except (RuntimeError, AttributeError, OSError):
        return "", ""


def program(name: str) -> str:
    return _program(name)[0]


def describe() -> list[Json]:
    tools = [{"name": "Triton", "version": triton.__version__, "path": LIBRARY.rstrip(os.sep)}]
    for name in ("ptxas", "ptxas_blackwell", "nvdisasm"):
        shown, (path, version) = f"{name.replace('_', '-')} (Triton's)", _program(name)
        if path:
            tools.append({"name": shown, "path": path, "version": version})
        elif name != "ptxas_blackwell" or hasattr(type(getattr(knobs, "nvidia", None)), name):
            tools.append({"name": shown, "problem": f"{name} not found: pip install --force-reinstall triton"})
    return tools


def make_target(description: Json) -> Any:
    """Triton adds the suffix of `sm_90a` itself, wherever there is one."""
    nvidia = re.fullmatch(r"sm_(\d+)[af]?", str(description.get("arch")))
    amd = re.fullmatch(r"gfx(9|1\d)[\da-f]{2}", str(description.get("mcpu")))
    if description["kind"] == "cuda" and nvidia:
        return GPUTarget("cuda", int(nvidia[1]), 32)
    if description["kind"] == "hip" and amd:
        return GPUTarget("hip", amd[0], 64 if amd[1] == "9" else 32)
    raise ProbeError("target", "Triton compiles for NVIDIA and AMD GPUs: choose a target such as sm_90a or gfx942")


def driver_for(target: Any, gpu: Json) -> Any:
    """It only answers questions."""
    properties = {
        "max_shared_mem": gpu.get("shared_memory_per_block_optin"),
        "max_num_regs": gpu.get("regs_per_multiprocessor"),
        "max_threads_per_sm": gpu.get("max_threads_per_multi_processor"),
        "multiprocessor_count": gpu.get("multi_processor_count"),
        "warpSize": target.warp_size,
        "arch": target.arch,
    }
    return types.SimpleNamespace(
        get_current_target=returning(target),
        get_current_device=returning(0),
        get_current_stream=returning(0),
        get_benchmarker=returning(run_once),
        get_active_torch_device=lambda: importlib.import_module("torch").device("cuda", 0),
        get_device_interface=lambda: importlib.import_module("torch").cuda,
        utils=types.SimpleNamespace(get_device_properties=returning(properties)),
    )


def stand_in_for_gpu(target: Any, gpu: Json) -> None:
    """Also keeps Triton from reading or writing any cache."""
    driver.set_active(driver_for(target, gpu))
    if knobs:
        knobs.cache.dir = tempfile.mkdtemp()
        knobs.cache.manager_class = None
        knobs.runtime.interpret = False
        for name in ("disable_line_info", "dump_ir", "override", "front_end_debugging"):
            setattr(knobs.compilation, name, False)
    else:
        os.environ["TRITON_CACHE_DIR"] = tempfile.mkdtemp()
        for name in ("CACHE_MANAGER", "INTERPRET", "DISABLE_LINE_INFO", "KERNEL_DUMP", "KERNEL_OVERRIDE"):
            os.environ.pop(f"TRITON_{name}", None)
    # The key of a cache that is thrown away is not worth a hash of the whole library.
    triton.runtime.cache.triton_key = triton.compiler.compiler.triton_key = returning(triton.__version__)

    backend = type(make_backend(target))
    if hasattr(backend, "is_within_2gb"):
        # Triton's own imports PyTorch before it looks at the argument.
        within = backend.is_within_2gb
        backend.is_within_2gb = staticmethod(
            lambda value: value.ptr_range() <= _LARGEST_BUFFER if hasattr(value, "ptr_range") else within(value)
        )


def variables() -> list[str]:
    """The environment variables that steer a compile. Triton reads them in C, where a manifest does not see it."""
    if not knobs:
        return ["TRITON_DEBUG", "TRITON_F32_DEFAULT", "TRITON_DEFAULT_FP_FUSION", "DISABLE_LLVM_OPT", "DISABLE_MMA_V3"]
    groups = (knobs.compilation, knobs.language, knobs.runtime, knobs.nvidia, knobs.amd)
    return [knob.key for group in groups for knob in vars(type(group)).values() if isinstance(knob, knobs.env_base)]


class Kernel:
    """A `@triton.jit` function, with the autotuners and heuristics around it."""

    def __init__(self, value: Any) -> None:
        self._wrappers: list[Any] = []
        while not isinstance(value, JITFunction):
            self._wrappers += [value] if isinstance(value, (Autotuner, Heuristics)) else []
            # Libraries add wrappers of their own, which keep the kernel as Triton's do.
            inner = getattr(value, "fn", None) or getattr(value, "__wrapped__", None)
            if inner is None or inner is value:
                raise ProbeError("not-reached", "Its decorators do not leave a @triton.jit function")
            value = inner
        self.jit = value
        self.function = value.fn
        self.parameters = inspect.signature(self.function).parameters
        #: The parameters that heuristics fill in.
        self.computed = {name for each in self._wrappers if isinstance(each, Heuristics) for name in each.values}
        tuners = [each for each in self._wrappers if isinstance(each, Autotuner)]
        self.is_tuned = bool(tuners)
        self.tuned = {name for each in tuners for configuration in each.configs for name in configuration.kwargs}
        self.is_hooked = any(configuration.pre_hook for each in tuners for configuration in each.configs)

    def configurations(self, values: Json) -> list[Any]:
        """Those that its tuner would try for the values, of which the tuned ones are left out."""
        for tuner in (each for each in self._wrappers if isinstance(each, Autotuner)):
            tuned = {name for each in tuner.configs for name in each.all_kwargs()}
            given = {name: value for name, value in values.items() if name not in tuned}
            return _remaining(tuner, given, given)
        return []

    def by_name(self, args: tuple[Any, ...]) -> Json:
        named: Json = {}
        for index, (name, parameter) in enumerate(list(self.parameters.items())[: len(args)]):
            if parameter.kind is parameter.VAR_POSITIONAL:
                return {**named, name: args[index:]}
            named[name] = args[index]
        return named

    def compile(self, values: Json, choose: Callable[[list[Any], Json], Any], bound: Callable[[Json], None]) -> None:
        """Takes the way of a real launch up to the loading of the binary, with one configuration for each tuner.

        A given value overrides a configuration's and a heuristic's. `bound` gets the values that reach the binder.
        """
        named, positional = dict(values), list[Any]()
        if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in self.parameters.values()):
            for name, parameter in self.parameters.items():
                if parameter.kind is parameter.VAR_POSITIONAL:
                    positional += named.pop(name, ())
                    break
                positional.append(named.pop(name, parameter.default))
        required = [n for n, p in self.parameters.items() if p.default is p.empty and p.kind != p.VAR_POSITIONAL]
        if missing := [name for name in required if name not in values.keys() | self.computed | self.tuned]:
            raise ProbeError("argument", f"{self.function.__name__} needs a value for {', '.join(missing)}")

        def tune(tuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            configuration = choose(_remaining(tuner, {**self.by_name(args), **kwargs}, kwargs), values)
            return _run_with(tuner, configuration, args, kwargs)

        def bind(*args: Any, **kwargs: Any) -> Any:
            bound({name: value for name, value in kwargs.items() if name in self.parameters})
            return run(*args, **kwargs)

        for wrapper in self._wrappers:
            if isinstance(wrapper, Autotuner):
                wrapper.run = functools.partial(tune, wrapper)
            else:
                wrapper.values = {name: rule for name, rule in wrapper.values.items() if name not in values}
        run, self.jit.run = self.jit.run, bind
        # At its first use Triton 3.6's binder imports PyTorch if it can, which takes seconds.
        with hidden("torch"):
            triton.runtime.jit.mangle_type(0)
        defaults = {name: p.default for name, p in self.parameters.items() if p.default is not p.empty}
        for name in defaults.keys() - self.tuned - self.computed if not positional else ():
            named.setdefault(name, defaults[name])
        (self._wrappers or [self.jit])[0].run(*positional, grid=None, warmup=True, **named)


def _remaining(tuner: Any, named: Json, kwargs: Json) -> list[Any]:
    """The configurations that the tuner would try."""
    if len(tuner.configs) == 1:
        return list(tuner.configs)
    tuner.nargs, model = named, tuner.perf_model
    try:
        with contextlib.suppress(Exception):  # a model of performance may want a real GPU
            return list(tuner.prune_configs(kwargs))
        tuner.perf_model = None
        return list(tuner.prune_configs(kwargs))
    finally:
        tuner.perf_model = model


def _run_with(tuner: Any, configuration: Any, args: tuple[Any, ...], kwargs: Json) -> Any:
    kwargs = {**configuration.all_kwargs(), **kwargs}
    values = {**dict(zip(tuner.arg_names, args)), **kwargs}
    # A configuration's hook is where descriptors get their block shape. Other hooks only touch data.
    if configuration.pre_hook and any(hasattr(value, "block_shape") for value in values.values()):
        configuration.pre_hook(values)
    return tuner.fn.run(*args, **kwargs)


def option_names(target: Any) -> set[str]:
    return set(vars(make_backend(target).parse_options({})))


def tell_files_apart(build: str = "") -> None:
    """Triton's cache knows a function by its text and its line, and would give one file the lines of another."""
    key = JITFunction.cache_key.fget
    JITFunction.cache_key = property(lambda function: key(function) + function.fn.__code__.co_filename + build)


def mend_line_tables() -> None:
    """From 3.9 on, a load would be given the line after its own. The instructions stay the same."""
    change_ptx(ptx_lines.without_lines_of_inline_assembly)


def change_ptx(change: Callable[[str], str]) -> None:
    if "nvidia" in triton.backends.backends:
        backend = triton.backends.backends["nvidia"].compiler
        make = backend.make_ptx
        backend.make_ptx = lambda *args, **kwargs: change(make(*args, **kwargs))


def _settings(target: Any, metadata: Json) -> list[Any]:
    """What NVIDIA's stages after TTGIR go by, besides their input. By then the loops have been pipelined."""
    options = {name: value for name, value in metadata.items() if name not in ("hash", "num_stages")}
    files = [ptxas(target), *dict(metadata.get("extern_libs") or {}).values()]
    return [options, *map(stamp, files)]


def watch_stages(target: Any, after: Callable[[str, Any, Json, str], None], shared: Shared | None = None) -> None:
    """Reports each stage of a compile: its name, its product, the metadata so far, and what ptxas said in it.

    With `shared`, the stages after TTGIR run once for each input.
    """
    backend = type(make_backend(target))
    add_stages = backend.add_stages
    # The stage `llir` also sets LLVM up for the next one. If another worker has run it, that is still to be done here.
    pending: dict[str, Callable[[], Any]] = {}

    def perform(stage: Callable[[Any, Json], Any], source: Any, metadata: Json) -> tuple[Any, Json, str]:
        """With what it has changed in the metadata."""
        run, said, before = subprocess.run, list[str](), dict(metadata)

        def logged(*args: Any, **kwargs: Any) -> Any:
            """Triton sends ptxas's errors to a file, which it then removes."""
            result = run(*args, **kwargs)
            if hasattr(kwargs.get("stderr"), "name"):
                with open(kwargs["stderr"].name, encoding="utf-8", errors="replace") as log:
                    said.append(log.read())
            return result

        setattr(subprocess, "run", logged)  # noqa: B010
        try:
            product = stage(source, metadata)
        finally:
            subprocess.run = run
        changes = {key: value for key, value in metadata.items() if key not in before or before[key] is not value}
        return product, changes, "".join(said)

    def watched(name: str, stage: Callable[[Any, Json], Any], source: Any, metadata: Json) -> Any:
        is_own = getattr(stage, "__module__", "").startswith("triton.")  # a hook of the user's may replace it

        def make() -> tuple[Any, Json, str]:
            lower = pending.pop("llir", None)
            if lower and name == "ptx":
                lower()
            return perform(stage, source, metadata)

        if shared and is_own and target.backend == "cuda" and name in ("llir", "ptx", "cubin"):
            if name == "llir":
                pending[name] = functools.partial(stage, source, dict(metadata))
            product, changes, said = shared.once(digest(name, str(source), _settings(target, metadata)), make)
        else:
            product, changes, said = make()
        metadata.update(changes)
        after(name, product, metadata, said)
        return product

    def add_watched(self: Any, stages: dict[str, Any], *rest: Any) -> None:
        add_stages(self, stages, *rest)
        stages.update({name: functools.partial(watched, name, stage) for name, stage in stages.items()})

    backend.add_stages = add_watched


def watch_visits(around: Callable[[Any, ast.AST, tuple[str, int]], contextlib.AbstractContextManager[None]]) -> None:
    """Surrounds the translation of each syntax node. There is one generator for each function that is translated."""
    visit = CodeGenerator.visit

    def watched(generator: Any, node: Any) -> Any:
        if not hasattr(node, "lineno"):
            return visit(generator, node)
        with around(generator, node, (generator.file_name, generator.begin_line + node.lineno)):
            return visit(generator, node)

    CodeGenerator.visit = watched
    sys.setrecursionlimit(2 * sys.getrecursionlimit())


def local(generator: Any, name: str) -> Any:
    return generator.lscope.get(name)


def origin(tensor: Any) -> tuple[str, str]:
    """The location and the type, in MLIR, of the value behind a `tl.tensor`."""
    return (str(tensor.handle.get_loc()), str(tensor.handle.get_type())) if GIVES_LAYOUTS else ("", "")


def is_descriptor(value: Any) -> bool:
    return any(kind.__name__.endswith("tensor_descriptor_base") for kind in type(value).__mro__)


def entry_name(module: Any) -> str:
    return str(module.get_entry_func_name())


def tensors(module: Any) -> list[tuple[str, str, str, Any]]:
    """Each tensor that an operation yields, inner operations first: the operation, location, type and value."""
    found = []

    def note(operation: Any) -> None:
        for value in map(operation.get_result, range(operation.get_num_results())):
            kind = str(value.get_type())
            if kind.startswith("tensor<"):
                found.append((operation.get_name(), str(value.get_loc()), kind, value))

    module.walk(note)
    return found


def linear_layout(module: Any, value: Any, shape: list[int], arch: str) -> Json | None:
    """The bases of a tensor's layout, or None if it is split between the blocks of a cluster."""
    make_builder: Any = _gluon_builder
    try:
        builder = make_builder(module.context, arch)
    except TypeError:  # Triton 3.6
        builder = make_builder(module.context)
    layout = builder.get_gluon_layout_from_tensor(value)
    if type(layout).__name__ != "DistributedLinearLayout":
        layout = builder.to_linear_layout(layout._to_ir(builder), shape)
    if any(any(basis) for basis in layout.block_bases):
        return None
    return {"registers": layout.reg_bases, "lanes": layout.lane_bases, "warps": layout.warp_bases}


def ptxas(target: Any) -> str:
    return str(_nvidia.get_ptxas(target.arch).path) if knobs and program("ptxas_blackwell") else program("ptxas")


def assemble(ptx: str, metadata: Any) -> bytes:
    """With the options of the kernel that has this metadata."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it would print all the PTX
            return bytes(make_backend(metadata.target).make_cubin(ptx, {}, metadata, metadata.target.arch))
    except Exception as error:
        raise ProbeError("device-compiler", f"ptxas: {error}") from error


def _bulk(configuration: Any) -> int:
    sizes = [*configuration.kwargs.values(), configuration.num_stages]
    return math.prod(size for size in sizes if isinstance(size, int) and size > 0)


def watch_launches(
    defined: Callable[[Any], object], launch: Callable[[Kernel, Callable[[], Any]], Any], bound: Callable[..., Any]
) -> None:
    """`launch(kernel, go)` surrounds each launch and warm-up. `go` takes it through the kernel's heuristics and
    tuners to `bound(args, kwargs, grid)`, once for each configuration."""
    initialise = JITFunction.__init__
    under_way: list[Any] = []

    def initialised(self: Any, function: Any, *args: Any, **kwargs: Any) -> None:
        initialise(self, function, *args, **kwargs)
        defined(function)

    def bind(_: Any, /, *args: Any, grid: Any = None, warmup: bool = False, **kwargs: Any) -> Any:
        return bound(args, kwargs, grid)

    def tune(tuner: Any, /, *args: Any, **kwargs: Any) -> None:
        configurations = _remaining(tuner, dict(zip(tuner.arg_names, args)), kwargs)
        # Other kernels may be launched with it, and a real tuner never picks one that is too large for the GPU.
        tuner.best_config = min(configurations, key=_bulk, default=None)
        for configuration in configurations[:_MOST_CONFIGURATIONS]:
            _run_with(tuner, configuration, args, kwargs)

    def surrounded(step: Callable[..., Any]) -> Callable[..., Any]:
        def run(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            if under_way:
                return step(self, *args, **kwargs)
            under_way.append(self)
            try:
                return launch(Kernel(self), lambda: step(self, *args, **kwargs))
            finally:
                under_way.clear()

        return run

    JITFunction.__init__ = initialised
    # On each class, since every dry run silences the `__getitem__` of their base.
    for kind, step in ((JITFunction, bind), (Autotuner, tune), (Heuristics, Heuristics.run)):
        kind.run = surrounded(step)
        kind.__getitem__ = lambda self, grid: functools.partial(self.run, grid=grid, warmup=False)
    Autotuner.warmup = lambda self, *args, **kwargs: [self.run(*args, warmup=True, **kwargs)]


def wrap_compiles(wrapper: Callable[[Callable[..., Any], str], Any]) -> None:
    """`wrapper(compile, file)` makes each compile that a launch asks for. PyTorch's compiler goes another way.

    `compile` takes options to change.
    """
    original = triton.compiler.compile

    def wrapped(source: Any, *args: Any, **kwargs: Any) -> Any:
        file = source.fn.fn.__code__.co_filename if hasattr(source, "fn") else ""

        def compile_(**changed: Any) -> Any:
            options = {"options": {**kwargs["options"], **changed}} if kwargs.get("options") else {}
            return original(source, *args, **{**kwargs, **options})

        return wrapper(compile_, file)

    triton.compiler.compile = wrapped

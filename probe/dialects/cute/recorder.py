"""A dry run of a CuTe DSL script: notes the arguments of each launcher that it compiles or calls."""

from __future__ import annotations

import builtins
import functools
import importlib
import inspect
import sys
import types
import weakref
from typing import Any

import cutlass
from cutlass import cute

from ...base.callers import is_users_code
from ...base.protocol import Json
from ...no_gpu import dlpack, stand_ins
from ...user_code.dry_run import DryRun
from ...user_code.job import Job
from ...user_code.spelling import source_of
from .. import surroundings
from . import internals, tensors
from .ir_types import dtype_name


def run(job: Job) -> None:
    internals.isolate(surroundings.cuda_arch(job.request.target, "CuTe DSL"))
    dry_run = DryRun(job, Speller(stands_in=True).spell)

    def called(function: Any, args: tuple[Any, ...], kwargs: Json) -> Any:
        dry_run.calls.called(function, arguments_of(function, args, kwargs))
        return stand_ins.Inert()

    internals.watch_calls(dry_run.calls.defined, called)
    surroundings.pretend_gpu(job)
    _stand_in_for_driver(job.request.gpu)
    dry_run.run()


def silence(job: Job) -> None:
    internals.isolate(surroundings.cuda_arch(job.request.target, "CuTe DSL"))
    internals.watch_tensors(stands_in=True)
    internals.watch_calls(stand_ins.returning(None), stand_ins.returning(stand_ins.Inert()))
    _stand_in_for_driver(job.request.gpu)


class _Stream(stand_ins.Inert):
    cuda_stream = 0


def _stand_in_for_driver(gpu: Json | None) -> None:
    cutlass.cuda.initialize_cuda_context = stand_ins.returning(None)
    stand_ins.replace_everywhere(cutlass.testing.benchmark, stand_ins.returning(stand_ins.Inert()), "cutlass")
    cute.testing.benchmark = cutlass.testing.benchmark
    if gpu:
        count = gpu["multi_processor_count"]
        hardware = importlib.import_module("cutlass.utils").HardwareInfo
        hardware.__init__ = stand_ins.returning(None)
        hardware.get_device_multiprocessor_count = stand_ins.returning(count)
        hardware.get_max_active_clusters = lambda _, cluster_size, *args, **kwargs: count // cluster_size
    if "torch" in sys.modules:
        sys.modules["torch"].cuda.default_stream = stand_ins.returning(_Stream())
    # PyTorch's stand-in streams have no handle to convert.
    driver = importlib.import_module("cuda.bindings.driver")
    fine = driver.CUresult.CUDA_SUCCESS
    answers = dict.fromkeys(("cuInit", "cuCtxSetCurrent", "cuCtxSynchronize", "cuStreamSynchronize"), (fine,))
    vars(driver).update({name: stand_ins.returning(answer) for name, answer in answers.items()})
    made = {"cuDeviceGet": driver.CUdevice(0), "cuDeviceGetCount": 1}
    made.update(dict.fromkeys(("cuCtxGetCurrent", "cuDevicePrimaryCtxRetain"), driver.CUcontext(1)))
    vars(driver).update({name: stand_ins.returning((fine, value)) for name, value in made.items()})
    stream = driver.CUstream
    new = {"__new__": lambda _, *args, **kwargs: stream(0)}
    setattr(driver, "CUstream", type("CUstream", (stream,), new))  # noqa: B010


def spell_numeric(value: Any, scope: dict[str, Any]) -> str | None:
    if isinstance(value, cutlass.Numeric):
        kind, number = spell_numeric(type(value), scope), source_of(value.value, scope, spell_numeric)
        return kind and number and f"{kind}({number})"
    return (
        f"cutlass.{value.__name__}" if isinstance(value, type) and vars(cutlass).get(value.__name__) is value else None
    )


def arguments_of(function: Any, args: tuple[Any, ...], kwargs: Json) -> Json:
    signature = inspect.signature(function)
    values = signature.bind(*args, **{name: value for name, value in kwargs.items() if name in signature.parameters})
    return {name: value for name, value in values.arguments.items() if not _is_stream(value)}


class Speller:
    """From its creation on, it notes how tensors and the user's objects are made."""

    def __init__(self, stands_in: bool) -> None:
        self._origin_of = internals.watch_tensors(stands_in)
        #: By the id of an object of one of the user's classes: what keeps that id its own, and its arguments.
        self._made: dict[int, tuple[Any, tuple[Any, ...], Json]] = {}
        build = builtins.__build_class__

        def building(body: Any, /, *args: Any, **kwargs: Any) -> Any:
            built = build(body, *args, **kwargs)
            if inspect.isfunction(vars(built).get("__init__")) and is_users_code(body.__code__.co_filename):
                built.__init__ = self._noting(built.__init__)
            return built

        builtins.__build_class__ = building

    def _noting(self, initialise: types.FunctionType) -> Any:
        @functools.wraps(initialise)
        def noting(instance: Any, /, *args: Any, **kwargs: Any) -> Any:
            if id(instance) not in self._made:  # before those of its base classes
                try:
                    # On a GPU, what is kept alive holds real memory.
                    keeper = weakref.finalize(instance, self._made.pop, id(instance), None)
                except TypeError:
                    keeper = instance
                self._made[id(instance)] = (keeper, args, kwargs)
            return initialise(instance, *args, **kwargs)

        return noting

    def spell(self, value: Any, scope: dict[str, Any]) -> str | None:
        def call(callee: str | None, args: tuple[Any, ...], kwargs: Json) -> str | None:
            given = [*(("", item) for item in args), *((f"{name}=", item) for name, item in kwargs.items())]
            parts = [(prefix, source_of(item, scope, self.spell)) for prefix, item in given]
            if callee is None or any(text is None for _, text in parts):
                return None
            return f"{callee}({', '.join(f'{prefix}{text}' for prefix, text in parts)})"

        kind = type(value)
        if isinstance(value, (type, cutlass.Numeric)):
            return spell_numeric(value, scope)
        if kind is internals.RuntimeTensor:
            if (origin := self._origin_of(value)) is None:
                return None
            text: str | None = _mock(origin.storage.shape, value.element_type, origin.storage.strides, origin.alignment)
            for method, args, kwargs in origin.marks:
                text = call(text and f"{text}.{method}", args, kwargs)
            return text
        if kind is internals.FakeTensor:
            alignment = internals.alignment_of(value)
            if all(isinstance(size, int) for size in (*value.shape, *value.stride)):
                return _mock(value.shape, value.element_type, value.stride, alignment)
            described = (value.element_type, value.shape, value.stride)
            return call("cutlass.cute.runtime.make_fake_tensor", described, {"assumed_align": alignment})
        if isinstance(value, cute.SymInt):
            return call("cutlass.cute.sym_int", (value.width,), {"divisibility": value.divisibility})
        if kind is internals.RuntimePointer:
            options = {"mem_space": value.memspace, "assumed_align": internals.alignment_of(value)}
            return call("cutlass.cute.runtime.nullptr", (value.dtype,), options)
        if storage := dlpack.mock_of(value):
            # What the DSL does with a tensor that is passed as it is.
            return storage.source("assumed_align=None") + ".mark_layout_dynamic()"
        if id(value) in self._made:
            return call(source_of(kind, scope, self.spell), *self._made[id(value)][1:])
        if kind.__init__ is object.__init__ and scope.get(kind.__name__) is kind and kind.__new__ is object.__new__:
            return f"{kind.__name__}()"
        return None


def _is_stream(value: Any) -> bool:
    return "stream" in type(value).__name__.lower() or isinstance(value, stand_ins.Inert)


def _mock(shape: tuple[int, ...], element_type: Any, strides: tuple[int, ...], alignment: int | None) -> str:
    tensor = dlpack.MockTensor(shape, strides=strides)
    tensor.dtype = dtype_name(element_type.__name__)
    return tensor.source(*([] if alignment == tensors.ALIGNMENT else [f"assumed_align={alignment}"]))

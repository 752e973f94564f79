"""Triton's launches on a GPU. Like `internals`, it rests on private API."""

from __future__ import annotations

import functools
import re
import threading
from collections.abc import Callable
from typing import Any

from triton.compiler.compiler import CompiledKernel
from triton.runtime.autotuner import Autotuner, Heuristics
from triton.runtime.jit import JITFunction

from ...base.callers import is_users_code
from ...base.failure import ProbeError
from ...base.protocol import Json
from ...gpu.launch import Binary, Code, Launch, disassemble
from ...gpu.session import Session
from ...toolchain import cuda_tools
from ...user_code.calls import RealCalls
from . import inlining, internals, recorder


class _UnderWay(threading.local):
    #: The outermost of the heuristics that the launch has passed.
    heuristics: Any = None
    #: The kernel, and what it is given.
    call: tuple[Any, tuple[Any, ...], Json] | None = None


_calls, _under_way = RealCalls(recorder.spell), _UnderWay()


def install(session: Session) -> None:
    internals.tell_files_apart("on a GPU")
    internals.mend_line_tables()
    Autotuner._bench = session.tuning(Autotuner._bench)
    define, run, guess, load = JITFunction.__init__, JITFunction.run, Heuristics.run, CompiledKernel._init_handles

    def defined(self: Any, function: Any, *args: Any, **kwargs: Any) -> None:
        define(self, function, *args, **kwargs)
        _calls.defined(function)

    def running(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        outer, _under_way.call = _under_way.call, (_under_way.heuristics or self, args, kwargs)
        try:
            return run(self, *args, **kwargs)
        finally:
            _under_way.call = outer

    def guessing(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        outer, _under_way.heuristics = _under_way.heuristics, _under_way.heuristics or self
        try:
            return guess(self, *args, **kwargs)
        finally:
            _under_way.heuristics = outer

    def loaded(kernel: Any) -> None:
        if kernel.module is not None:
            return
        load(kernel)
        function = getattr(getattr(kernel.src, "fn", None), "fn", None)
        # PyTorch's compiler writes its kernels to files of its own.
        if function and is_users_code(function.__code__.co_filename) and not function.__module__.startswith("torch."):
            name = "_run" if "_run" in vars(kernel) else "run"
            vars(kernel)[name] = _Launcher(session, kernel, function, vars(kernel)[name])

    JITFunction.__init__, JITFunction.run, Heuristics.run = defined, running, guessing
    CompiledKernel._init_handles = loaded


class _Launcher:
    def __init__(self, session: Session, kernel: Any, function: Any, launch: Callable[..., Any]) -> None:
        self._session, self._launch, self._function = session, launch, function
        self._binary = Binary.of(function, functools.partial(_code_of, kernel.asm, kernel.metadata))
        self._names = list(map(str, kernel.src.signature))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._launch, name)

    def __call__(self, x: int, y: int, z: int, stream: int, *rest: Any) -> Any:
        def go(on: int) -> Any:
            return self._launch(x, y, z, on, *rest)

        if x * y * z == 0:
            return go(stream)
        values = list(zip(self._names, rest[5:]))  # after the function, two kinds of metadata, and two hooks
        calls = functools.partial(self._calls_of, (x, y, z))
        return self._session.launch(Launch(self._binary, values, stream or 0, go, calls, grid=(x, y, z)))

    def _calls_of(self, grid: tuple[int, ...]) -> list[Json]:
        if _under_way.call is None:  # the script launches a compiled kernel itself
            return []
        outermost, args, kwargs = _under_way.call
        given = {name: value for name, value in kwargs.items() if name not in ("grid", "warmup")}
        used = grid[: max((axis for axis in range(3) if grid[axis] > 1), default=0) + 1]
        return _calls.events(self._function, recorder.arguments_of(internals.Kernel(outermost), args, given, used))


def _code_of(made: Any, metadata: Any) -> Code:
    ptx = cuda_tools.with_plain_paths(made["ptx"])
    mended = inlining.Inlining(ptx) if inlining.is_in_comments(ptx) else None

    def sass() -> str:
        lines = "-gp" if mended else "-gi"
        try:
            text = disassemble(made["cubin"], lines, program=internals.program("nvdisasm"))
        except ProbeError:  # its other ptxas has made a binary that is too new for it
            text = disassemble(made["cubin"], lines)
        return mended.sass(text) if mended else text

    def assemble(changed: str) -> bytes:
        # ptxas does not take the tables as they were mended.
        return internals.assemble(re.sub(r"\n\s*\.loc\s.*", "", changed), metadata)

    return Code(mended.ptx if mended else lambda: ptx, sass, assemble)

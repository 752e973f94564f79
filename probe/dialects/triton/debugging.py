"""Compiles a debugged script's kernels afresh, with line tables that name its Python lines, and with marked values."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from ...base.failure import summary
from ...base.protocol import Json
from ...toolchain import value_marks
from . import internals, marking

#: Triton's cache does not tell files apart, so a binary from it may name another path.
_LINES = {"TRITON_ALWAYS_COMPILE": "1", "TRITON_DISABLE_LINE_INFO": "0"}
#: Both are part of the cache's key, so an ordinary run never gets these binaries.
_VARIABLES = {**_LINES, "LLVM_EXTRACT_DI_LOCAL_VARIABLES": "1", "DISABLE_PTXAS_OPT": "1"}

_ENVIRONMENT_LOCK = threading.RLock()


def install(debugger: Any) -> None:
    #: While this thread makes a marked build, it has the `tables` of that.
    marked = threading.local()

    def keep_values(ptx: str) -> str:
        if not hasattr(marked, "tables"):
            return ptx
        ptx, table = value_marks.stored(ptx, value_marks.LOCAL_MEMORY)
        marked.tables += [table] if table else []
        return value_marks.with_lines_of_statements(ptx) if value_marks.STATEMENT in ptx else ptx

    def compile_with_marks(compile_: Callable[..., Any]) -> Any:
        tables: list[Json] = []
        marked.tables = tables
        try:
            # A pipeline would load ahead, during other statements, and a fault there would get their lines.
            kernel = compile_(num_stages=1)
        finally:
            del marked.tables
        for table in tables:
            debugger.report({"marks": table})
        return kernel

    def compile_for_debugging(compile_: Callable[..., Any], file: str) -> Any:
        if not file or {"site-packages", "dist-packages"} & set(file.split(os.sep)):
            return compile_()
        problem = ""
        if debugger.is_full:
            try:
                with _environment(_VARIABLES):
                    return compile_() if debugger.is_plain else compile_with_marks(compile_)
            except Exception as error:
                problem = summary(error).split("\n")[0]
        with _environment(_LINES):
            kernel = compile_()
        if problem:
            print(f"tilescope: {kernel.name} has lines but no variables: {problem}", file=sys.stderr)
        return kernel

    internals.mend_line_tables()
    internals.change_ptx(keep_values)
    marking.install(lambda: hasattr(marked, "tables"), True)
    internals.wrap_compiles(compile_for_debugging)


@contextlib.contextmanager
def _environment(settings: dict[str, str]) -> Iterator[None]:
    """For one compile only: libraries' kernels and other compilers stay as they are."""
    with _ENVIRONMENT_LOCK:
        before = {name: os.environ[name] for name in settings if name in os.environ}
        os.environ.update(settings)
        try:
            yield
        finally:
            for name in settings:
                del os.environ[name]
            os.environ.update(before)

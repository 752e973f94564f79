"""From a command's argument to the value that it names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import gdb

from . import cxx_types, legacy, members, paths, roots, state, type_table
from .calls import Caller
from .ffi import FfiRuntime
from .model import Problem, Runtime, Value


class Lookup:
    """The stopped program, for the length of one command."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self.runtime = _runtime(caller)

    def find(self, text: str, may_call: bool = True) -> Value:
        """Takes the shortest start of the text that is a TVM object as C, and the rest as steps from it."""
        root_problem = step_problem = None
        for expression, steps in paths.readings(text):
            try:
                root = self._evaluate(expression, may_call)
                if steps and not steps[0].is_field and _is_c_array(root):
                    continue
                value = roots.from_cxx(self.runtime, root)
            except Problem as problem:
                root_problem = problem
                continue
            except gdb.error as error:
                root_problem = root_problem or Problem(str(error))
                continue
            try:
                for step in steps:
                    value = members.follow(self.runtime, value, step)
                return value
            except Problem as problem:
                # Debug info may yet know a member that reflection does not.
                step_problem = step_problem or problem
        raise step_problem or root_problem or Problem("Name an object: an address, a register or an expression.")

    def _evaluate(self, expression: str, may_call: bool) -> gdb.Value:
        if re.fullmatch(r"[\w$:]+", expression):
            return gdb.parse_and_eval(expression)
        try:
            # Otherwise gdb would run an overloaded -> or [] unasked, and unguarded.
            with state.setting("may-call-functions", "off"):
                return gdb.parse_and_eval(expression)
        except gdb.error as error:
            if not (may_call and "may-call-functions" in str(error) and re.search(r"[\w)>]\s*\(", expression)):
                raise
        return self._caller.evaluate(expression)


def _is_c_array(value: gdb.Value) -> bool:
    """Whether a subscript means what it does in C, as on a `const PrimExpr*` or an `Object**`."""
    cxx_type = value.type.strip_typedefs()
    if cxx_type.code != gdb.TYPE_CODE_PTR:
        return False
    target = cxx_type.target().strip_typedefs()
    return target.code != gdb.TYPE_CODE_VOID and not cxx_types.is_object(target)


def _runtime(caller: Caller) -> Runtime:
    thread = gdb.selected_thread()
    if thread is None or not thread.is_stopped():
        raise Problem("This needs a stopped program.")
    table = type_table.find()
    if table:
        return FfiRuntime(table, caller)
    if state.function_address(legacy.DUMP) is not None:
        return legacy.LegacyRuntime(caller)
    raise Problem("The program has not loaded TVM: it has neither tvm-ffi nor tvm::Dump.")


@contextmanager
def stopped_program() -> Iterator[Lookup]:
    with ExitStack() as cleanup:
        yield Lookup(Caller(cleanup))

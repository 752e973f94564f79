"""From the value of a C expression to the TVM value that it stands for."""

from __future__ import annotations

import struct

import gdb

from . import cxx_types, memory
from .model import Problem, Runtime, Value


def from_address(runtime: Runtime, address: int) -> Value:
    """The object at the address, or the one that a reference at the address refers to."""
    if address == 0:
        raise Problem("That is a null pointer.")
    found = runtime.object_at(address) or runtime.any_at(address)
    if found:
        return found
    target = memory.word(address)
    found = runtime.object_at(target)
    if found:
        return found
    raise Problem(f"No TVM object at {address:#x}" + ("." if target else ": it holds zero, as a null reference does."))


def _from_class(runtime: Runtime, value: gdb.Value) -> Value:
    if value.address is not None and (cxx_types.is_object(value.type) or cxx_types.is_opaque(value.type)):
        return from_address(runtime, int(value.address))
    handle = cxx_types.handle(value)
    if handle is None:
        raise Problem(f"A {value.type} is not a TVM object.")
    if cxx_types.is_class(handle.type):
        # By member, since an optimised Any may live in registers.
        parts = (int(handle[name]) for name in ("type_index", "small_str_len", "v_int64"))
        held = runtime.from_any(struct.pack("<iIq", *parts))
    elif int(handle) == 0:
        raise Problem("That is a null reference.")
    else:
        held = runtime.pointee(int(handle))
    if held.type == "?":
        raise Problem("That reference points at no TVM object: it may not be initialised yet.")
    return held


def from_cxx(runtime: Runtime, value: gdb.Value) -> Value:
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    cxx_type = value.type.strip_typedefs()
    if cxx_types.is_class(cxx_type):
        return _from_class(runtime, value)
    if value.is_optimized_out:
        raise Problem("That value is optimised out.")
    if cxx_type.code == gdb.TYPE_CODE_PTR and int(value) and cxx_types.is_class(cxx_type.target()):
        return _from_class(runtime, value.dereference())
    if cxx_type.code in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_INT):
        return from_address(runtime, int(value) & memory.ADDRESS_MASK)
    raise Problem(f"A {value.type} is not a TVM object.")

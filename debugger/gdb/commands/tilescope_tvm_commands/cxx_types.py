"""What debug info says about TVM's classes."""

from __future__ import annotations

from collections.abc import Iterator

import gdb

_OBJECTS = ("tvm::ffi::Object", "tvm::runtime::Object", "TVMFFIObject")


def is_class(cxx_type: gdb.Type) -> bool:
    return bool(cxx_type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT)


def _names(cxx_type: gdb.Type) -> Iterator[str]:
    """The names of a class and of all its bases."""
    bare = cxx_type.strip_typedefs()
    yield bare.name or cxx_type.name or ""
    for field in bare.fields():
        if field.is_base_class:
            yield from _names(field.type)


def is_object(cxx_type: gdb.Type) -> bool:
    return is_class(cxx_type) and any(name in _OBJECTS for name in _names(cxx_type))


def is_opaque(cxx_type: gdb.Type) -> bool:
    """Whether the class, or a base that might make it a reference, is declared but not described."""
    fields = cxx_type.strip_typedefs().fields()
    if not fields:
        return bool(cxx_type.sizeof == 0)
    return bool(fields[0].is_base_class) and is_opaque(fields[0].type)


def data_members(value: gdb.Value) -> Iterator[tuple[str, gdb.Value]]:
    """The members of a class and of its bases, without statics and without an object's header."""
    for field in value.type.strip_typedefs().fields():
        if field.is_base_class:
            if field.type.strip_typedefs().name not in _OBJECTS:
                yield from data_members(value.cast(field.type))
        elif field.name and hasattr(field, "bitpos") and not field.artificial:
            yield field.name, value[field]


def handle(value: gdb.Value) -> gdb.Value | None:
    """The pointer or the TVMFFIAny inside an ObjectRef, an ObjectPtr, an Any, a String and their like."""
    if not is_class(value.type):
        return None
    names = list(_names(value.type))
    if "TVMFFIAny" in names:
        return value
    if not any(name.startswith("tvm::") for name in names):
        return None
    inner = dict(data_members(value)).get("data_")
    if inner is None:
        return None
    inner_type = inner.type.strip_typedefs()
    if inner_type.code == gdb.TYPE_CODE_PTR:
        return inner if is_object(inner_type.target()) else None
    return handle(inner)

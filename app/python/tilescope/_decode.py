"""Builds dataclasses from JSON whose keys are their fields."""

from __future__ import annotations

import dataclasses
import functools
import typing
from typing import Any

_fields = functools.cache(typing.get_type_hints)


def decode(kind: Any, value: Any) -> Any:
    if typing.get_origin(kind) is tuple:
        return tuple(decode(typing.get_args(kind)[0], item) for item in value or ())
    if typing.get_origin(kind) is typing.Union:
        return None if value is None else decode(typing.get_args(kind)[0], value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return kind(**{name: decode(field, value.get(name)) for name, field in _fields(kind).items()})
    return value

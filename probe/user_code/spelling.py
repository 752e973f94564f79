"""Writes values down as Python."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import enum
import inspect
import numbers
import sys
import types
from collections.abc import Callable
from typing import Any, Optional

from ..no_gpu.dlpack import misalignment

#: A dialect's way to write its own values, among the given globals.
Spell = Callable[[Any, dict[str, Any]], Optional[str]]

_MOST_ITEMS = 4000
#: A dataclass's field that has this is not written, and so gets its default.
LEFT_OUT = object()


def is_namespace(value: Any) -> bool:
    return isinstance(value, (argparse.Namespace, types.SimpleNamespace))


def source_of(value: Any, scope: dict[str, Any], spell: Spell) -> str | None:
    """Python that gives `value` again among the globals `scope`, or None. `spell` is asked first."""
    special: str | None = spell(value, scope)
    if special is not None:
        return special
    if isinstance(value, enum.Enum):
        owner = source_of(type(value), scope, spell)
        return owner and f"{owner}.{value.name}"
    if value is None or isinstance(value, (bool, str)):
        return repr(value)
    if isinstance(value, numbers.Real):
        text = repr(int(value) if isinstance(value, numbers.Integral) else float(value))
        return f'float("{text}")' if text.lstrip("-") in ("inf", "nan") else text
    if type(value).__module__ == "torch" and type(value).__name__ == "dtype":
        return str(value)
    if hasattr(value, "is_meta") and hasattr(value, "stride"):
        strides = "" if value.is_contiguous() else f", strides={tuple(value.stride())}"
        options = strides + (f", offset={misalignment(value)}" if misalignment(value) else "")
        return f'MockTensor({tuple(value.shape)}, dtype="{str(value.dtype).removeprefix("torch.")}"{options})'
    is_record = is_namespace(value) or (dataclasses.is_dataclass(value) and not isinstance(value, type))
    if is_record or isinstance(value, (tuple, list, dict, set, frozenset)):
        with contextlib.suppress(RecursionError):  # it holds itself
            return _source_of_container(value, scope, spell)
        return None
    own = next((name for name, candidate in scope.items() if candidate is value), None)
    if own is None and (inspect.isclass(value) or inspect.isfunction(value)) and value.__module__:
        is_in_script = value.__module__.startswith("__")
        path = value.__qualname__ if is_in_script else f"{value.__module__}.{value.__qualname__}"
        # One that a function has made claims a name which does not lead to it.
        found: Any = sys.modules.get(value.__module__)
        for name in value.__qualname__.split("."):
            found = getattr(found, name, None)
        return path if found is value or (is_in_script and inspect.isclass(value) and "<" not in path) else None
    return own


def _source_of_container(value: Any, scope: dict[str, Any], spell: Spell) -> str | None:
    if isinstance(value, dict):
        form, items = "{%s}", [(source_of(key, scope, spell), ": ", item) for key, item in value.items()]
    elif isinstance(value, (set, frozenset)):
        form, items = "set([%s])", [("", "", item) for item in sorted(value, key=repr)]
    elif isinstance(value, (tuple, list)):
        form = "[%s]" if isinstance(value, list) else "(%s,)" if len(value) == 1 else "(%s)"
        form = f"{source_of(type(value), scope, spell)}(%s)" if hasattr(value, "_fields") else form
        items = [("", "", item) for item in value]
    elif is_namespace(value):
        form, items = "types.SimpleNamespace(%s)", [(name, "=", item) for name, item in vars(value).items()]
    else:
        form = f"{source_of(type(value), scope, spell)}(%s)"
        items = [(field.name, "=", getattr(value, field.name)) for field in dataclasses.fields(value) if field.init]
        items = [item for item in items if item[2] is not LEFT_OUT]
    if len(items) > _MOST_ITEMS:
        return None
    parts = [(key, joint, source_of(item, scope, spell)) for key, joint, item in items]
    if any(key is None or text is None for key, _, text in parts):
        return None
    return None if form.startswith("None") else form % ", ".join(f"{key}{joint}{text}" for key, joint, text in parts)

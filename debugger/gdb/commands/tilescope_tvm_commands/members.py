"""What a value holds: its fields, items or entries, listed or reached by one step."""

from __future__ import annotations

import ast
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from .model import Problem, Runtime, Value
from .paths import Step

MAX_LISTED = 200


@dataclass(frozen=True)
class Member:
    name: str
    #: What to append to the owner's path.
    step: str
    read: Callable[[], Value]


def count(runtime: Runtime, value: Value) -> int:
    length = runtime.length(value)
    return len(runtime.fields(value)) if length is None else length


def _key_name(runtime: Runtime, key: Value) -> str | int | None:
    """What a map key goes by: its content, or the name of a variable, or the value of a constant."""
    if key.plain is not None:
        return key.plain
    try:
        names = [field for field in runtime.fields(key) if field.name in ("name", "name_hint", "value")]
    except Problem:
        return None
    return names[0].read().plain if names else None


def _entries(runtime: Runtime, mapping: Value) -> Iterator[Member]:
    seen = set()
    for position, (key, value) in enumerate(runtime.entries(mapping)):
        name = _key_name(runtime, key)
        step = f"[#{position}]" if name is None or name in seen else f"[{json.dumps(name, ensure_ascii=False)}]"
        label = f"{step} {name or key.text or key.type}" if step.startswith("[#") else step
        seen.add(name)
        yield Member(label, step, partial(lambda held: held, value))


def listed(runtime: Runtime, value: Value) -> list[Member]:
    if runtime.is_map(value):
        return list(islice(_entries(runtime, value), MAX_LISTED))
    length = runtime.length(value)
    if length is None:
        return [Member(field.name, f".{field.name}", field.read) for field in runtime.fields(value)[:MAX_LISTED]]
    return [Member(f"[{i}]", f"[{i}]", partial(runtime.item, value, i)) for i in range(min(length, MAX_LISTED))]


def container(runtime: Runtime, value: Value) -> Value:
    """What a subscript applies to: DictAttrs and its like stand for the array or map that is their only field."""
    fields = runtime.fields(value)
    inner = fields[0].read() if len(fields) == 1 else value
    return value if runtime.length(inner) is None else inner


def follow(runtime: Runtime, value: Value, step: Step) -> Value:
    if not step.is_field:
        return _subscript(runtime, container(runtime, value), step.text)
    fields = runtime.fields(value)
    for field in reversed(fields):
        if field.name == step.text:
            return field.read()
    known = f" It has {', '.join(field.name for field in fields)}." if fields else ""
    raise Problem(f"{value.type} has no field {step.text}.{known}")


def _subscript(runtime: Runtime, value: Value, text: str) -> Value:
    length = runtime.length(value)
    if length is None:
        raise Problem(f"{value.type} is neither an array nor a map.")
    try:
        wanted = ast.literal_eval(text.lstrip("#"))
    except (ValueError, SyntaxError):
        wanted = None
    if not isinstance(wanted, (int, str)):
        raise Problem(f'[{text}] is not an index, a "key" or a #position.')

    if runtime.is_map(value) and not text.startswith("#"):
        for key, held in runtime.entries(value):
            if _key_name(runtime, key) == wanted:
                return held
        raise Problem(f"{value.type} has no key {text}. tvm_fields lists its {length} keys.")
    if not isinstance(wanted, int) or not -length <= wanted < length:
        raise Problem(f"{value.type} has no item {text}: its size is {length}.")
    if runtime.is_map(value):
        return next(islice(runtime.entries(value), wanted % length, None))[1]
    return runtime.item(value, wanted % length)

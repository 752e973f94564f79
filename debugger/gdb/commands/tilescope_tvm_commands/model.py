"""What the commands know of a TVM object, whichever TVM it comes from."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

MAX_DUMP_BYTES = 65536


class Problem(Exception):
    """Something to tell the user in one line."""


@dataclass(frozen=True)
class Value:
    """An object at `address`, or a plain value, which has only its `text`."""

    type: str
    address: int = 0
    #: None where only TVM's printer can tell.
    text: str | None = None
    #: What a string or an integer holds, to match it as a map key.
    plain: str | int | None = None


@dataclass(frozen=True)
class Field:
    name: str
    read: Callable[[], Value]


NONE = Value("None", text="None")


def string_value(type_key: str, content: str, address: int = 0) -> Value:
    return Value(type_key, address, json.dumps(content, ensure_ascii=False), content)


def broken_value(address: int) -> Value:
    return Value("?", text=f"<no TVM object at {address:#x}>")


class Runtime(ABC):
    """One generation of TVM's object system."""

    @abstractmethod
    def object_at(self, address: int) -> Value | None:
        """The object, if a live one is there. Any address may be asked about."""

    @abstractmethod
    def fields(self, value: Value) -> list[Field]:
        """An object's fields, those of its ancestors first."""

    @abstractmethod
    def length(self, value: Value) -> int | None:
        """The size of an array or a map; None for anything else."""

    @abstractmethod
    def is_map(self, value: Value) -> bool: ...

    @abstractmethod
    def item(self, array: Value, index: int) -> Value: ...

    @abstractmethod
    def entries(self, mapping: Value) -> Iterator[tuple[Value, Value]]: ...

    @abstractmethod
    def print_object(self, value: Value) -> str:
        """Runs TVM's printer."""

    def any_at(self, address: int) -> Value | None:
        """What a tvm::ffi::Any holds, if the memory there is unmistakably one."""
        return None

    def from_any(self, raw: bytes) -> Value:
        raise Problem("This TVM has no tvm::ffi::Any.")

    def pointee(self, address: int) -> Value:
        """What a reference inside an object refers to."""
        return (self.object_at(address) or broken_value(address)) if address else NONE

    def dump(self, value: Value) -> str:
        return self.print_object(value) if value.text is None else value.text

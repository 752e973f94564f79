"""Objects that take the place of what is not there: a missing module, a profiler."""

from __future__ import annotations

import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

#: What no kernel has written reads as 0, and compares as equal. Flipped, it is 1 and differs.
guesses = types.SimpleNamespace(are_flipped=False)


class StandIn:
    """Marks the objects that take the place of something real."""


class Missing(StandIn):
    """A name from a module that is not installed. It may be named, subclassed and used as a decorator."""

    def __init__(self, error: ImportError, on_use: Callable[[], None]) -> None:
        self._error = error
        self._on_use = on_use

    def __getattr__(self, name: str) -> Missing:
        self._on_use()
        if name.startswith("__"):
            raise AttributeError(f"{name}: {self._error}")
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and not kwargs and isinstance(args[0], (types.FunctionType, type)):
            return args[0]
        self._on_use()
        raise type(self._error)(*self._error.args)

    def __bool__(self) -> bool:
        self._on_use()
        raise type(self._error)(*self._error.args)

    def __eq__(self, other: object) -> bool:
        return bool(self)

    __hash__ = object.__hash__

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return ()

    def __repr__(self) -> str:
        return f"<{self._error}>"


class Inert(float, StandIn):
    """Accepts any use, and as a number is one: for profilers, streams, events and their results."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Inert:
        return super().__new__(cls, 1.0)

    def __getattr__(self, name: str) -> Inert:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Inert:
        return self

    def __getitem__(self, key: object) -> Inert:
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __enter__(self) -> Inert:
        return self

    def __exit__(self, *error: object) -> None:
        return None


def returning(value: Any) -> Callable[..., Any]:
    return lambda *args, **kwargs: value


def run_once(function: Callable[[], Any], *args: Any, **kwargs: Any) -> Inert:
    """In place of a benchmark: the function may be where a kernel is first called."""
    function()
    return Inert()


def replace_everywhere(original: Any, replacement: Any, package: str) -> None:
    """Replaces a function under every name that a package's modules have imported it as."""
    attribute = original.__name__
    for module in [module for name, module in sys.modules.items() if name.startswith(package)]:
        if getattr(module, "__dict__", {}).get(attribute) is original:
            setattr(module, attribute, replacement)

"""Lists the names that an installed compiler offers its users, for completion, signatures and going to a definition."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import re
import sys
import types
from typing import Any

from ..base.protocol import Json

_DEEPEST = 2
_LONGEST_SUMMARY = 240


def describe(package: str, languages: tuple[str, ...]) -> dict[str, list[Json]]:
    """By module: the package itself, and each of its `languages` that it has, with the modules inside."""
    found = {package: _members(importlib.import_module(package))}
    for path in languages:
        with contextlib.suppress(ImportError):
            _add(path, importlib.import_module(path), _DEEPEST, found)
    return found


def _add(path: str, module: types.ModuleType, depth: int, found: dict[str, list[Json]]) -> None:
    found[path] = _members(module)
    offered = {id(value) for value in vars(module).values()}
    for name, inner in list(vars(module).items()):
        if depth > 0 and _is_inside(inner, module) and not name.startswith("_"):
            own = [value for value in vars(inner).values() if getattr(value, "__module__", None) == inner.__name__]
            # A module whose definitions its package passes on is only where they are kept.
            if 2 * sum(id(value) in offered for value in own) <= len(own):
                _add(f"{path}.{name}", inner, depth - 1, found)


def _is_inside(value: Any, module: types.ModuleType) -> bool:
    return isinstance(value, types.ModuleType) and value.__name__.startswith(module.__name__ + ".")


def _members(module: types.ModuleType) -> list[Json]:
    members = []
    for name in dir(module):
        with contextlib.suppress(Exception):  # a lazy name may fail to load
            if not name.startswith("_") and not _is_borrowed(value := getattr(module, name), module):
                members.append(_member(name, value))
    return members


def _is_borrowed(value: Any, module: types.ModuleType) -> bool:
    """What the module has only imported for itself."""
    if isinstance(value, types.ModuleType):
        return value.__name__.partition(".")[0] != module.__name__.partition(".")[0]
    home = sys.modules.get(getattr(value, "__module__", None) or "")
    return home is not None and home.__name__ != "builtins" and _is_pythons(home)


def _is_pythons(module: types.ModuleType) -> bool:
    folder = inspect.getfile(inspect).rpartition("/")[0]
    file = getattr(module, "__file__", None) or folder
    return file.startswith(folder) and "-packages/" not in file


def _member(name: str, value: Any) -> Json:
    # A function of the language is often an object that holds the one that was written.
    written = inspect.unwrap(getattr(value, "fn", None) or getattr(value, "orig_func", None) or value)
    is_code = inspect.isroutine(written) or inspect.isclass(written) or inspect.ismodule(written)
    summary = " ".join(re.split(r"\n\s*\n", inspect.getdoc(written) or "")[0].split()) if is_code else ""
    member: Json = {"name": name, "summary": summary[:_LONGEST_SUMMARY]}
    with contextlib.suppress(TypeError, ValueError):
        member["parameters"] = _parameters(inspect.signature(written)) if is_code else ""
    with contextlib.suppress(TypeError):
        member["file"] = inspect.getsourcefile(written) or ""
        member["definition"] = "" if inspect.ismodule(written) else written.__name__
    return member


def _parameters(signature: inspect.Signature) -> str:
    plain = [
        parameter.replace(annotation=inspect.Parameter.empty)
        for name, parameter in signature.parameters.items()
        if not name.startswith("_")
    ]
    text = str(signature.replace(parameters=plain, return_annotation=inspect.Signature.empty))
    return re.sub(r"<([\w.]+): [^<>]*>", r"\1", text)

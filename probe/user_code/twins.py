"""Has a library's tests call another of its back ends: a module with the name and the functions of the usual one."""

from __future__ import annotations

import importlib
import os
import sys
import types

from ..base.callers import owns


def _load(path: str, roots: list[str]) -> types.ModuleType:
    root = max((each for each in roots if path.startswith(each + os.sep)), key=len)
    return importlib.import_module(os.path.relpath(path, root).removesuffix(".py").replace(os.sep, "."))


def switch_to(twin_path: str, usual_path: str, roots: list[str]) -> None:
    usual, twin = _load(usual_path, roots), _load(twin_path, roots)
    replacements = {
        id(value): vars(twin)[name]
        for name, value in vars(usual).items()
        if not name.startswith("_") and getattr(vars(twin).get(name), "__module__", None) == twin.__name__
    }
    for module in list(sys.modules.values()):
        path = getattr(module, "__dict__", {}).get("__file__") or "<"
        # The back end may fall back on the usual one.
        if owns(path) and os.path.dirname(path) != os.path.dirname(twin_path):
            scope = vars(module)
            scope.update({name: replacements[id(value)] for name, value in scope.items() if id(value) in replacements})

"""Loads the user's own modules, from unsaved text if there is any."""

from __future__ import annotations

import ast
import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import os
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any

from ..base.callers import owns
from .manifest import Manifest


def remember_text(path: str, text: str) -> None:
    """Makes `inspect.getsource` see unsaved text. An entry with no time stamp is never reloaded."""
    linecache.cache[path] = (len(text), None, [line + "\n" for line in text.split("\n")], path)


class UserModules(importlib.abc.MetaPathFinder):
    """Takes over the import of every source file that is not part of Python or of an installed package."""

    def __init__(self, script: str, texts: dict[str, str], manifest: Manifest) -> None:
        self._script = script
        self._texts = {os.path.realpath(path): (path, text) for path, text in texts.items()}
        self._manifest = manifest
        #: Changes the tree of each module, given its path and its globals; a dry run sets it.
        self.instrument: Callable[[ast.Module, str, dict[str, Any]], None] | None = None
        self.loaded: list[str] = []
        sys.meta_path.insert(0, self)

        # On the class, so as to see the modules that are loaded by their paths too.
        loader = importlib.machinery.SourceFileLoader
        usual = loader.exec_module

        def execute(this: Any, module: types.ModuleType) -> None:
            if not owns(this.path):
                return usual(this, module)
            path = os.path.abspath(this.path)
            return self.execute(module, path, self.read(path))

        setattr(loader, "exec_module", execute)  # noqa: B010

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        name = fullname.rpartition(".")[2]
        for folder in filter(lambda entry: owns(entry + os.sep), sys.path if path is None else path):
            candidates = (os.path.join(folder, name + ".py"), os.path.join(folder, name, "__init__.py"))
            # Their appearing would change what the import finds.
            self._manifest.add((candidate for candidate in candidates if not os.path.exists(candidate)), is_own=True)
        if fullname in sys.builtin_module_names:
            return None
        spec = importlib.machinery.PathFinder.find_spec(fullname, path) or self._enclosing_package(fullname)
        if spec is None or (spec.origin and not (spec.origin.endswith(".py") and owns(spec.origin))):
            return None
        folders = spec.submodule_search_locations or []
        if not spec.origin and not any(self._script.startswith(folder + os.sep) for folder in folders):
            return None  # a plain folder must not hide a package that a later finder provides
        return spec

    def _enclosing_package(self, name: str) -> importlib.machinery.ModuleSpec | None:
        """`from examples.x import y`, in a script under examples/ that is meant to be run from above it."""
        above, found, _ = self._script.rpartition(os.sep + name + os.sep)
        return importlib.machinery.PathFinder.find_spec(name, [above or os.sep]) if found else None

    def execute(self, module: types.ModuleType, path: str, text: str, tree: ast.Module | None = None) -> None:
        """`tree` stands for the text, if it is given."""
        may_change = self._manifest.may_be_untracked(text)
        if tree is None and (may_change or self.instrument):
            tree = ast.parse(text, path)
        if tree and may_change:
            self._manifest.instrument(tree, vars(module))
        if tree and self.instrument:
            self.instrument(tree, path, vars(module))
        exec(compile(tree or text, path, "exec", dont_inherit=True), vars(module))

    def read(self, path: str) -> str:
        self._manifest.add([path], is_own=True)
        name, text = self._texts.get(os.path.realpath(path), (path, None))
        if text is None:
            with open(path, "rb") as file:
                text = importlib.util.decode_source(file.read())
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.loaded.append(name)
        remember_text(path, text)
        return text

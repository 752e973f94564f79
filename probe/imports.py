"""Loads the user's own modules: from unsaved text if there is any, and past statements that cannot run here."""

from __future__ import annotations

import ast
import copy
import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import os
import site
import sys
import sysconfig
import types
from collections.abc import Callable, Sequence
from typing import Any

from .stand_ins import Missing

#: The name under which a module's instrumented code finds its UserModules.
HOOK = "__tilescope__"


def remember_text(path: str, text: str) -> None:
    """Makes `inspect.getsource` see unsaved text. An entry with no time stamp is never reloaded."""
    linecache.cache[path] = (len(text), None, [line + "\n" for line in text.split("\n")], path)


def _library_folders() -> tuple[str, ...]:
    folders = {sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()}
    return tuple(folder + os.sep for folder in folders)


def guarded(statement: ast.stmt, caught: str, handler: str) -> ast.stmt:
    """`statement` inside a try whose handler calls a method of the hook."""
    guard = ast.parse(f"try: pass\nexcept {caught}: {HOOK}.{handler}").body[0]
    for node in ast.walk(guard):
        ast.copy_location(node, statement)
    assert isinstance(guard, ast.Try)
    guard.body = [statement]
    return guard


def guard_imports(block: list[ast.stmt]) -> list[ast.stmt]:
    """Lets each import fail on its own. Those in a `try` or a function are left to the user's handling."""
    result: list[ast.stmt] = []
    for statement in block:
        if isinstance(statement, ast.If):
            statement.body, statement.orelse = guard_imports(statement.body), guard_imports(statement.orelse)
        if not isinstance(statement, (ast.Import, ast.ImportFrom)) or getattr(statement, "module", "") == "__future__":
            result.append(statement)
            continue
        for alias in statement.names:
            single = copy.copy(statement)
            single.names = [alias]
            name = alias.asname or alias.name.partition(".")[0]
            result.append(guarded(single, "ImportError", f"missing(globals(), {name!r})"))
    return result


def is_prologue(statement: ast.stmt) -> bool:
    """A docstring or a `__future__` import, which must stay where it is."""
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or getattr(statement, "module", "") == "__future__"


class UserModules(importlib.abc.MetaPathFinder):
    """Takes over the import of every source file that is not part of Python or of an installed package."""

    def __init__(self, script: str, texts: dict[str, str]) -> None:
        self._script = script
        self._texts = texts
        self._libraries = _library_folders()
        #: Changes the tree of each module further; a dry run sets it.
        self.instrument: Callable[[ast.Module], None] = lambda tree: None
        #: Set while a kernel is being made, which must be made properly or not at all.
        self.is_tracing = False
        self._has_used_stand_in = False
        #: The names that are imported inside a `try`.
        self.optional_names: set[str] = set()
        self.loaded: list[str] = []
        #: Files whose appearing would change what an import finds.
        self.absent: set[str] = set()
        self.skipped: list[BaseException] = []
        sys.meta_path.insert(0, self)

    def owns(self, path: str) -> bool:
        return not path.startswith(self._libraries)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        name = fullname.rpartition(".")[2]
        for folder in filter(lambda entry: self.owns(entry + os.sep), sys.path if path is None else path):
            candidates = (os.path.join(folder, name + ".py"), os.path.join(folder, name, "__init__.py"))
            self.absent.update(candidate for candidate in candidates if not os.path.exists(candidate))
        if fullname in sys.builtin_module_names:
            return None
        spec = importlib.machinery.PathFinder.find_spec(fullname, path) or self._enclosing_package(fullname)
        if spec is None or (spec.origin and not (spec.origin.endswith(".py") and self.owns(spec.origin))):
            return None
        if spec.origin:
            spec.loader = _Loader(self, fullname, spec.origin)
        elif not any(self._script.startswith(folder + os.sep) for folder in spec.submodule_search_locations or []):
            return None  # a plain folder must not hide a package that a later finder provides
        return spec

    def _enclosing_package(self, name: str) -> importlib.machinery.ModuleSpec | None:
        """`from examples.x import y`, in a script under examples/ that is meant to be run from above it."""
        above, found, _ = self._script.rpartition(os.sep + name + os.sep)
        return importlib.machinery.PathFinder.find_spec(name, [above or os.sep]) if found else None

    def execute(self, module: types.ModuleType, path: str, tree: ast.Module, is_forgiving: bool) -> None:
        tree.body = guard_imports(tree.body)
        self.instrument(tree)
        if is_forgiving:
            caught = "(Exception, SystemExit)"
            tree.body = [item if is_prologue(item) else guarded(item, caught, "skip()") for item in tree.body]
        module.__dict__[HOOK] = self
        exec(compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True), module.__dict__)

    def read(self, path: str) -> str:
        if path in self._texts:
            text = self._texts[path].replace("\r\n", "\n").replace("\r", "\n")
        else:
            with open(path, "rb") as file:
                text = importlib.util.decode_source(file.read())
        self.loaded.append(path)
        remember_text(path, text)
        return text

    def missing(self, scope: dict[str, Any], name: str) -> None:
        error = sys.exc_info()[1]
        assert isinstance(error, ImportError)
        scope.setdefault(name, Missing(error, self.note_stand_in))

    def note_stand_in(self) -> None:
        """From here on the script works with something that is not real, so its checks may well fail."""
        self._has_used_stand_in = True

    def forgive(self) -> None:
        error = sys.exc_info()[1]
        # The script's own `except ImportError` may have left the name of a reference function unbound.
        if isinstance(error, NameError) and any(f"'{name}'" in str(error) for name in self.optional_names):
            self.note_stand_in()
        if self.is_tracing or not self._has_used_stand_in:
            raise  # the error that the calling handler has caught
        self.skip()

    def skip(self) -> None:
        error = sys.exc_info()[1]
        assert error is not None
        self.skipped.append(error)


class _Loader(importlib.machinery.SourceFileLoader):
    def __init__(self, modules: UserModules, name: str, path: str) -> None:
        super().__init__(name, path)
        self._modules = modules

    def exec_module(self, module: types.ModuleType) -> None:
        # An imported module's top level is as likely to hold GPU code as the script's is.
        tree = ast.parse(self._modules.read(self.path), self.path)
        self._modules.execute(module, self.path, tree, is_forgiving=True)

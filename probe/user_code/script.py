"""Runs the user's text as a module, and reaches the definitions inside it."""

from __future__ import annotations

import ast
import inspect
import os
import sys
import types
from collections.abc import Callable
from typing import Any

from ..base.failure import ProbeError
from . import state
from .imports import remember_text
from .job import Job
from .spelling import Spell
from .syntax import names_in

_REACHED = "__tilescope_reached__"


class _Reached(BaseException):
    """Leaves a function once the definition that we want from it exists."""


def new_module(path: str, name: str, roots: list[str]) -> types.ModuleType:
    """An empty module for the file, set up so that sibling and package-relative imports resolve."""
    folder, file = os.path.split(path)
    root, packages = folder, list[str]()
    while os.path.isfile(os.path.join(root, "__init__.py")) and os.path.basename(root).isidentifier():
        root, package = os.path.split(root)
        packages.insert(0, package)
    # A member of a package may have a neighbour named like an installed one.
    is_member = bool(packages) and name != "__main__"
    sys.path[:] = dict.fromkeys([root, *sys.path, folder] if is_member else [folder, root, *sys.path])
    # Folders with no __init__.py may be packages too.
    home = max((each for each in roots if folder.startswith(each + os.sep)), key=len, default=folder)
    parts = os.path.relpath(folder, home).split(os.sep)
    if len(parts) > len(packages) and all(map(str.isidentifier, parts)) and (home != roots[0] or not packages):
        packages = parts
    sys.argv = [path]

    module = types.ModuleType(name)
    module.__file__ = path
    module.__package__ = ".".join(packages)
    if file == "__init__.py":
        module.__path__ = [folder]
    sys.modules[module.__name__] = module
    return module


def load(job: Job, aliases: dict[str, Any], spell: Spell) -> dict[str, Any]:
    """Runs the request's text, and returns its globals as they are when the kernel is called."""
    path, text, names = job.request.path, job.request.text, job.request.kernel
    os.chdir(job.request.folder)
    remember_text(path, text)
    tree = ast.parse(text, path)
    _drop_uses(tree, names, set(job.request.unused))
    _leave_early(tree, names)
    module = new_module(path, "__tilescope_script__", job.request.import_roots)
    module.__dict__[_REACHED] = _Reached
    state.preset(job.request.state, module.__dict__, aliases)
    job.modules.execute(module, path, text, ast.fix_missing_locations(tree))
    state.restore(job.request.state, module.__dict__, aliases, spell)
    return module.__dict__


def reach(scope: dict[str, Any], names: list[str], arguments: dict[str, Any]) -> Any:
    """The object that `names` leads to, calling each enclosing function with its share of `arguments`."""
    if names[0] not in scope:
        raise ProbeError("not-reached", f"Running the file does not define {names[0]}")
    value = scope[names[0]]
    for outer, inner in zip(names, names[1:]):
        if inspect.isclass(value):
            value = getattr(value, inner)
            continue
        try:
            value = value(**accepted(value, arguments))
        except _Reached as reached:
            value = reached.args[0]
        if value is None:
            raise ProbeError("not-reached", f"With these arguments {outer} does not define {inner}")
    return value


def accepted(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of `arguments` that the function takes."""
    parameters = inspect.signature(function).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return arguments
    return {name: value for name, value in arguments.items() if name in parameters}


def _own_nodes(scope: ast.AST) -> list[ast.AST]:
    """The nodes of a scope, without the insides of the functions and classes that it defines."""
    nodes = [scope]
    for node in nodes:
        if node is scope or not isinstance(node, (ast.FunctionDef, ast.ClassDef, ast.expr)):
            nodes.extend(ast.iter_child_nodes(node))
    return nodes


def _drop_uses(scope: ast.AST, names: list[str], unused: set[str]) -> None:
    """Takes the parameters that the kernel has no use for out of the functions around it, and what rests on them."""
    for node in _own_nodes(scope)[1:] if unused and names[1:] else []:
        if not isinstance(node, (ast.FunctionDef, ast.ClassDef)) or node.name != names[0]:
            continue
        _drop_uses(node, names[1:], unused)
        if isinstance(node, ast.ClassDef):
            continue
        taken = node.args
        plain = [*taken.posonlyargs, *taken.args]
        defaults = [*[None] * (len(plain) - len(taken.defaults)), *taken.defaults, *taken.kw_defaults]
        pairs = list(zip([*plain, *taken.kwonlyargs], defaults))
        gone = unused & {parameter.arg for parameter, _ in pairs}
        if not gone:
            continue
        taken.posonlyargs, taken.args, taken.defaults = [], [], []
        taken.kwonlyargs = [parameter for parameter, _ in pairs]
        taken.kw_defaults = [ast.Constant(None) if parameter.arg in gone else usual for parameter, usual in pairs]
        for statement in list(node.body):
            inner = list(ast.walk(statement))
            holds_kernel = any(getattr(each, "name", "") == names[1] for each in inner)
            if not holds_kernel and gone & names_in(statement, ast.Load):
                gone |= names_in(statement, ast.Store)
                node.body.remove(statement)


def _leave_early(scope: ast.AST, names: list[str]) -> None:
    """Rewrites each function on the way to the kernel so that it stops at the next definition.

    What follows a nested kernel usually allocates tensors and launches it. A factory that only
    returns its kernel is left alone, since its decorators may still transform the result.
    """
    nodes = _own_nodes(scope)
    wanted = [node for node in nodes[1:] if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name == names[0]]
    if names[1:]:
        for definition in wanted:
            _leave_early(definition, names[1:])
    if not isinstance(scope, ast.FunctionDef):
        return

    returned = [node.value for node in nodes if isinstance(node, ast.Return)]
    if returned and all(isinstance(value, ast.Name) and value.id == names[0] for value in returned):
        return
    for node in nodes:
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            for definition in wanted:
                if isinstance(block, list) and definition in block:
                    call = ast.Call(ast.Name(_REACHED, ast.Load()), [ast.Name(names[0], ast.Load())], [])
                    block.insert(block.index(definition) + 1, ast.copy_location(ast.Raise(call, None), definition))
    scope.body.append(ast.Return(None))
    for node in nodes:
        if isinstance(node, ast.Return):
            node.value = None

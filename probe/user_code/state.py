"""What a kernel reads besides its arguments: globals, attributes, variables of the environment, the default dtype.

A dry run notes these at each call. A compile runs only a part of the script, so it puts back those that differ.
Each is named by a *place*: Python that can be read and assigned to among the globals of the kernel's file.
"""

from __future__ import annotations

import ast
import contextlib
import copy
import dataclasses
import dis
import functools
import hashlib
import inspect
import linecache
import os
import re
import sys
import types
from collections.abc import Iterator
from typing import Any

from ..base import callers
from ..base.failure import ProbeError
from . import arguments
from .spelling import LEFT_OUT, Spell, is_namespace, source_of

#: Begins the text of a value that cannot be written down. A digest of it follows.
_OPAQUE = "#"
_DEFAULT_DTYPE = "torch.get_default_dtype()"
_ENVIRONMENT = "__import__('os').environ"
_HARMLESS = re.compile(r"-?\d{1,6}|(b?float|u?int)\d+(_e\dm\d\w*)?|bool|True|False")
#: Must agree with `isLiteral` in slice.cpp.
_NUMBER = re.compile(r"([\w.]*constexpr\()?(-?[\d.e+-]+|True|False)\)?")
_MOST_PLACES = 2000
_LONGEST_TEXT = 4000
_DEEPEST = 8


def capture(function: Any, spell: Spell) -> dict[str, str]:
    """Follows the names in the code of the function, and of the top-level definition around it."""
    return _survey_of(function, spell)[0]


def _survey_of(function: Any, spell: Spell) -> tuple[dict[str, str], set[str]]:
    """Also gives the attributes and strings that the code names."""
    scope = function.__globals__
    outermost = scope.get(function.__qualname__.partition(".")[0]) if "." in function.__qualname__ else None
    survey = _Survey(scope, spell)
    return survey.run([function, outermost]), survey.named()


def preset(wanted: dict[str, str], scope: dict[str, Any], aliases: dict[str, Any]) -> None:
    """The text may lack the statements that compute these numbers, and a definition may read one as it is made."""
    for place, text in wanted.items():
        if place.isidentifier() and _NUMBER.fullmatch(text):
            scope.update(arguments.evaluate({place: text}, {}, aliases))


def without_secrets(value: Any, function: Any, spell: Spell) -> Any:
    """An argument, less the entries that may be secrets and that none of the function's code names."""
    named = _survey_of(function, spell)[1]

    def pruned(item: Any) -> Any:
        is_record = is_namespace(item) or (dataclasses.is_dataclass(item) and not inspect.isclass(item))
        entries = getattr(item, "__dict__", None) if is_record else item if type(item) is dict else None
        if type(item) in (list, tuple):
            return type(item)(map(pruned, item))
        if entries is None:
            return item
        kept = {key: pruned(part) for key, part in entries.items()}
        usual = {each.name: each.default for each in dataclasses.fields(item)} if dataclasses.is_dataclass(item) else {}
        for key, part in entries.items():
            if isinstance(part, str) and key not in named and may_be_secret(repr(part)):
                kept[key] = LEFT_OUT if usual.get(key) == part else ""
        if not is_record:
            return kept
        record = copy.copy(item)
        vars(record).update(kept)
        return record

    return pruned(value)


def restore(wanted: dict[str, str], scope: dict[str, Any], aliases: dict[str, Any], spell: Spell) -> None:
    survey = _Survey(scope, spell)
    for place, text in sorted(wanted.items()):  # an object before its attributes
        if place == _DEFAULT_DTYPE:
            if "torch" in sys.modules:
                sys.modules["torch"].set_default_dtype(getattr(sys.modules["torch"], text.removeprefix("torch.")))
        elif (found := survey.text_at(place)) != text and _opaque(found or "") != text:
            try:
                _assign(place, arguments.evaluate({place: text}, scope, aliases)[place], scope)
            except Exception as error:
                message = f"By the time of the call the script has changed {place}, to what cannot be made without it"
                raise ProbeError("not-reached", message, str(error)) from error


def _assign(place: str, value: Any, scope: dict[str, Any]) -> None:
    if place.isidentifier():
        scope[place] = value
    else:
        exec(
            f"del {place}" if place.startswith(_ENVIRONMENT) and value is None else f"{place} = _", scope, {"_": value}
        )


def _opaque(text: str) -> str:
    return _OPAQUE + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def may_be_secret(text: str) -> bool:
    """Whether it holds a string that stands in none of the user's sources, as a token from the environment would."""
    if "'" not in text and '"' not in text:
        return False
    files = tuple(file for file, entry in list(linecache.cache.items()) if callers.owns(file) and len(entry) > 2)
    return any(
        not _HARMLESS.fullmatch(node.value) and not _stands_in(node.value, files)
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )


@functools.lru_cache(maxsize=1)
def _sources_of(files: tuple[str, ...]) -> str:
    return "".join(line for file in files for line in linecache.getlines(file))


def _stands_in(text: str, files: tuple[str, ...]) -> bool:
    return "\n" not in text.rstrip("\n") and text in _sources_of(files)


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _codes(constant)


def function_in(value: Any) -> Any:
    """The Python function behind decorators, a kernel language's too."""
    for _ in range(_DEEPEST):
        members = getattr(value, "__dict__", {}) if not isinstance(value, (type, types.ModuleType)) else {}
        inner = value.__func__ if isinstance(value, (staticmethod, classmethod, types.MethodType)) else None
        inner = value.fget if isinstance(value, property) else inner
        for name in ("__wrapped__", "orig_func", "func", "fn", "jit_impl", "_pyfunc"):
            inner = inner if inner is not None else members.get(name)
        if not callable(inner):
            break
        value = inner
    return value if isinstance(value, types.FunctionType) else None


def _is_own(value: Any) -> bool:
    module = value if isinstance(value, types.ModuleType) else sys.modules.get(getattr(value, "__module__", ""))
    return callers.is_users_code(vars(module).get("__file__") or "<" if module else "<")


class _Survey:
    def __init__(self, scope: dict[str, Any], spell: Spell) -> None:
        self._scope = scope
        self._spell = spell
        self._found: dict[str, str] = {}
        self._seen: set[int] = set()
        self._attributes: set[str] = set()
        self._strings: set[str] = set()
        self._holders: list[tuple[str, Any]] = []

    def run(self, roots: list[Any]) -> dict[str, str]:
        for root in roots:
            for member in list(vars(root).values()) if inspect.isclass(root) else [root]:
                self._follow("", function_in(member), is_root=True)
        # An attribute counts if any of the code names it, and may lead to more code.
        done: set[tuple[str, str]] = set()
        while pending := [
            (place, name, members[name])
            for place, members in self._holders
            for name in sorted(members.keys() & (self._attributes | {"__init__", "__call__"}))
            if (place, name) not in done and len(done) < _MOST_PLACES
        ]:
            for place, name, value in pending:
                done.add((place, name))
                self._visit(f"{place}.{name}", value)

        if self._attributes & {"environ", "getenv"}:
            for name in sorted(self._strings & (_changed_variables())):
                self._found[f"{_ENVIRONMENT}[{name!r}]"] = repr(os.environ.get(name))
        if "torch" in sys.modules:
            self._found[_DEFAULT_DTYPE] = str(sys.modules["torch"].get_default_dtype())
        return {place: _opaque(text) if may_be_secret(text) else text for place, text in self._found.items()}

    def named(self) -> set[str]:
        return self._attributes | self._strings

    def text_at(self, place: str) -> str | None:
        try:
            return self._text(eval(place, self._scope))
        except (NameError, AttributeError, LookupError):
            return "None" if place.startswith(_ENVIRONMENT) else None

    def _text(self, value: Any) -> str:
        function = function_in(value)
        if function is not None:
            module = "" if function.__globals__ is self._scope else f"{function.__module__}."
            is_nameless = "<" in function.__qualname__
            return _opaque(function.__code__.co_code.hex()) if is_nameless else module + str(function.__qualname__)
        # With no globals to name, the text holds the value itself.
        text = source_of(value, {}, self._spell)
        if text is not None and len(text) <= _LONGEST_TEXT:
            return text
        return _opaque(text or re.sub(r"0x[0-9a-f]+|__main__|__tilescope_script__", "", repr(value)))

    def _follow(self, place: str, function: Any, is_root: bool = False) -> None:
        if function is None or id(function) in self._seen or not callers.owns(function.__code__.co_filename):
            return
        if function.__globals__ is not self._scope and not callers.is_users_code(function.__code__.co_filename):
            return
        self._seen.add(id(function))
        module = function.__globals__.get("__name__")
        prefix = "" if function.__globals__ is self._scope else f"__import__('sys').modules[{module!r}]."
        names: set[str] = set()
        for code in _codes(function.__code__):
            self._attributes.update(code.co_names)
            strings = [constant for constant in code.co_consts if isinstance(constant, str)]
            self._strings.update(strings)
            self._attributes.update(strings if "getattr" in code.co_names else [])
            names.update(
                step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
            )
        for name in sorted(names & function.__globals__.keys()):
            if not name.startswith("__") and (not prefix or module in sys.modules):
                self._visit(prefix + name, function.__globals__[name])
        # The kernel's own closure is made again from the arguments of the functions around it.
        for index, cell in enumerate(() if is_root else function.__closure__ or ()):
            with contextlib.suppress(ValueError, AttributeError, NameError):  # empty, or behind a decorator
                if eval(place, self._scope) is function:
                    self._visit(f"{place}.__closure__[{index}].cell_contents", cell.cell_contents)

    def _visit(self, place: str, value: Any) -> None:
        function = function_in(value)
        if function is not None:
            if place.isidentifier() and place != function.__name__:
                self._found[place] = self._text(value)
            self._follow(place, function)
        elif is_namespace(value) or (_is_own(value) and hasattr(value, "__dict__") and not hasattr(value, "_value_")):
            if id(value) not in self._seen:
                self._seen.add(id(value))
                kinds = value.__mro__ if inspect.isclass(value) else type(value).__mro__
                members = {name: item for kind in reversed(kinds) if _is_own(kind) for name, item in vars(kind).items()}
                self._holders.append((place, {**members, **vars(value)}))
                # It may be frozen, or made only when the script runs.
                text = self._text(value) if dataclasses.is_dataclass(value) and not inspect.isclass(value) else _OPAQUE
                if not text.startswith(_OPAQUE) and not may_be_secret(text):
                    self._found[place] = text
        elif not isinstance(value, types.ModuleType) and not place.rpartition(".")[2].startswith("__"):
            text = self._text(value)
            if (
                isinstance(value, dict)
                and (text.startswith(_OPAQUE) or may_be_secret(text))
                and place.count("[") < _DEEPEST
            ):
                for key in [key for key in value if isinstance(key, (str, int))][:_MOST_PLACES]:
                    self._visit(f"{place}[{key!r}]", value[key])
            elif not callable(value) or not (text.startswith(_OPAQUE) or inspect.isclass(value)):
                self._found[place] = text


# The manifest takes `copy` for no dependence on every variable.
_first_environment = os.environ.copy()


def note_environment() -> None:
    """What differs from this later is the script's doing."""
    _first_environment.clear()
    _first_environment.update(os.environ.copy())


def _changed_variables() -> set[str]:
    return {name for name, _ in _first_environment.items() ^ os.environ.copy().items()}

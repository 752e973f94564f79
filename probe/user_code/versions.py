"""Says which compiler is installed and which is asked for, when code fails against its interface."""

from __future__ import annotations

import importlib
import re
import sys
from typing import Any

#: By the module that users import: its package, and the modules whose functions they call.
_COMPILERS = {
    "tilelang": ("tilelang", ("tilelang", "tilelang.language")),
    "triton": ("triton", ("triton", "triton.language")),
    "cutlass": ("nvidia-cutlass-dsl", ("cutlass", "cutlass.cute")),
    "cuda.tile": ("cuda-tile", ("cuda.tile",)),
}
_MISSING = re.compile(r"(?:No module named|cannot import name '\w+' from|\bmodule) '([\w.]+)'")
_MISCALLED = re.compile(r"(\w+)\(\) (?:got an unexpected keyword argument|takes \d|missing \d)")


def advice(error: BaseException | None, requirements: list[str]) -> str:
    """A sentence to append, or nothing."""
    while error is not None:
        missing = _MISSING.search(str(error)) if isinstance(error, (ImportError, AttributeError)) else None
        miscalled = _MISCALLED.search(str(error)) if isinstance(error, TypeError) else None
        for module, (package, homes) in _COMPILERS.items():
            is_missing = missing and f"{missing[1]}.".startswith(f"{module}.")
            is_miscalled = miscalled and any(miscalled[1] in dir(sys.modules.get(home)) for home in homes)
            if module in sys.modules and (is_missing or is_miscalled):
                return _sentence(package, sys.modules[module], requirements)
        error = None if error.__cause__ is error else error.__cause__  # one may have been raised from itself
    return ""


def _sentence(package: str, module: Any, requirements: list[str]) -> str:
    version = getattr(module, "__version__", None) or importlib.import_module("importlib.metadata").version(package)
    named = re.compile(package.replace("-", "[-_.]") + r"(?![\w.-])", re.IGNORECASE)
    asked = [each.strip() for each in requirements if named.match(each)]
    return f" ({package} {version} is installed" + (f", and the project asks for {asked[0]})" if asked else ")")

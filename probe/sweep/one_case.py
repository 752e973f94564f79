"""Has pytest run one case of a test. It collects them all, since a project's hooks may refuse fewer."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

_case = ""


def arguments_for(test: str) -> list[str]:
    global _case
    file, separator, name = test.partition("::")
    function, bracket, case = name.partition("[")
    _case = bracket + case
    return [file + separator + function, "-p", __name__] if _case else [test]


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(items: list[Any]) -> Generator[None, Any, None]:
    yield
    items[:] = [each for each in items if each.nodeid.endswith(_case)]

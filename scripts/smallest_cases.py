"""A plugin for pytest that keeps the smallest case of each test, and writes how each ended to $SMALLEST_CASES_LOG."""

from __future__ import annotations

import json
import math
import os
import signal
from collections.abc import Iterator
from typing import Any

import pytest

_SECONDS_FOR_A_CASE = 150


def _sizes(value: Any) -> Iterator[int]:
    if isinstance(value, (dict, list, tuple)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _sizes(item)
    elif isinstance(value, int) and not isinstance(value, bool):
        yield value


def _bulk(item: Any) -> tuple[bool, bool, int]:
    """One that is skipped or empty would prove nothing."""
    sizes = list(_sizes(getattr(getattr(item, "callspec", None), "params", {})))
    is_skipped = any(mark.args[:1] == (True,) for mark in item.iter_markers("skipif"))
    return is_skipped, 0 in sizes, math.prod(size for size in sizes if size > 0)


def pytest_collection_modifyitems(items: list[Any]) -> None:
    tests: dict[str, list[Any]] = {}
    for item in items:
        tests.setdefault(item.nodeid.partition("[")[0], []).append(item)
    items[:] = [min(cases, key=_bulk) for cases in tests.values()]


def pytest_runtest_setup() -> None:
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"It took more than {_SECONDS_FOR_A_CASE} s"))
    signal.alarm(_SECONDS_FOR_A_CASE)


def pytest_runtest_teardown() -> None:
    signal.alarm(0)


def pytest_runtest_logreport(report: Any) -> None:
    if getattr(report, "when", "") == "call" or not report.passed:
        reason = getattr(getattr(report.longrepr, "reprcrash", None), "message", str(report.longrepr or "")[-300:])
        with open(os.environ["SMALLEST_CASES_LOG"], "a", encoding="utf-8") as log:
            print(json.dumps([report.nodeid, report.outcome, getattr(report, "duration", 0), reason]), file=log)


pytest_collectreport = pytest_runtest_logreport

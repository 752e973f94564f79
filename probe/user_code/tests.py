"""Dry-runs tests under pytest: of each, only as many cases as bring something new."""

from __future__ import annotations

import contextlib
import fnmatch
import glob
import importlib
import importlib.util
import math
import os
import re
import signal
import sys
import time
from collections.abc import Generator, Iterator
from typing import Any

from ..base import failure
from ..base.protocol import Request
from ..no_gpu.stand_ins import guesses
from .calls import Calls

#: How many cases of a test in a row may bring nothing new.
_PATIENCE = 4
#: The same while a kernel that it may reach has not been seen.
_PATIENCE_FOR_MISSING = 10
#: Both in seconds of the processor's, so that a busy machine sees the same calls.
_LONGEST_CASE = 10
_LONGEST_SEARCH = 45
#: A test that is skipped for such a reason is for another GPU or compiler. Others may only be asking for any GPU.
_OTHER_HARDWARE = re.compile(
    r"sm_?\d|capabilit|compute|hopper|blackwell|ampere|version|rocm|hip|xpu|npu|\d\.\d", re.IGNORECASE
)


class _TooSlow(BaseException):
    """No handler of the test's own catches it."""


def run(request: Request, calls: Calls) -> None:
    if importlib.util.find_spec("pytest") is None:
        raise failure.ProbeError("missing-tool", f"pytest not found: {sys.executable} -m pip install pytest")
    paths = [request.path] if os.path.exists(request.path) else sorted(glob.glob(request.path, recursive=True))
    plugin = _Plugin(request, calls)
    options = ["-q", "--assert=plain", "--tb=no", "-p", "no:cacheprovider", "-p", "no:faulthandler", "-o", "addopts="]
    sys.argv = [request.path, *request.argv]
    if paths:
        pytest = importlib.import_module("pytest")
        pytest.hookimpl(hookwrapper=True)(_Plugin.pytest_load_initial_conftests)
        pytest.main([*paths, *options], plugins=[plugin])
    if plugin.error is not None:
        raise failure.ProbeError("python", plugin.problem) from plugin.error
    if not plugin.has_tests:
        raise failure.ProbeError("python", plugin.problem or f"pytest found no such test in {request.path}")


def _size_of(value: Any, depth: int = 0) -> float:
    if isinstance(value, (list, tuple, dict)) and depth < 3:
        items = list(value.values() if isinstance(value, dict) else value)
        return sum(_size_of(item, depth + 1) for item in items[:100])
    return min(math.log2(value), 14) if isinstance(value, int) and 0 < value < 1 << 24 else 0


def _traits_of(item: Any) -> set[tuple[str, str]]:
    named = dict(getattr(getattr(item, "callspec", None), "params", {}))
    for name, value in list(named.items()):
        if isinstance(value, dict):
            named.update({f"{name}.{key}": inner for key, inner in named.pop(name).items()})
    return {(name, re.sub(r"0x\w+", "", repr(value)[:200])) for name, value in named.items()}


def _varied(cases: list[Any]) -> Iterator[Any]:
    """The largest first, and then always the one with the most values that are new."""
    cases = sorted(cases, key=lambda item: -_size_of(getattr(getattr(item, "callspec", None), "params", {})))
    left = {item: _traits_of(item) for item in cases}
    seen: set[tuple[str, str]] = set()
    while left:
        item = max(left, key=lambda each: len(left[each] - seen))
        seen |= left.pop(item)
        yield item


@contextlib.contextmanager
def _limited(seconds: float) -> Iterator[None]:
    def interrupt(*_: Any) -> None:
        raise _TooSlow(f"it took over {seconds} s")

    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        with contextlib.suppress(_TooSlow):
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


class _Plugin:
    def __init__(self, request: Request, calls: Calls) -> None:
        self._request = request
        self._calls = calls
        self.has_tests = False
        self.problem = ""
        self.error: BaseException | None = None

    def pytest_load_initial_conftests(self) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo:
            self.error = outcome.excinfo[1].__cause__ or outcome.excinfo[1]
            self.problem = f"conftest.py: {failure.summary(self.error)}"

    def pytest_runtestloop(self, session: Any) -> bool:
        tests: dict[str, list[Any]] = {}
        for item in filter(self._is_asked_for, session.items):
            tests.setdefault(item.nodeid.partition("[")[0], []).append(item)
        self.has_tests = bool(tests)
        if not self._request.sought:
            for cases in tests.values():
                self._run_cases(session, cases, [], math.inf)
            return True
        deadline = time.process_time() + _LONGEST_SEARCH
        near, far = self._request.sought, self._request.remote
        for by_test, is_flipped in ((near, False), (near, True), (far, False)):
            # A launch may hang on what an earlier kernel was to compute.
            guesses.are_flipped = is_flipped
            for name, cases in tests.items():
                sought = by_test.get(name.split("::")[1], [])
                if time.process_time() < deadline and self._calls.lacks(sought):
                    self._run_cases(session, [next(_varied(cases))] if is_flipped else cases, sought, deadline)
        return True

    def _is_asked_for(self, item: Any) -> bool:
        name, wanted = item.nodeid.partition("::")[2], self._request.test
        if self._request.sought:
            if any(not mark.args and "condition" not in mark.kwargs for mark in item.iter_markers("xfail")):
                return False  # its arguments are known to be bad
            return re.split(r"::|\[", name)[0] in {**self._request.sought, **self._request.remote}
        forms = (name, name.partition("[")[0], name.partition("::")[0])
        return not wanted or any(form == wanted or fnmatch.fnmatchcase(form, wanted) for form in forms)

    def _run_cases(self, session: Any, cases: list[Any], sought: list[str], deadline: float) -> None:
        idle = 0
        for item in _varied(cases):
            # A search is for kernels, and whoever asks for a run wants its calls.
            before = self._calls.count(of_kernels=bool(sought))
            self._run_case(session, item)
            idle = idle + 1 if self._calls.count(of_kernels=bool(sought)) == before else 0
            patience = _PATIENCE if not sought else _PATIENCE_FOR_MISSING if self._calls.lacks(sought) else 1
            if idle >= patience or time.process_time() > deadline:
                return

    def _run_case(self, session: Any, item: Any) -> None:
        for node in item.listchain():
            node.own_markers = [marker for marker in node.own_markers if self._holds(marker)]
        self._calls.test = item.nodeid.partition("::")[2]
        with _limited(_LONGEST_CASE if self._request.sought else 0):
            item.ihook.pytest_runtest_protocol(item=item, nextitem=session)

    def _holds(self, marker: Any) -> bool:
        is_in_doubt = marker.name == "skipif" or (marker.name == "skip" and self._request.sought)
        return not is_in_doubt or _OTHER_HARDWARE.search(str(marker.kwargs.get("reason"))) is not None

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.skipped and isinstance(report.longrepr, tuple):
            self._calls.note_skip(f"{self._calls.test}: {report.longrepr[2]}")

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped and isinstance(report.longrepr, tuple):
            self.problem = self.problem or str(report.longrepr[2])

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        # A test that expects an error of a kernel does not get it.
        if self.error is None and not str(call.excinfo.value).startswith("DID NOT RAISE"):
            self.error = call.excinfo.value
            # pytest wraps an import's error in one whose text is a whole traceback.
            cause = self.error.__cause__ if type(self.error).__name__ == "CollectError" else None
            self.problem = f"{node.name}: {failure.summary(cause or call.excinfo.value)}"

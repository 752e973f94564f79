"""Stands between a script and its launches. Each dialect's `gpu.py` hands them in."""

from __future__ import annotations

import atexit
import collections
import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

from ..base.callers import imported_files, user_frames
from ..base.failure import ProbeError, summary
from ..base.protocol import Json
from ..toolchain.cuda_tools import with_plain_paths
from . import baseline, checks, driver, outputs, stamps, tools, work
from .driver import Device, GpuError, Interval
from .events import Events
from .graphs import Graph
from .launch import Binary, Launch
from .replay import Replay, in_turns

#: Of one binary: the launches with other sizes that are told of.
_MOST_SIZES = 16
_HOLD_SECONDS, _ROUNDS, _COMPARED_ROUNDS = 0.01, 10, 16


def start_session(settings: Json) -> Session | None:
    """On another maker's GPU a script can only be run, with nothing followed."""
    if settings["gpu"] and driver.is_present():
        return Session(settings)
    if settings["gpu"] and settings["gpu"]["task"] != "run":
        Events(settings["events"]).refuse("There is no NVIDIA GPU to do this on")
    return None


class Session:
    def __init__(self, settings: Json) -> None:
        """For a profile or a sanitizer, it may run the script under that tool and never return."""
        self._work = settings["gpu"]
        self._role, self._task = self._work.get("role", ""), self._work["task"]
        self._events = Events(os.devnull if self._role == "baseline" else settings["events"])
        #: The texts that stand for files in this process.
        self.texts: dict[str, str] = self._work["baseline"] if self._role == "baseline" else {}
        self._tuners, self._inside, self._lock = 0, threading.local(), threading.RLock()
        self._counts = collections.Counter[tuple[str, str]]()
        self._seen: dict[Binary, set[Any]] = collections.defaultdict(set)
        self._pending: collections.deque[tuple[Json, Interval]] = collections.deque()
        self._codes: dict[Binary, int] = {}
        self._last: Launch | None = None
        self._device: Device | None = None
        self._has_faulted = False
        self._times_all = False
        self._baseline: baseline.Baseline | None = None
        self._server: baseline.Server | None = None
        self._reports = checks.Reports(self._work.get("log", ""))
        self._unwritten = checks.Unwritten() if self._work.get("tool") == "initcheck" else None
        if not self._role:
            self._begin(settings)
        elif self._role == "baseline":
            baseline.use_texts(self.texts)
            self._server = baseline.Server(self._work["link"])
        if self._work["compares"]:
            baseline.seed()
        atexit.register(self._finish, os.getpid())

    def _begin(self, settings: Json) -> None:
        if self._task == "sanitize":
            tools.sanitize(settings, self._events)
        elif self._task == "profile" and not self._work["stamps"]:
            tools.profile(settings, self._events)
        elif self._work["compares"]:
            self._baseline = baseline.Baseline(settings)

    def complain(self, subject: str, error: BaseException) -> None:
        self._events.send("unfollowed", subject=subject, reason=summary(error))

    def tuning(self, tune: Callable[..., Any]) -> Callable[..., Any]:
        """An autotuner's launches are its own affair, on whichever thread it makes them."""

        @functools.wraps(tune)
        def tuned(*args: Any, **kwargs: Any) -> Any:
            with self._lock:
                self._tuners += 1
            try:
                return tune(*args, **kwargs)
            finally:
                with self._lock:
                    self._tuners -= 1

        return tuned

    @contextlib.contextmanager
    def timing(self) -> Iterator[None]:
        """Each launch meanwhile is timed."""
        self._times_all = True
        try:
            yield
        finally:
            self._times_all = False

    def launch(self, launch: Launch) -> Any:
        is_sanitized = self._role == "sanitized"
        if getattr(self._inside, "is_set", False) or (self._tuners and not is_sanitized) or self._has_faulted:
            return launch.go(launch.stream)
        with self._lock:
            self._last, name = launch, (launch.binary.place[0][0], launch.binary.name)
            sizes = (*launch.grid, *(getattr(value, "shape", None) for _, value in launch.values))
            seen = self._seen[launch.binary]
            is_new = len(seen) < _MOST_SIZES and sizes not in seen
            # In a graph of the script's own, nothing runs now.
            if (is_new or self._task != "run") and driver.is_capturing(launch.stream):
                return launch.go(launch.stream)
            self._counts[name] += 0 if self._tuners else 1
            is_chosen = self._times_all or (
                self._counts[name] == self._work["launch"] and self._is_wanted(launch.binary)
            )
            seen.update([sizes] if is_new else [])
        if not (is_sanitized or is_chosen or (is_new and self._task == "run")):
            self._record_calls(launch, is_new)
            return launch.go(launch.stream)
        with self._following(launch):
            self._record_calls(launch, is_new and not self._tuners)
            return (self._check if is_sanitized else self._measure if is_chosen else self._time_once)(launch)

    def _is_wanted(self, binary: Binary) -> bool:
        name, file = self._work["kernel"], self._work["file"]
        is_there = not file or os.path.realpath(file) == os.path.realpath(binary.place[0][0])
        is_named = not name or any(f".{name}." in f".{each}." for each in (binary.name, *binary.other_names))
        return self._task in ("benchmark", "profile") and is_there and is_named

    @contextlib.contextmanager
    def _following(self, launch: Launch) -> Iterator[None]:
        device = driver.current_device(next((each.address for each in launch.tensors()), 0))
        if device is not self._device:
            self._device = device
            self._events.send("gpu", name=device.name, arch=device.arch)
        self._inside.is_set = True
        try:
            yield
        finally:
            self._inside.is_set = False

    def _record_calls(self, launch: Launch, is_new: bool) -> None:
        try:
            for call in launch.calls() if is_new else ():
                self._events.send("call", **call, imports=imported_files())
        except Exception as error:
            self.complain(f"the arguments of {launch.binary.name}", error)

    def _about(self, launch: Launch) -> Json:
        about = {"symbol": launch.binary.name, "kernel": launch.binary.place, "caller": user_frames()[-1:]}
        about["test"] = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
        return {**about, "status": "ran"}

    def _load(self, launch: Launch, about: Json) -> None:
        """A first launch loads its code, which is no part of its time."""
        with contextlib.suppress(GpuError), Graph(launch, driver.current_device()) as graph:
            about["kernels"] = [{"symbol": node.symbol, "grid": node.grid} for node in graph.nodes]

    def _time_once(self, launch: Launch) -> Any:
        self._send_ended(waits=False)
        about, interval = self._about(launch), Interval(launch.stream)
        self._load(launch, about)
        driver.current_device().hold(launch.stream, _HOLD_SECONDS)
        interval.start()
        result = launch.go(launch.stream)
        interval.end()
        self._pending.append((about, interval))
        return result

    def _send_ended(self, waits: bool) -> None:
        """Until the script's end it does not wait: a kernel may need one that the script has yet to launch."""
        with self._lock:
            while self._pending and (waits or self._pending[0][1].has_ended()):
                about, interval = self._pending.popleft()
                with contextlib.suppress(GpuError):
                    seconds = interval.seconds()
                    about["seconds"] = None if interval.has_gap else seconds
                about.update({} if "seconds" in about else self._fault())
                self._events.send("gpu-launch", **about)

    def _fault(self) -> Json:
        """After one, the driver gives the same answer to everything."""
        try:
            driver.call("cuCtxSynchronize")
        except GpuError as error:
            is_first, self._has_faulted = not self._has_faulted, True
            return {"status": "faulted", "reason": str(error) if is_first else ""}
        return {}

    def _code_of(self, binary: Binary) -> int:
        if binary not in self._codes:
            code = binary.code
            listings = {"ptx": code.ptx, "sass": with_plain_paths(code.sass()), "source": code.source}
            self._codes[binary] = number = os.getpid() << 16 | len(self._codes)
            self._events.send("code", number=number, **listings)
        return self._codes[binary]

    @contextlib.contextmanager
    def _trying(self, about: Json, part: str) -> Iterator[None]:
        try:
            yield
        except (GpuError, ProbeError, OSError, MemoryError) as error:
            about.setdefault("lacks", {})[part] = str(error) or summary(error)

    def _measure(self, launch: Launch) -> Any:
        about, replay = self._about(launch), None
        self._load(launch, about)
        with self._trying(about, "time"):
            replay = Replay(launch, driver.current_device())
        if self._role == "profiled":
            driver.call("cuProfilerStart")
        try:
            result = launch.go(launch.stream)
        finally:
            if self._role == "profiled":
                driver.status_of("cuProfilerStop")
        about.update(self._fault())
        if self._role == "profiled":
            with self._trying(about, "profile"):
                about["code"] = self._code_of(launch.binary)
        if replay and not self._has_faulted:
            with self._trying(about, "time"), replay.ready():
                self._replay(replay, result, about)
            about.update(self._fault())
        self._events.send("gpu-launch", **about, is_chosen=True)
        return result

    def _replay(self, replay: Replay, result: Any, about: Json) -> None:
        go = replay.launch.go
        if not self._times_all:
            with self._trying(about, "work"):
                about["work"] = work.count(replay)
        replay.undo()
        tensors = outputs.describe(replay, result, about.get("work", {}).get("written", []))
        if self._server:
            return self._server.serve(about["symbol"], replay, tensors)
        if self._baseline:
            with self._trying(about, "comparison"):
                about["outputs"] = outputs.compare(tensors, self._baseline.meet(about["symbol"]))
                replay.warm_up(go)
                about["rounds"], about["baseline"] = in_turns(
                    _COMPARED_ROUNDS, lambda: replay.round(go), self._baseline.round
                )
                return None
        replay.warm_up(go)
        about["rounds"] = [replay.round(go) for _ in range(_ROUNDS)]
        if self._task == "profile" and self._role != "profiled":
            with self._trying(about, "profile"):
                about["stamps"] = stamps.take(replay)
        return None

    def _check(self, launch: Launch) -> Any:
        about, result = self._about(launch), None
        with self._trying(about, "check"):
            if self._unwritten:
                self._unwritten.before(launch)
        first = self._reports.count()
        try:
            result = launch.go(launch.stream)
        finally:
            about.update(self._fault(), tool=self._work["tool"], reports=[first, last := self._reports.count()])
            with self._trying(about, "check"):
                if last > first:
                    about.update(tensors=checks.describe_tensors(launch, result))
                    about.update(source=launch.binary.code.source)
                if self._unwritten and not self._has_faulted:
                    self._unwritten.after(launch, result)
            # An autotuner makes thousands.
            if last > first or "reason" in about or not self._tuners:
                self._events.send("gpu-launch", **about)
        return result

    def _finish(self, process: int) -> None:
        if os.getpid() != process:
            return
        if self._device and self._last:
            driver.status_of("cuCtxSetCurrent", self._device.context)
            self._send_ended(waits=True)
            if not self._has_faulted and (fault := self._fault()):
                self._events.send("gpu-launch", **{**self._about(self._last), **fault})
        counts = [{"file": file, "name": name, "count": count} for (file, name), count in self._counts.items()]
        self._events.send("end", launches=counts)

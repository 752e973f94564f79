"""Follows the compiles that a debugged script makes, in whichever thread and by whichever route."""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
import threading
from typing import Any

from ...base.protocol import Json
from ...launcher.main import Debugger
from ...toolchain import debug_source
from . import internals, ir, listings, sites
from .stages import Stages

#: The script may trace a kernel at any time.
_UNTIL_EXIT = contextlib.ExitStack()
atexit.register(_UNTIL_EXIT.close)


def complain(message: str) -> None:
    print(f"tilescope: {message}", file=sys.stderr)


def report_of(folder: str, listing: Json, shapes: Json, layouts: Json, source: Json, stages: Stages | None) -> Json:
    """Keeps the generated source in that folder. debugger/engine/device_code.cpp reads the result."""
    chains = (shapes["sites"][site] for site in listing["sites"])
    name = next((os.path.splitext(os.path.basename(chain[0][0]))[0] for chain in chains if chain), "kernel")
    stage_facts = (("shapes", shapes), ("layouts", layouts), ("source", source))
    events = [{"event": "stage", "stage": stage, **facts} for stage, facts in stage_facts]
    events.append({"event": "facts", **(stages.programs() if stages else {})})
    file = debug_source.keep(folder, name, listing["text"])
    return {"dialect": "tilelang", "file": file, "events": events, "storage": stages.storage() if stages else []}


class _Lowering(threading.local):
    stages: Stages | None = None
    shapes: Json
    layouts: Json


class Follower:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._sites = sites.Sites()
        self._now = _Lowering()

    def install(self) -> None:
        _UNTIL_EXIT.enter_context(self._sites.recording())
        flags = ["-G"] if self._debugger.is_full else []
        internals.watch_compiles(flags, self._before_pass, self._after_pass, self._generated)

    def _before_pass(self, name: str, module: Any) -> None:
        now = self._now
        functions = ir.functions(module) if name == internals.FIRST_PASS else []
        if len(functions) == 1 and ir.launches(functions[0].body) and "target" not in functions[0].attrs:
            now.stages = Stages(functions[0], complain)
            now.shapes, now.layouts = now.stages.shapes(self._sites.chains), {}
        if now.stages is not None:
            now.stages.before_pass(name, module)

    def _after_pass(self, name: str, module: Any) -> None:
        now = self._now
        if now.stages is not None:
            now.layouts = now.stages.after_pass(name, module) or now.layouts

    def _generated(self, text: str) -> str:
        """Returns what nvcc is to compile."""
        now, debugger = self._now, self._debugger
        listing = listings.source("cuda", text)
        if debugger.is_full:
            listing["text"] = debug_source.align_local_arrays(debug_source.pad_static_shared(listing["text"]))
        stages = now.stages
        source = stages.source(listing) if stages else {"listings": [listing]}
        shapes = now.shapes if stages else {"sites": self._sites.chains}
        report = report_of(debugger.folder, listing, shapes, now.layouts if stages else {}, source, stages)
        debugger.report(report, [launch["symbol"] for launch in source.get("launches", [])])
        chains, path = [self._sites.chains[site] for site in listing["sites"]], report["file"]
        places = [chain[-1] if chain and debugger.is_plain else (path, line) for line, chain in enumerate(chains, 1)]
        marked = set() if debugger.is_full else debug_source.statement_starts(listing["text"], listing["sites"])
        return debug_source.located(listing["text"], places, marked)

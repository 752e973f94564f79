"""Reads the facts of each stage while one kernel is lowered, for a compile of our own or one that a script makes."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from ...base.failure import summary
from ...base.protocol import Json
from . import facts, formulas, internals, ir, listings, program, sites
from .repair import Repair


class Stages:
    def __init__(self, function: Any, on_degraded: Callable[[str], None]) -> None:
        self._function = function
        self._on_degraded = on_degraded
        self._repair: Repair | None = None
        self._lowered: list[Any] = []
        self._unmerged: dict[str, Any] = {}
        self._undescribed: list[tuple[str, list[Any]]] = []

    @contextlib.contextmanager
    def optional(self, what: str) -> Iterator[None]:
        """For facts that rest on the IR's private shape: losing them must not lose the listings."""
        try:
            yield
        except Exception as error:
            self._on_degraded(f"Cannot read {what} from TileLang {internals.describe()['version']}: {summary(error)}")

    def _repairs(self) -> Repair:
        self._repair = self._repair or Repair(self._function)
        return self._repair

    def shapes(self, chains: list[sites.Chain]) -> Json:
        function = self._function
        found: Json = {"sites": chains, "buffers": facts.buffers(function)}
        with self.optional("the launch"):
            found["loops"] = facts.loops(function)
            launches = ir.launches(function.body)
            found["launches"] = [{"site": sites.of(launch), **facts.geometry(launch)} for launch in launches]
            self._undescribed.append(("traced", launches))
        with self.optional("the TIR"):
            found["listings"] = [listings.tir("tir", [function], found["buffers"])]
        return found

    def storage(self) -> list[Json]:
        with self.optional("the buffers' memory"):
            return facts.storage(self._function)
        return []

    def before_pass(self, name: str, module: Any) -> None:
        if name == internals.MERGE_PASS:
            with self.optional("shared memory"):
                self._unmerged = {str(symbol.name_hint): function for symbol, function in module.functions.items()}

    def after_pass(self, name: str, module: Any) -> Json | None:
        """Returns the layouts, if this is the pass that infers them."""
        if name == internals.LAYOUT_PASS:
            found: Json = {}
            with self.optional("layouts"):
                (function,) = ir.functions(module)
                self._repairs().match_operations(function.body)
                found = facts.layouts(function)
                launches = ir.launches(function.body)
                found["launches"] = [facts.geometry(launch) for launch in launches]
                self._undescribed.append(("laid_out", launches))
            return found
        if internals.is_last_pass(name, module):
            self._lowered = ir.functions(module)
            with self.optional("source lines"):
                for function in self._lowered:
                    self._repairs().fill(function.body)
        return None

    def source(self, listing: Json) -> Json:
        found: Json = {"listings": [listing]}
        # Launches are numbered main_kernel, main_kernel_1, ... in the order they were traced in.
        functions = sorted(self._lowered, key=lambda function: (len(_symbol(function)), _symbol(function)))
        with self.optional("the lowered kernel"):
            found["launches"] = [
                {
                    "site": self._repairs().launch_of(function.body),
                    "symbol": _symbol(function),
                    "dynamic_shared": formulas.size(function.attrs.get("dyn_shared_memory_buf", 0)),
                    "shared": facts.shared_memory(self._unmerged.get(_symbol(function), function), function),
                    **facts.geometry(function.body),
                }
                for function in functions
            ]
            self._undescribed.append(("lowered", [function.body for function in functions]))
            found["instructions"] = [item for function in functions for item in facts.instructions(function)]
            found["listings"].append(listings.tir("lowered", functions, []))
        return found

    def programs(self) -> Json:
        """Of the stages that have been read since the last call."""
        found: Json = {}
        pending, self._undescribed = self._undescribed, []
        with self.optional("the kernel's operations"):
            for form, launches in pending:
                scopes = ("shared", "global") if form == "lowered" else ("",)
                found[form] = [program.describe(launch, scopes) for launch in launches]
        return found


def _symbol(function: Any) -> str:
    return str(function.attrs["global_symbol"])

"""Finds the statement that makes lowering fail, by lowering ever shorter beginnings of the kernel in forks."""

from __future__ import annotations

import bisect
import os
import re
import time
from typing import Any

from . import internals, ir, sites
from .internals import tirx

_SECONDS = 30
_SAME, _OTHER = 0, 1


def signature(error: BaseException) -> str:
    """What stays the same when one mistake is reported for a shorter kernel."""
    return re.sub(r"\d+", "", str(error).strip().partition("\n")[0])[:100]


class Search:
    def __init__(self, traced: internals.Traced, target: Any, wanted: str | None, passes: int | None) -> None:
        """`wanted` is the error's signature, or None for a crash. It came after `passes` passes had ended."""
        self._traced = traced
        self._target = target
        self._wanted = wanted
        self._passes = passes
        self._deadline = time.monotonic() + _SECONDS
        self._leaves = [item for item in ir.statements(traced.function.body) if ir.is_leaf(item)]

    def run(self) -> int:
        """The site of the last statement of the shortest beginning that still fails in the same way."""
        ends = [index for index, leaf in enumerate(self._leaves) if not _is_thread_index(leaf)]
        try:
            found = bisect.bisect_left(_Outcomes(self, [-1, *ends]), True, hi=len(ends))
        except TimeoutError:
            return sites.NOWHERE
        # If it fails with no statement at all, the cause is an allocation or the launch itself.
        return sites.of(self._leaves[ends[found - 1]]) if found else sites.NOWHERE

    def fails_up_to(self, last: int) -> bool:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        child = os.fork()
        if child == 0:
            outcome = _OTHER
            try:
                outcome = self._attempt(last)
            finally:
                os._exit(outcome)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return status < 0 if self._wanted is None else status == _SAME

    def _attempt(self, last: int) -> int:
        function = self._traced.function
        kept = {leaf for index, leaf in enumerate(self._leaves) if index <= last or _is_thread_index(leaf)}
        dropped: set[Any] = set()
        _find_dropped(function.body, kept, dropped)
        nothing = tirx.Evaluate(0)
        body = tirx.stmt_functor.ir_transform(
            function.body, lambda node: nothing if node in dropped else None, _without_idle_fragments
        )
        self._traced.function = function.with_body(body)
        ended = 0

        def give_up_once_past(_name: str, _module: Any) -> None:
            nonlocal ended
            ended += 1
            if self._passes is not None and ended > self._passes:
                os._exit(_OTHER)

        try:
            internals.lower(self._traced, self._target, give_up_once_past)
        except Exception as error:
            return _SAME if signature(error) == self._wanted else _OTHER
        return _OTHER


class _Outcomes:
    """A sequence for `bisect`, each item of which costs a compile."""

    def __init__(self, search: Search, ends: list[int]) -> None:
        self._search = search
        self._ends = ends

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, index: int) -> bool:
        return self._search.fails_up_to(self._ends[index])


def _is_thread_index(leaf: Any) -> bool:
    return isinstance(leaf, tirx.Bind) and ir.call_name(leaf.value) == "launch_thread_idx"


def _without_idle_fragments(node: Any) -> Any:
    """A fragment that nothing uses gets no layout, which is an error of its own and would hide a later one."""
    if not isinstance(node, tirx.SBlock):
        return None
    used = {getattr(key, "data", key) for key in node.annotations.get("layout_map", {})}

    def note(item: Any) -> None:
        used.add(item.buffer.data if isinstance(item, (tirx.BufferLoad, tirx.BufferStore)) else item)

    tirx.stmt_functor.post_order_visit(node.body, note)
    kept = [buffer for buffer in node.alloc_buffers if buffer.scope() != "local.fragment" or buffer.data in used]
    parts = (node.iter_vars, node.reads, node.writes, node.name_hint, node.body, node.init)
    return tirx.SBlock(*parts, kept, node.match_buffers, node.annotations)


def _find_dropped(statement: Any, kept: set[Any], dropped: set[Any]) -> bool:
    """Collects the leaves, loops and branches that hold nothing kept. Returns whether this statement does."""
    holds = [_find_dropped(child, kept, dropped) for child in ir.children(statement)]
    is_needed = any(holds) or statement in kept
    is_control = isinstance(statement, (tirx.For, tirx.IfThenElse, tirx.While)) and ir.thread_axis(statement) is None
    if not is_needed and (is_control or ir.is_leaf(statement)):
        dropped.add(statement)
    return is_needed

"""Gives statements back the sites that lowering passes dropped.

Warp specialisation rebuilds the pipelined loop and turns its copies into TMA loads, all without
spans, and vectorising does the same to the statements of a parallel loop. The user's barriers lose
theirs too. They are recognised by comparison with the kernel as it was traced.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import ir, sites
from .formulas import OwnNames, formula
from .internals import tirx

_Buffers = frozenset[tuple[str, bool]]


class _Original(NamedTuple):
    site: int
    addresses: str


def _signature(statement: Any) -> tuple[_Buffers, str]:
    """What survives a rewrite: which buffers are read and written, and the global addresses."""
    accesses = ir.accesses(ir.own_part(statement))
    buffers = frozenset((str(a.buffer.name), a.writes) for a in accesses if "barrier" not in a.buffer.scope())
    addresses = [formula(index, OwnNames()) for a in accesses if a.buffer.scope() == "global" for index in a.start]
    return buffers, " ".join(addresses)


def _barriers_before(body: Any) -> Iterator[tuple[Any, int]]:
    """Each barrier, with the site of the next statement that is none."""
    following = sites.NOWHERE
    for leaf in reversed([each for each in ir.statements(body) if ir.is_leaf(each)]):
        if ir.call_name(getattr(leaf, "value", None)) == "tvm_storage_sync":
            yield leaf, following
        else:
            following = sites.of(leaf) or following


class Repair:
    def __init__(self, traced: Any) -> None:
        self._originals: dict[_Buffers, list[_Original]] = defaultdict(list)
        #: For each site, the loops around it from the innermost out, as (variable, site).
        self._loops: dict[int, list[tuple[str, int]]] = {}
        self._launches: dict[int, int] = {}
        #: For each parallel loop, its statements with their sites.
        self._bodies: dict[int, list[tuple[_Buffers, int]]] = {}
        self._barriers = {following: sites.of(barrier) for barrier, following in _barriers_before(traced.body)}
        for launch in ir.launches(traced.body):
            self._index(launch, [], sites.of(launch))

    def _index(self, statement: Any, loops: list[tuple[str, int]], launch: int) -> None:
        site = sites.of(statement)
        self._loops.setdefault(site, loops)
        self._launches.setdefault(site, launch)
        if ir.is_leaf(statement):
            buffers, addresses = _signature(statement)
            if buffers:
                self._originals[buffers].append(_Original(site, addresses))
                for _, loop in loops:
                    self._bodies.get(loop, []).append((buffers, site))
        elif isinstance(statement, tirx.For) and ir.thread_axis(statement) is None:
            loops = [(str(statement.loop_var.name), site), *loops]
            if statement.kind in (tirx.ForKind.PARALLEL, tirx.ForKind.VECTORIZED):
                self._bodies.setdefault(site, [])
        for child in ir.children(statement):
            self._index(child, loops, launch)

    def launch_of(self, body: Any) -> int:
        """The site of the T.Kernel that a lowered function came from."""
        found = (self._launches.get(sites.of(item)) for item in ir.statements(body) if sites.of(item))
        return next((site for site in found if site), sites.NOWHERE)

    def match_operations(self, body: Any) -> None:
        """To be run while tile operations are still whole, since their expansions inherit the site."""
        leaves = [(item, sites.of(item)) for item in ir.statements(body) if ir.is_leaf(item)]
        uses = Counter(site for _, site in leaves)
        for statement, site in leaves:
            if site != sites.NOWHERE:
                continue
            buffers, addresses = _signature(statement)
            candidates = self._originals.get(buffers)
            if candidates:
                best = min(candidates, key=lambda original: (original.addresses != addresses, uses[original.site]))
                uses[best.site] += 1
                sites.stamp(statement, best.site)
        self._match_parents(body)

    def fill(self, body: Any) -> None:
        """To be run last: what the compiler added (barriers, declarations) belongs to what encloses it."""
        self._match_loop_bodies(body, sites.NOWHERE)
        for barrier, following in _barriers_before(body):
            sites.stamp(barrier, sites.of(barrier) or self._barriers.get(following, sites.NOWHERE))
        self._match_parents(body)
        stack = [(body, self.launch_of(body))]
        while stack:
            statement, inherited = stack.pop()
            site = sites.of(statement)
            if site == sites.NOWHERE:
                site = inherited
                sites.stamp(statement, site)
            stack.extend((child, site) for child in ir.children(statement))

    def _match_loop_bodies(self, statement: Any, around: int) -> None:
        site = sites.of(statement) or around
        if site in self._bodies and ir.is_leaf(statement):
            # A buffer that is converted on its way gets a twin.
            used = {(re.sub(r"_local_cast(_\d+)?$", "", name), writes) for name, writes in _signature(statement)[0]}
            likeness = {
                own: (any(writes for _, writes in used & buffers), len(used & buffers), -len(buffers))
                for buffers, own in self._bodies[site]
                if used & buffers
            }
            best = [own for own, figure in likeness.items() if figure == max(likeness.values())]
            sites.stamp(statement, best[0] if len(best) == 1 else sites.NOWHERE)
        for child in ir.children(statement):
            self._match_loop_bodies(child, site)

    def _match_parents(self, statement: Any) -> set[int]:
        """Names loops and scopes after what they hold. Returns the sites at and below the statement."""
        inside: set[int] = set()
        for child in ir.children(statement):
            inside |= self._match_parents(child)
        site = sites.of(statement)
        if site == sites.NOWHERE and inside and ir.thread_axis(statement) is None:
            site = self._loop_around(statement, inside)
            if site == sites.NOWHERE and len(inside) == 1 and not isinstance(statement, tirx.SeqStmt):
                site = next(iter(inside))
            sites.stamp(statement, site)
        return inside | {site} - {sites.NOWHERE}

    def _loop_around(self, statement: Any, inside: set[int]) -> int:
        # Loops that the compiler makes for a copy are never serial, but may share a name with the user's.
        # A parallel nest may have been fused into one loop under a new name.
        kind = statement.kind if isinstance(statement, tirx.For) else None
        for variable, site in self._loops.get(min(inside), []):
            if kind == tirx.ForKind.PARALLEL or (kind == tirx.ForKind.SERIAL and variable == statement.loop_var.name):
                return site
        return sites.NOWHERE

"""Finds a named tile again in the final TTGIR, where it has a layout.

Passes keep an operation's location when they clone or replace it, so a tile is a result of its shape and dtype at the
place that computed it. Of several the last is taken: the earlier are steps of the same expression, or a prefetch.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...user_code.stages import Chain
from .listings import Place, places


@dataclass
class Tile:
    name: str
    site: int
    frames: Chain
    shape: list[int]
    #: These two are in MLIR's notation, as the front end made them.
    location: str
    type: str
    #: It is one of several that a single expression yields, so its place does not tell it from the others.
    is_unpacked: bool = False


class Result(NamedTuple):
    operation: str
    location: str
    type: str
    value: Any


def follow(tiles: list[Tile], results: list[Result]) -> Iterator[tuple[Tile, Result]]:
    """Leaves out a tile that was folded away, or that lives only in shared or tensor memory."""
    at: dict[tuple[Place, str], list[tuple[Chain, Result]]] = defaultdict(list)
    for result in results:
        # A conversion stands at the place that wants the new layout, and not where its value comes from.
        chain = places(result.location) if result.operation != "ttg.convert_layout" else []
        for depth, place in enumerate(chain):
            at[place, _plain(result.type)].append((tuple(outer[:2] for outer in chain[:depth]), result))

    found: dict[int, Result] = {}
    for index, tile in enumerate(tiles):
        for place in places(tile.location)[-1:]:
            candidates = [result for callers, result in at[place, _plain(tile.type)] if callers == tile.frames[:-1]]
            if candidates and not (tile.is_unpacked and len({result.type for result in candidates}) > 1):
                found[index] = candidates[-1]

    # An accumulator starts as a constant, and constants lose their places. Its loop carries it in a single layout.
    carried = {result.type for result in results if result.operation in ("scf.for", "scf.while")}
    for index, tile in enumerate(tiles):
        updates = (found[later] for later in found if later > index and _is_same_variable(tile, tiles[later]))
        match = found.get(index) or next((update for update in updates if update.type in carried), None)
        if match:
            yield tile, match


def _is_same_variable(one: Tile, other: Tile) -> bool:
    return (one.name, one.type, one.frames[:-1]) == (other.name, other.type, other.frames[:-1])


def _plain(kind: str) -> str:
    """A tensor's type without its layout."""
    return re.sub(r"(, #.*)?>$", "", kind)

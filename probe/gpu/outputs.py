"""Whether a launch and its baseline's leave the same in their tensors. The two are in different processes."""

from __future__ import annotations

import importlib
import importlib.util
import math
from pathlib import Path
from typing import Any

from ..base.protocol import Json
from . import driver
from .launch import Tensor, storages_behind
from .replay import Replay

#: Of an element's size plus the tensor's usual size. Another order of summing stays well within them.
_TOLERANCES = {"float64": 1e-7, "float32": 1e-3, "float16": 1e-2, "bfloat16": 3e-2}
_NARROWEST = 0.25
_MOST_FILLS = 3
_MOST_SPLITS = 64


def describe(replay: Replay, result: Any, written: list[str]) -> dict[str, Json]:
    """By name: what each tensor holds after the script's own launch, and held before if that was otherwise."""
    given = replay.launch.tensors()
    before = {change.tensor: change.before for change in replay.changes}
    return {
        each.name: {
            "form": [list(each.shape), list(each.strides), each.element_bytes, each.dtype],
            "is_output": each not in given or each in before or each.name in written,
            "tensor": each,
            "before": before.get(each),
        }
        for each in [*replay.launch.tensors(result), *(each for each in storages_behind(given) if each in before)]
    }


def save(tensors: dict[str, Json], folder: str) -> dict[str, Json]:
    saved = {}
    for number, (name, each) in enumerate(tensors.items()):
        paths = {}
        for when, data in (("after", _read(each["tensor"])), ("before", each["before"])):
            if data is not None:
                paths[when] = f"{folder}/{number}-{when}"
                Path(paths[when]).write_bytes(data)
        saved[name] = {"form": each["form"], "is_output": each["is_output"], **paths}
    return saved


def _read(tensor: Tensor) -> bytearray:
    return driver.read(tensor.address, tensor.span)


def differences(form: list[Any], ours: list[Any], theirs: list[Any]) -> Json:
    """Each side has its bytes after the launch, and those before it or None. The count is None if it cannot be told."""
    shape, strides, width, dtype = form
    if ours[0] == theirs[0]:
        return {"count": 0, "largest": 0}
    torch = importlib.import_module("torch") if importlib.util.find_spec("torch") else None
    if not dtype or torch is None or not hasattr(torch, dtype):
        return {"count": None}

    def elements(data: bytearray, kind: Any) -> Any:
        return torch.frombuffer(data, dtype=kind).as_strided(shape, strides)

    kind, bits = getattr(torch, dtype), getattr(torch, f"int{8 * width}", None)
    if bits is None or "x2" in dtype:
        return {"count": None}
    differs = elements(ours[0], bits) != elements(theirs[0], bits)
    if ours[1] is not None and theirs[1] is not None:  # what neither has written is whatever was there
        differs &= (elements(ours[0], bits) != elements(ours[1], bits)) | (
            elements(theirs[0], bits) != elements(theirs[1], bits)
        )
    if not kind.is_floating_point:
        return {"count": int(differs.sum())}
    wide = torch.float64 if width == 8 else torch.float32
    new, old = (elements(side[0], kind).to(wide) for side in (ours, theirs))
    usual = _usual_size(old[old.isfinite() & (old != 0)].abs())
    put, was_put = (
        values if side[1] is None else values.where(elements(side[0], bits) != elements(side[1], bits), 0)
        for values, side in ((new, ours), (old, theirs))
    )
    moved = (put - was_put)[differs].double()
    new, old, tolerance = new[differs], old[differs], _TOLERANCES.get(dtype, _NARROWEST)
    slack = min(tolerance, _TOLERANCES["bfloat16"])
    is_close = torch.isclose(new, old, tolerance, tolerance * usual, equal_nan=True)
    gaps = (new - old).abs()
    gaps = gaps[gaps.isfinite()]
    # As partial sums have, however they are divided. Unrelated errors would add up to about their norm.
    has_same_sum = bool(moved.sum().abs() < slack * moved.norm() < math.inf)
    return {
        "count": int((~is_close).sum()),
        "largest": float(gaps.max()) if gaps.numel() else None,
        "same_sum": has_same_sum,
        "is_split": has_same_sum and not is_close.all() and _is_split(put, was_put, slack),
    }


def _is_split(new: Any, old: Any, slack: float) -> bool:
    """Whether both divide the same values into other terms, as split-K does in its workspace. That may be flat."""
    counts = (count for count in range(2, _MOST_SPLITS + 1) if new.numel() % count == 0)
    return any(_is_split_along(axis, new, old, slack) for axis in range(new.dim())) or any(
        _is_split_along(0, new.reshape(count, -1), old.reshape(count, -1), slack) for count in counts
    )


def _is_split_along(axis: int, new: Any, old: Any, slack: float) -> bool:
    sums, squares, moved = old.sum(axis), old.square().sum(axis), (new - old).norm()
    if sums.numel() < 2 or not (new.sum(axis) - sums).norm() < slack * moved < math.inf:
        return False
    # Even a wrong softmax has the same sum in each row, and elements that are only out of order have the same squares.
    is_normalised = (sums - sums.mean()).norm() <= slack * old.abs().sum(axis).norm()
    is_reordered = (new.square().sum(axis) - squares).norm() <= slack * squares.norm()
    return not is_normalised and not is_reordered


def _usual_size(sizes: Any) -> float:
    """The median, though not of a large value that much of the tensor is filled with, as masked scores are."""
    medians: list[float] = []
    while sizes.numel() and len(medians) < _MOST_FILLS:
        medians.append(float(sizes.median()))
        others = sizes[sizes != medians[-1]]
        sizes = others if others.numel() < 0.9 * sizes.numel() else others[:0]
    return min(medians, default=0.0)


def compare(ours: dict[str, Json], theirs: dict[str, Json]) -> list[Json]:
    """`theirs` is what `save` has returned."""
    found = []
    for name in dict.fromkeys([*ours, *theirs]):
        new, old = ours.get(name, {}), theirs.get(name, {})
        row = {"name": name, "is_output": new.get("is_output") or old.get("is_output"), "count": None}
        if new.get("form") == old.get("form"):
            stored = [bytearray(Path(old[when]).read_bytes()) if when in old else None for when in ("after", "before")]
            row.update(differences(new["form"], [_read(new["tensor"]), new["before"]], stored), shape=new["form"][0])
        found.append(row)
    return found

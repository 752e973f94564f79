"""The stamps of what compiles have read here, by which Tilescope knows whether a stored result still holds."""

from __future__ import annotations

import hashlib
import os
import re

from ..base.stamps import stamp
from .mirror import load_record, store_record

_STEERING = re.compile(
    r"(TILELANG|TL_|TVM|CUDA|NVCC|ROCM|HIP|PYTHON|CONDA_PREFIX|LD_).*|PATH|CPATH|CPLUS_INCLUDE_PATH|CC|CXX"
)
_MOST = 50_000


def variable_stamps() -> dict[str, str]:
    """By name, and under "" of all that compilers read out of Python's sight. A value may be a secret."""
    # No compile sees a GPU.
    values = {name: value for name, value in os.environ.items() if not name.endswith("_VISIBLE_DEVICES")}
    values[""] = ascii(sorted(entry for entry in values.items() if _STEERING.fullmatch(entry[0])))
    return {name: hashlib.sha256(os.fsencode(value)).hexdigest()[:32] for name, value in values.items()}


class Watch:
    def __init__(self, file: str) -> None:
        self._file = file
        stored = load_record(file)
        #: What Tilescope takes each to be.
        self._believed: dict[str, str] = dict.fromkeys(stored if len(stored) < _MOST else (), "")

    def add(self, believed: dict[str, str]) -> None:
        is_longer = not believed.keys() <= self._believed.keys()
        self._believed.update(believed)
        if is_longer:
            store_record(self._file, dict.fromkeys(self._believed, 0))

    def changes(self) -> dict[str, str]:
        changed = {name: now for name, believed in self._believed.items() if (now := stamp(name)) != believed}
        self._believed.update(changed)
        return changed

"""Reads the optimisation remarks that tileiras writes, in YAML."""

from __future__ import annotations

import re

from ...user_code.stages import Chain

_LABELS = {
    "Tensor-core SM80": "mma",
    "Tensor-core SM90": "wgmma",
    "Tensor-core SM100": "tcgen05.mma",
    "TMA Load": "TMA load",
    "TMA Store": "TMA store",
    "Ldgsts": "cp.async",
    "Global-memory load": "ld.global",
    "Global-memory store": "st.global",
}


def instructions(remarks: str) -> list[tuple[Chain, str]]:
    """What tileiras says that it chose for loads, stores and matrix products."""
    found = []
    for remark in remarks.split("--- !Passed")[1:]:
        remark = remark.partition("\n...")[0]
        place = re.search(r"File: +'?(.*?)'?,\s+Line: +(\d+)", remark)
        chosen = re.search(r"Instruction: +(.*?)(?: instruction)?$", remark, re.MULTILINE)
        shape = re.search(r"Shape: +'\[(.*)\]'", remark)
        if place and chosen:
            label = _LABELS.get(chosen[1], chosen[1])
            sizes = shape[1].split(", ") if shape and chosen[1].startswith("Tensor-core") else []
            label += " m{}n{}k{}".format(*sizes) if len(sizes) == 3 else ""
            found.append((((place[1].replace("''", "'"), int(place[2])),), label))
    return sorted(set(found))

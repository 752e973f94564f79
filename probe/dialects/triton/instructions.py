"""Names the matrix instructions and the accesses to global memory that each statement became."""

from __future__ import annotations

import re

from ...base.protocol import Json

_NVIDIA_MATRIX = re.compile(r"\b(wgmma|mma)\.(?:mma_async|sp|sync)[\w.:]*?\.(m\d+n\d+k\d+)|\b(tcgen05\.mma)\b")
_NVIDIA_BULK = re.compile(r"\bcp\.(reduce\.)?async\.bulk\.tensor\.(\S+)")
_NVIDIA_ASYNC = re.compile(r"\bcp\.async\.c[ag]\.shared\.global\S* \[[^]]*\], \[[^]]*\], (\w+)")
_NVIDIA_ACCESS = re.compile(r"\b(ld|st)(?:\.\w+)*?\.global\S*?(?:\.v(\d))?\.[bsuf](\d+) ")
_AMD_MATRIX = re.compile(r"\s*v_(s?mfmac?|wmma)\w*?_(\d+x\d+x\d+)")
_AMD_ACCESS = re.compile(r"\s*((?:global|buffer)_(?:load|store))_(?:lds_)?[su]?(byte|short|dword|[biu]\d+)(?:x(\d))?")
_AMD_BYTES = {"byte": 1, "short": 2, "dword": 4}


def read(listing: Json) -> list[Json]:
    """From LLVM IR, where NVIDIA's instructions stand as inline PTX, or from AMDGCN."""
    label_of = _amd if listing["kind"] == "amdgcn" else _nvidia
    pairs = ((site, label_of(line)) for site, line in zip(listing["sites"], listing["text"].split("\n")) if site)
    return [{"site": site, "label": label} for site, label in dict.fromkeys(pairs) if label]


def _nvidia(line: str) -> str:
    if " call " not in line:
        return ""
    line = line.replace("\\0A", " ").replace("\\09", " ")
    if found := _NVIDIA_MATRIX.search(line):
        return found[3] or f"{found[1]} {found[2]}"
    if found := _NVIDIA_BULK.search(line):
        return "TMA reduce" if found[1] else "TMA load" if "g2s" in found[2] or "mbarrier" in found[2] else "TMA store"
    if found := _NVIDIA_ASYNC.search(line):
        return f"cp.async {int(found[1], 0)} B"
    if found := _NVIDIA_ACCESS.search(line):
        return f"{found[1]}.global {int(found[2] or 1) * int(found[3]) // 8} B"
    return ""


def _amd(line: str) -> str:
    if found := _AMD_MATRIX.match(line):
        return f"{found[1]} {found[2]}"
    if found := _AMD_ACCESS.match(line):
        return f"{found[1]} {(_AMD_BYTES.get(found[2]) or int(found[2][1:]) // 8) * int(found[3] or 1)} B"
    return ""

"""Finds a compiler for HIP: ROCm's, or a clang that has HIP's headers and device libraries beside it."""

from __future__ import annotations

import functools
import glob
import os
import re
import shutil
import sys
from dataclasses import dataclass

from ...base.failure import ProbeError
from ...base.protocol import Json
from ...toolchain import cuda_tools

#: clang comes first: hipcc only wraps it, and looks for a GPU.
_PROGRAMS = (
    "llvm/bin/clang++",
    "lib/llvm/bin/clang++",
    "bin/amdclang++",
    "bin/hipcc",
    "bin/clang++",
    "bin/clang-[0-9]*",
)
_BITCODE = ("amdgcn/bitcode", "lib/amdgcn/bitcode")


@dataclass(frozen=True)
class Compiler:
    program: str
    root: str

    def command(self) -> list[str]:
        if os.path.basename(self.program) == "hipcc":
            return [self.program]
        libraries = [folder for name in _BITCODE if os.path.isdir(folder := os.path.join(self.root, name))]
        paths = [f"--rocm-path={self.root}", f"--hip-path={self.root}"]
        return [self.program, *paths, *(f"--rocm-device-lib-path={folder}" for folder in libraries[:1])]

    def describe(self) -> Json:
        name = "hipcc" if os.path.basename(self.program) == "hipcc" else "clang (HIP)"
        try:
            version = re.search(r"version:? (\d[\d.]*)", cuda_tools.run([self.program, "--version"], os.curdir))
        except ProbeError as error:
            return {"name": name, "path": self.program, "problem": str(error)}
        return {"name": name, "path": self.program, "version": version[1] if version else ""}


@functools.cache
def find() -> Compiler:
    on_path = filter(None, map(shutil.which, ("hipcc", "amdclang++")))
    own = os.path.join(sys.prefix, "tools", "hip")
    roots = [os.environ.get("HIP_PATH"), os.environ.get("ROCM_PATH")]
    roots += [*(os.path.dirname(os.path.dirname(os.path.realpath(program))) for program in on_path), "/opt/rocm", own]
    for root in filter(None, roots):
        if os.path.isfile(os.path.join(root, "include", "hip", "hip_runtime.h")):
            for pattern in _PROGRAMS:
                for program in sorted(glob.glob(os.path.join(glob.escape(root), pattern)), reverse=True):
                    if os.access(program, os.X_OK):
                        return Compiler(program, root)
    advice = "install ROCm's HIP SDK (the packages hipcc and hip-dev), and set ROCM_PATH unless it is in /opt/rocm"
    raise ProbeError("missing-compiler", f"No HIP compiler found: {advice}")

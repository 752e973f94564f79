"""Where the CUDA toolkit's programs are sought. `findCudaTool` in debugger/launch has the same order."""

from __future__ import annotations

import glob
import os
import shutil
import sys


def find(name: str) -> str | None:
    homes = [*filter(None, map(os.environ.get, ("CUDA_HOME", "CUDA_PATH"))), sys.prefix, "/usr/local/cuda"]
    releases = sorted(glob.glob("/opt/nvidia/nsight-compute/*"), reverse=True)
    folders = [*os.get_exec_path(), *(os.path.join(home, "bin") for home in homes), *releases]
    return shutil.which(name, path=os.pathsep.join(folders))

"""Builds a CUDA file, and becomes that program. A debugger follows it across the exec."""

from __future__ import annotations

import os
import subprocess
import sys
from typing import NoReturn

from ..base.failure import ProbeError
from ..base.protocol import Json
from ..dialects.cuda import flags, gpu, pipeline, simulation
from ..gpu.session import Session
from ..simulation.simulator import Simulator


def run(source: str, arguments: list[str], settings: Json, session: Session | None) -> NoReturn:
    try:
        nvcc = pipeline.toolkit().find("nvcc")
        given = flags.read({"flags": settings["flags"] or '""'}, flags.NVCC)
    except ProbeError as error:
        sys.exit(f"tilescope: {error}")
    if settings["simulation"]:
        simulation.run(Simulator(settings["simulation"]), source, arguments, given)
    if session:
        gpu.run(session, source, arguments, given, settings["reports"])
    program = os.path.join(settings["folder"], os.path.splitext(os.path.basename(source))[0])
    # pip's toolkit keeps its libraries in lib, where nvcc does not look.
    libraries = os.path.join(os.path.dirname(os.path.dirname(nvcc)), "lib")
    debugging = ["-g", "-G" if settings["full"] else "-lineinfo"] if settings["debugged"] else []
    options = [*debugging, "-arch=native", "-L", libraries, *given]
    built = subprocess.run([nvcc, *options, source, "-o", program], cwd=os.path.dirname(source), check=False)
    if built.returncode != 0:
        sys.exit("tilescope: this file cannot be built on its own. Build it with -g -G, and debug the executable")
    os.execv(program, [program, *arguments])

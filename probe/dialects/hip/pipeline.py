"""Compiles a HIP file's device code to AMDGCN. One compile serves all its kernels."""

from __future__ import annotations

import itertools
import os
import re
import tempfile

from ...base.failure import ProbeError
from ...base.protocol import Json
from ...toolchain import amdgcn, cuda_tools
from ...user_code.job import Job
from ...user_code.stages import Chain, Sites, Stages
from ..cuda import flags, messages, sources
from . import compiler


def run(job: Job) -> None:
    request = job.request
    target = request.target
    if target["kind"] != "hip" or not re.fullmatch(r"gfx[\da-f]+", str(target.get("mcpu"))):
        raise ProbeError("target", "HIP is compiled for AMD GPUs: choose a target such as gfx942")
    os.chdir(request.folder)
    options = flags.read(request.arguments, flags.CLANG)
    stages = Stages(job)

    torch = sources.torch_folders(request.text)
    own = (compiler.find().root + os.sep, "/usr/include/", "/usr/lib/", *torch)
    assembly = _compile(job, stages, [*(word for folder in torch for word in ("-isystem", folder)), *options], own)

    def number(frames: Chain) -> int:
        return stages.sites.number(
            place for place in frames if place[0] == request.path or not place[0].startswith(own)
        )

    listing = amdgcn.listing(assembly, number)
    launches = []
    for symbol, resources in amdgcn.resources(assembly).items():
        names = {
            "symbol": symbol,
            "kernel": sources.function_name(symbol),
            "site": _start(listing, symbol, stages.sites),
        }
        launches.append({**names, "dynamic_shared": None, "resources": resources})
    stages.send("source", launches=launches, listings=[listing])
    job.finish()


def _start(listing: Json, symbol: str, sites: Sites) -> int:
    """The kernel's first line that has code. It tells overloads apart."""
    lines = zip(listing["text"].split("\n"), listing["sites"])
    after = itertools.dropwhile(lambda line: not line[0].startswith(symbol + ":"), lines)
    chains = sites.chains()
    own = [chains[site][:1] for _, site in itertools.takewhile(lambda line: line[0], after) if site]
    return sites.number(min(own, default=()))


def _compile(job: Job, stages: Stages, options: list[str], own_folders: tuple[str, ...]) -> str:
    request, found = job.request, compiler.find()
    gpu = request.target["mcpu"]
    folder = tempfile.mkdtemp()
    source, output, headers = (os.path.join(folder, name) for name in ("kernel.hip", "kernel.s", "headers.d"))
    with open(source, "w", encoding="utf-8") as file:
        file.write(sources.located(request.text, request.path))

    command = [*found.command(), "-x", "hip", f"--offload-arch={gpu}", "--cuda-device-only", "-O3", "-w"]
    # The listing follows inlined calls through DWARF 4.
    command += ["-gdwarf-4", "-gline-tables-only", "-std=c++17", "-iquote.", *options]
    job.manifest.add([found.program])
    try:
        preprocessed = cuda_tools.run([*command, "-E", "-dD", source], os.curdir)
        macros = sources.outside_macros(preprocessed, request.text, request.path)
        stages.send("shapes", buffers=[], listings=[], macros=macros)
        stages.send("layouts", buffers=[], listings=[])
        cuda_tools.run([*command, "-S", "-MD", "-MF", headers, source, "-o", output], os.curdir)
    except ProbeError as error:
        if re.search(
            r"(invalid target ID|unsupported (HIP|CUDA) gpu arch|cannot find ROCm device library for gfx)", error.detail
        ):
            message = f"{found.program} cannot compile for {gpu}: choose an older GPU, or install a newer ROCm"
            raise ProbeError("target", message, error.detail) from error
        failure = messages.first_error(error.detail, request.path, request.text, own_folders) or error
        messages.note_causes(failure, job.manifest, options, own_folders)
        raise failure from None
    job.manifest.add(cuda_tools.prerequisites(headers))
    with open(output, encoding="utf-8", errors="replace") as file:
        return file.read()

"""Takes a CUDA file through nvcc, ptxas and nvdisasm. One compile serves all its kernels."""

from __future__ import annotations

import functools
import glob
import os
import re
import shutil
import sys

from ...base.failure import ProbeError
from ...base.protocol import Json
from ...toolchain import cuda_tools
from ...user_code.job import Job
from ...user_code.stages import Sites, Stages
from . import flags, messages, sources

#: What torch.utils.cpp_extension adds, and its headers count on.
_TORCH_FLAGS = [
    "--expt-relaxed-constexpr",
    "-DTORCH_EXTENSION_NAME=extension",
    *(f"-D__CUDA_NO_{name}__" for name in ("HALF_OPERATORS", "HALF_CONVERSIONS", "HALF2_OPERATORS")),
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
]


@functools.cache
def _home() -> str:
    folders = [
        folder
        for entry in filter(None, sys.path)
        for folder in sorted(glob.glob(os.path.join(glob.escape(entry), "nvidia", "*", "bin")), reverse=True)
    ]
    folders += [os.path.join(os.environ[name], "bin") for name in ("CUDA_HOME", "CUDA_PATH") if os.environ.get(name)]
    nvcc = shutil.which("nvcc", path=os.pathsep.join([*folders, *os.get_exec_path(), "/usr/local/cuda/bin"]))
    if nvcc is None:
        packages = "'cuda-toolkit[nvcc,cccl,crt,nvvm,cudart]' nvidia-cuda-nvdisasm"
        raise ProbeError("missing-compiler", f"nvcc not found: {sys.executable} -m pip install {packages}")
    return os.path.dirname(os.path.dirname(os.path.realpath(nvcc)))


def toolkit() -> cuda_tools.Toolkit:
    return cuda_tools.Toolkit(_home())


def run(job: Job) -> None:
    request = job.request
    target = request.target
    if target["kind"] != "cuda" or not re.fullmatch(r"sm_\d+[af]?", str(target.get("arch"))):
        raise ProbeError("target", "nvcc compiles for NVIDIA GPUs: choose a target such as sm_90a")
    os.chdir(request.folder)
    torch = sources.torch_folders(request.text)
    options = _options(flags.read(request.arguments, flags.NVCC), torch)
    stages = Stages(job)
    build = cuda_tools.Build(toolkit(), sources.located(request.text, request.path), target, options)
    preprocessed = build.preprocessed()
    macros = sources.outside_macros(preprocessed, request.text, request.path) if preprocessed else None
    stages.send("shapes", buffers=[], listings=[], macros=macros)
    stages.send("layouts", buffers=[], listings=[])

    try:
        ptx = cuda_tools.with_plain_paths(build.ptx())
    except ProbeError as error:
        if re.search(r"Unsupported gpu architecture|not defined for option 'gpu-architecture'", error.detail):
            message = f"This nvcc cannot compile for {target['arch']}: choose one that `nvcc --list-gpu-code` prints"
            raise ProbeError("target", message, error.detail) from error
        own = (_home() + os.sep, "/usr/include/", "/usr/lib/", *torch)
        found = messages.first_error(error.detail, request.path, request.text, own)
        error.frames = found.frames if found else []
        failure = found if found and error.kind == "device-compiler" else error
        messages.note_causes(failure, job.manifest, options, own)
        raise failure from None
    job.manifest.add(build.inputs())
    stages.send("source", launches=launches(ptx, stages.sites), listings=[])
    stages.send("ptx", text=ptx)
    cuda_tools.require_readable(request.path)
    log = build.resources() if request.last_stage == "resources" else build.assemble()
    job.manifest.add(build.inputs())
    stages.send("resources", log=log)
    sass = cuda_tools.with_plain_paths(build.sass())
    job.manifest.add(build.inputs())
    stages.send("sass", text=sass)


def _options(given: list[str], torch: list[str]) -> list[str]:
    # -O is for host code, and nvcc refuses a second one. The folder goes by `.`, as its name would reach a shell.
    options = [flag for flag in given if not re.fullmatch(r"-O\d|--?lineinfo", flag)] + ["-Xcompiler", "-iquote."]
    if torch:
        options += [*_TORCH_FLAGS, *(word for folder in torch for word in ("-isystem", folder))]
        options += [] if any(re.match(r"--?std=", flag) for flag in given) else ["-std=c++20"]
    return options


def launches(ptx: str, sites: Sites) -> list[Json]:
    """One for each entry point, at the line of its definition."""
    files = dict(re.findall(r'^\s*\.file\s+(\d+)\s+"([^"]*)"', ptx, re.MULTILINE))
    found = []
    for entry in re.finditer(r"^(?:\.\w+ )*\.entry ([\w$]+)[^{;]*\{", ptx, re.MULTILINE):
        loc = re.compile(r"\.loc\s+(\d+) (\d+)|\n\}").search(ptx, entry.end())
        site = sites.number([(files.get(loc[1], ""), int(loc[2]))]) if loc and loc[1] else 0
        name = sources.function_name(entry[1])
        shared = sources.shared_arrays(ptx[entry.end() : ptx.find("\n}", entry.end())])
        found.append({"symbol": entry[1], "kernel": name, "site": site, "dynamic_shared": None, "shared": shared})
    return found

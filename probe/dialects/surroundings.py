"""What surrounds a compile: the target, the user's file and its arguments, and the programs that are run."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any

from ..base.failure import ProbeError, summary
from ..base.protocol import Json
from ..no_gpu import gpu_properties, pytorch
from ..toolchain.cuda_tools import Toolkit, run
from ..user_code import arguments, script
from ..user_code.job import Job
from ..user_code.spelling import Spell


def import_compiler(title: str, module: str, requirement: str, load: Callable[[], object]) -> None:
    """`load` imports the compiler's `module`, and those of ours that rest on its private API."""
    advice = f"{sys.executable} -m pip install {requirement}"
    try:
        load()
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            raise ProbeError("missing-compiler", f"{title} not found: {advice}") from error
        problem = "is of a version that is not supported" if module in sys.modules else "cannot be imported"
        message = f"{title} {problem} ({summary(error)}): {advice}"
        raise ProbeError("missing-compiler", message, traceback.format_exc()) from error


def cuda_arch(target: Json, title: str) -> str:
    if target.get("kind") != "cuda" or not target.get("arch"):
        raise ProbeError("target", f"{title} compiles for NVIDIA GPUs only: choose a target such as sm_90a")
    return str(target["arch"])


def pretend_gpu(job: Job) -> None:
    if job.request.gpu and importlib.util.find_spec("torch") is not None:
        gpu_properties.pretend_gpu(importlib.import_module("torch"), job.request.gpu)


def load(job: Job, aliases: dict[str, Any], spell: Spell) -> tuple[dict[str, Any], dict[str, Any]]:
    """Runs the kernel's slice. Returns its globals, and the values of the arguments."""
    pytorch.stand_in_when_imported(job.request.gpu)
    request = job.request
    scope = script.load(job, aliases, spell)
    # The file may have a MockTensor of its own, or one from a package that is not installed.
    names = {name: value for name, value in scope.items() if name != "MockTensor"}
    return scope, arguments.evaluate(request.arguments, names, aliases)


def bind(function: Callable[..., Any], values: dict[str, Any]) -> inspect.BoundArguments:
    signature = inspect.signature(function)
    bound = signature.bind_partial()
    bound.arguments.update((name, values[name]) for name in signature.parameters if name in values)
    bound.apply_defaults()
    missing = [name for name in signature.parameters if name not in bound.arguments]
    if missing:
        raise ProbeError("argument", f"{function.__name__} needs a value for {', '.join(missing)}")
    return bound


def disassemble(job: Job, cubin: str, *flags: str) -> str:
    nvdisasm = Toolkit(os.environ.get("CUDA_HOME", "")).find("nvdisasm")
    job.manifest.add([nvdisasm])
    return run([nvdisasm, *flags, "-c", cubin], os.curdir)


def describe_nvdisasm() -> list[Json]:
    tools = Toolkit(os.environ.get("CUDA_HOME", "")).describe()
    return [tool for tool in tools if tool["name"] == "nvdisasm"]

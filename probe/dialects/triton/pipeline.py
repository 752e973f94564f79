"""Takes one kernel through Triton's own compile, and sends each stage as it goes by."""

from __future__ import annotations

import os
import tempfile
from typing import Any

import triton
import triton.language

from ...base import callers
from ...base.failure import ProbeError, describe, summary
from ...base.protocol import Json
from ...no_gpu import pytorch
from ...toolchain import amdgcn, cuda_tools
from ...user_code import arguments, script
from ...user_code.job import OUTPUT, Job
from ...user_code.stages import Stages
from . import binding, following, inlining, instructions, internals, listings, messages, recorder
from .tensors import MockTensor, dtype_name
from .tracing import Tracer


def run(job: Job) -> None:
    if job.request.crash:
        raise ProbeError("crash", **job.request.crash)
    _Compile(job).run()


class _Compile:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._target = internals.make_target(job.request.target)
        self._stages = Stages(job)
        self._number = self._stages.sites.number
        self._tracer = Tracer(self._stages.sites)
        self._values: dict[str, Any] = {}
        self._has_sent_shapes = False
        self._inlining: inlining.Inlining | None = None
        self._symbol = ""
        self._llir: Json = {}

    def run(self) -> None:
        kernel = self._load()
        internals.watch_visits(self._tracer.visiting)
        internals.mend_line_tables()
        internals.watch_stages(self._target, self._after_stage, self._job.shared)
        try:
            kernel.compile(self._values, binding.choose, self._values.update)
        except Exception as error:
            if not self._has_sent_shapes:
                # Not through Stages, which would end the request if this is its last stage.
                self._job.send("stage", stage="shapes", **self._shapes([]), sites=self._stages.sites.chains())
            raise self._explain(error) from error

    def _load(self) -> internals.Kernel:
        request = self._job.request
        for name in internals.variables():
            os.environ.get(name)
        internals.stand_in_for_gpu(self._target, request.gpu or {})
        pytorch.stand_in_when_imported(request.gpu)

        aliases = {"MockTensor": MockTensor, "TensorDescriptor": internals.TensorDescriptor, "tl": triton.language}
        scope = script.load(self._job, aliases, recorder.spell)
        given = arguments.evaluate(request.arguments, scope, aliases)
        kernel = internals.Kernel(script.reach(scope, request.kernel, given))
        # What else is given was meant for the functions around the kernel.
        taken = kernel.parameters.keys() | internals.option_names(self._target)
        self._values = arguments.evaluate(request.options, scope, aliases)
        self._values.update((name, value) for name, value in given.items() if name in taken)
        return kernel

    def _explain(self, error: Exception) -> ProbeError:
        if isinstance(error, ProbeError):
            return error
        if isinstance(error, triton.CompilationError):
            return messages.front_end(error, self._stages.sites.chain(self._tracer.failed_at))
        if type(error).__name__ == "PTXASError":
            return messages.assembler(error)
        if not self._has_sent_shapes and any(callers.is_users_code(file) for file, _ in describe(error)["frames"]):
            failure = ProbeError("argument", f"A heuristic or a hook of the launch failed: {summary(error)}")
            failure.detail, failure.frames = describe(error)["detail"], describe(error)["frames"]
            return failure
        if not self._has_sent_shapes and isinstance(error, (TypeError, ValueError, AssertionError, OverflowError)):
            return ProbeError("argument", f"Triton rejects the launch: {error}", summary(error))
        with open(os.path.join(tempfile.gettempdir(), OUTPUT), encoding="utf-8", errors="replace") as output:
            failure = messages.back_end(error, output.read())
        failure.frames = list(self._stages.sites.chain(failure.frames))
        return failure

    def _after_stage(self, name: str, product: Any, metadata: Json, printed: str) -> None:
        if name in ("ttir", "glir"):
            self._send_shapes([listings.mlir("ttir", str(product), self._number)])
        elif name == "ttgir":
            self._send_shapes([])  # Gluon has no stage before this one in Triton 3.6
            self._symbol = internals.entry_name(product)
            listing = listings.mlir("ttgir", str(product), self._number)
            self._stages.send("layouts", buffers=self._layouts(product, metadata.get("arch", "")), listings=[listing])
        elif name == "llir":
            self._llir = listings.llvm(product, self._number)
            if self._target.backend == "cuda":
                self._send_source(metadata, [self._llir])
        elif name == "amdgcn":
            resources = amdgcn.resources(product)[self._symbol]
            self._send_source(metadata, [self._llir, amdgcn.listing(product, self._number)], resources=resources)
            self._job.finish()
        elif name == "ptx":
            self._job.manifest.add([internals.ptxas(self._target)])
            ptx = cuda_tools.with_plain_paths(product)
            self._inlining = inlining.Inlining(ptx) if inlining.is_in_comments(ptx) else None
            self._stages.send("ptx", text=self._inlining.ptx() if self._inlining else ptx)
            cuda_tools.require_readable(self._job.request.path)
        elif name == "cubin":
            self._stages.send("resources", log=printed.replace("ptxas-blackwell", "ptxas"))
            if self._inlining:
                self._stages.send("sass", text=self._inlining.sass(self._disassemble(product, "-gp")))
            else:
                self._stages.send("sass", text=cuda_tools.with_plain_paths(self._disassemble(product, "-gi")))

    def _send_shapes(self, found: list[Json]) -> None:
        if not self._has_sent_shapes:
            self._has_sent_shapes = True
            self._stages.send("shapes", **self._shapes(found))

    def _shapes(self, found: list[Json]) -> Json:
        if self._tracer.problem:
            self._degrade("the types of some values", self._tracer.problem)
        buffers = []
        for name, value in self._values.items():
            tensor = value.base if hasattr(value, "block_shape") else value
            if hasattr(tensor, "data_ptr") and hasattr(tensor, "shape"):
                facts = {"shape": list(tensor.shape), "dtype": dtype_name(tensor.dtype), "scope": "global"}
                buffers.append({"name": name, "site": 0, "parameter": True, **facts})
        return {"buffers": buffers + self._tracer.buffers(), "listings": found}

    def _layouts(self, module: Any, arch: str) -> list[Json]:
        if not internals.GIVES_LAYOUTS:
            self._job.send(
                "degraded", message=f"Triton {triton.__version__} cannot give layouts. That needs 3.6 or later"
            )
            return []
        buffers = []
        known: dict[str, Json | None] = {}
        try:
            results = [following.Result(*found) for found in internals.tensors(module)]
            for tile, result in following.follow(self._tracer.tiles, results):
                if result.type not in known:
                    known[result.type] = internals.linear_layout(module, result.value, tile.shape, arch)
                if known[result.type]:
                    buffers.append({"name": tile.name, "site": tile.site, "linear": known[result.type]})
        except Exception as error:
            self._degrade("the layouts", error)
        return buffers

    def _degrade(self, what: str, error: Exception) -> None:
        self._job.send("degraded", message=f"Cannot read {what} from Triton {triton.__version__}: {summary(error)}")

    def _send_source(self, metadata: Json, found: list[Json], **extra: Any) -> None:
        # By now `num_warps` includes the warps that specialisation has added.
        block = [metadata["num_warps"] * self._target.warp_size, 1, 1]
        launch = {"symbol": self._symbol, "block": block, "dynamic_shared": metadata["shared"], **extra}
        # A kernel that needs more than there is becomes a bare trap, so its PTX does not tell.
        launch["tensor_columns"] = metadata.get("tmem_size") or 0
        self._stages.send("source", launches=[launch], listings=found, instructions=instructions.read(found[-1]))

    def _disassemble(self, cubin: bytes, lines: str) -> str:
        """With the nvdisasm that comes with Triton, unless its other ptxas has made a binary that is too new for it."""
        folder = tempfile.mkdtemp()
        with open(os.path.join(folder, "kernel.cubin"), "wb") as file:
            file.write(cubin)

        def disassemble(program: str) -> str:
            self._job.manifest.add([program])
            return cuda_tools.run([program, lines, "-c", "kernel.cubin"], folder)

        try:
            return disassemble(internals.program("nvdisasm") or "nvdisasm")
        except ProbeError:
            return disassemble(cuda_tools.Toolkit("").find("nvdisasm"))

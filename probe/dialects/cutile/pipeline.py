"""Takes one kernel through the stages: Tile IR with shapes, then the cubin's launch, PTX and SASS."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import traceback
from pathlib import Path
from typing import Any

import cuda.tile as ct

from ...base import failure
from ...base.failure import ProbeError
from ...base.protocol import Json
from ...no_gpu import dlpack
from ...no_gpu.stand_ins import returning
from ...toolchain import elf, embedded_ptx, mlir
from ...user_code import script
from ...user_code.job import Job
from ...user_code.stages import Chain, Stages
from .. import surroundings
from . import internals, recorder, remarks


def run(job: Job) -> None:
    _Compile(job).run()


class _Compile:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._stages = Stages(job)
        self._sites = self._stages.sites
        self._buffers: dict[tuple[str, int], Json] = {}
        self._folder = Path(tempfile.mkdtemp())
        # tileiras takes no suffix, and itself chooses the features that are specific to an architecture.
        self._arch = surroundings.cuda_arch(job.request.target, "cuTile").rstrip("af")

    def run(self) -> None:
        internals.isolate()
        internals.watch_launches(returning(None), returning(None))
        self._job.manifest.add(internals.programs())
        compiler = self._specialise()
        try:
            with internals.watching_assignments(self._note):
                compiler.trace()
        except Exception as error:
            buffers = list(self._buffers.values())
            self._job.send("stage", stage="shapes", buffers=buffers, listings=[], sites=self._sites.chains())
            raise self._explain(error) from error
        self._stages.send("shapes", buffers=list(self._buffers.values()), listings=[self._tile_ir(compiler)])
        self._stages.send("layouts", buffers=[], listings=[])
        self._assemble(compiler)

    def _specialise(self) -> internals.Compile:
        scope, values = surroundings.load(self._job, {"MockTensor": dlpack.MockTensor, "ct": ct}, recorder.spell)
        kernel = script.reach(scope, self._job.request.kernel, values)
        while not isinstance(kernel, ct.kernel):
            if not hasattr(kernel, "__wrapped__"):
                raise ProbeError("not-reached", f"Expected a cuTile kernel, but found a {type(kernel).__name__}")
            kernel = kernel.__wrapped__
        bound = surroundings.bind(internals.function_of(kernel), values).arguments
        try:
            given = {name: _mocked(value) for name, value in bound.items()}
            signature = internals.signature(kernel, tuple(given.values()))
        except Exception as error:
            raise ProbeError("argument", f"cuTile rejects the arguments: {error}", traceback.format_exc()) from error
        for name, value in given.items():
            if isinstance(value, dlpack.MockTensor):
                tensor = {"shape": list(value.shape), "dtype": value.dtype, "scope": "global"}
                self._buffers[name, 0] = {"name": name, "site": 0, "parameter": True, **tensor}
        return internals.Compile(kernel, signature, self._arch)

    def _note(self, name: str, chain: Chain, described: Json) -> None:
        # Parts of cuTile are written in cuTile.
        if chain and self._sites.chain(chain[-1:]):
            site = self._sites.number(chain)
            self._buffers.setdefault((name, site), {"name": name, "site": site, "parameter": False, **described})

    def _tile_ir(self, compiler: internals.Compile) -> Json:
        (self._folder / "kernel.tileirbc").write_bytes(compiler.bytecode())
        try:
            disassembler = os.path.join(os.path.dirname(internals.tileiras()), "tileirdisasm")
            command = [disassembler, "-g", "kernel.tileirbc"]
            text = subprocess.run(command, cwd=self._folder, capture_output=True, check=True).stdout
            return mlir.listing("ir", text.decode(errors="replace"), self._sites.number)
        except (ProbeError, OSError, subprocess.CalledProcessError):
            message = "The IR is that of cuTile's front end: Tile IR needs the tileirdisasm of tileiras 13.4 or later"
            self._job.send("degraded", message=message)
        lines, sites = [], []
        for line in compiler.front_end_ir().split("\n"):
            located = re.fullmatch(r"(.*)  // (.*):(\d+):\d+", line)
            lines.append(located[1] if located else line)
            sites.append(self._sites.number([(located[2], int(located[3]))] if located else []))
        return {"kind": "ir", "text": "\n".join(lines), "sites": sites}

    def _assemble(self, compiler: internals.Compile) -> None:
        notes, path = self._folder / "remarks.yaml", self._folder / "kernel.cubin"
        try:
            path.write_bytes(compiler.cubin(str(notes)))
        except ct.TileError as error:
            raise self._explain_tileiras(error) from error
        binary = elf.Cubin(path.read_bytes())
        ptx = embedded_ptx.ptx_in(binary)
        places = {place for chain in self._sites.chains() for place in chain}
        sass = embedded_ptx.without_strays(
            surroundings.disassemble(self._job, str(path), "-gi", "-gp"),
            lambda place: place not in places and bool(self._sites.chain([place])),
        )
        resources = binary.resources(compiler.symbol(), ptx, sass)
        launch = {"symbol": compiler.symbol(), "dynamic_shared": 0, "resources": resources}
        if block := binary.block(compiler.symbol()):
            launch["block"] = block
        chosen = remarks.instructions(notes.read_text("utf-8", "replace") if notes.exists() else "")
        labels = [(site, label) for place, label in chosen for site in self._sites_at(place)]
        instructions = [{"site": site, "label": label} for site, label in labels]
        self._stages.send("source", launches=[launch], listings=[], instructions=instructions)
        if not any(ptx):
            self._job.send("degraded", message="This tileiras leaves no PTX in the cubin")
        origins = embedded_ptx.ptx_origins(sass)
        # The line tables often miss a matrix instruction. Where one statement alone has any, they are all its own.
        products = {site for site, label in labels if "mma" in label}
        if len(products) == 1:
            origins.update(dict.fromkeys(embedded_ptx.matrix_lines(ptx), self._sites.chains()[products.pop()]))
        self._stages.send("ptx", text=embedded_ptx.with_line_table(ptx, origins))
        self._stages.send("resources", log="")
        self._stages.send("sass", text=embedded_ptx.without_ptx_lines(sass))

    def _sites_at(self, place: Chain) -> list[int]:
        """A remark names a helper's line, but not its callers."""
        return [site for site, chain in enumerate(self._sites.chains()) if chain[-1:] == place]

    def _explain(self, error: Exception) -> ProbeError:
        if isinstance(error, ct.TileError):
            # cuTile wraps what Python raises while it traces or evaluates.
            cause = error.__cause__ if not isinstance(error.__cause__, ct.TileError) else None
            kind = "python" if cause and isinstance(error, (ct.TileInternalError, ct.StaticException)) else "compiler"
            message = failure.summary(cause) if cause and kind == "python" else error.message
            explained = ProbeError(kind, message.strip().partition("\n")[0], str(error))
            frames = [*internals.chain_of(error.loc), *(failure.describe(cause)["frames"] if cause else [])]
        else:
            described = failure.describe(error)
            explained = ProbeError("python", described["message"], described["detail"])
            frames = described["frames"]
        explained.frames = list(dict.fromkeys(self._sites.chain(frames)))
        return explained

    def _explain_tileiras(self, error: Any) -> ProbeError:
        if "--gpu-name" in error.message:
            usage = subprocess.run([internals.tileiras(), "--help"], capture_output=True, text=True, check=False).stdout
            known = ", ".join(re.findall(r"=(sm_\d+)", usage))
            return ProbeError("target", f"This tileiras cannot compile for {self._arch}; it takes {known}", str(error))
        reasons = [line for line in error.message.splitlines() if line.strip() and not line.startswith("Return code")]
        explained = ProbeError("device-compiler", f"tileiras: {(reasons or [error.message])[0]}", error.message)
        explained.frames = list(self._sites.chain(internals.chain_of(error.loc)))
        return explained


def _mocked(value: Any) -> Any:
    if type(value) in (tuple, list):
        return type(value)(map(_mocked, value))
    return dlpack.mock_of(value) or value

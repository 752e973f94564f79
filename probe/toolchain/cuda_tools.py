"""nvcc, ptxas and nvdisasm: from CUDA source to PTX, resources and SASS, with no GPU."""

from __future__ import annotations

import functools
import glob
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ..base.failure import ProbeError
from ..base.protocol import Json
from ..base.sharing import Shared, digest
from ..base.stamps import stamp
from . import nvcc_steps, ptx_parts
from .residents import Residents

#: What the generated source is called in line tables. analysis/listing looks for this name.
SOURCE_NAME = "tilescope_kernel.cu"

_PACKAGES = {"nvcc": "'tilelang[nvcc]'", "ptxas": "'tilelang[nvcc]'", "nvdisasm": "nvidia-cuda-nvdisasm"}

_Result = TypeVar("_Result")


class Toolkit:
    def __init__(self, home: str) -> None:
        self._home = home

    def find(self, name: str) -> str:
        """nvcc and ptxas are those that the kernel compiler would run. Any nvdisasm will do."""
        folders = [os.path.join(self._home, "bin")] if self._home else []
        if name == "nvdisasm":
            for entry in sys.path:
                folders += sorted(glob.glob(os.path.join(glob.escape(entry), "nvidia", "*", "bin")), reverse=True)
            folders += os.get_exec_path()
        path = shutil.which(name, path=os.pathsep.join(folders)) if folders else None
        if path is None:
            where = f" in {self._home}" if self._home and name != "nvdisasm" else ""
            raise ProbeError("missing-tool", f"{name} not found{where}: pip install {_PACKAGES[name]}")
        return path

    def describe(self) -> list[Json]:
        tools = []
        for name in _PACKAGES:
            try:
                path = self.find(name)
                version = re.search(r"\bV(\d[\d.]*)", run([path, "--version"], os.curdir))
                tools.append({"name": name, "path": path, "version": version.group(1) if version else ""})
            except ProbeError as error:
                tools.append({"name": name, "problem": str(error)})
        return tools


class Build:
    """One source on its way through the toolkit. The steps run in the order they stand in."""

    def __init__(
        self, toolkit: Toolkit, source: str, target: Json, options: list[str], shared: Shared | None = None
    ) -> None:
        self._toolkit = toolkit
        self._shared = shared
        self._source = source
        self._headers: list[str] = []
        self._arch = target["arch"]
        self._codes = target.get("code") or [self._arch]
        self._options = options
        self._folder = tempfile.mkdtemp()
        self._tools: list[str] = []
        with open(self._path(SOURCE_NAME), "w", encoding="utf-8") as file:
            file.write(source)

    def __enter__(self) -> Build:
        """Outside a worker, whose folder goes as a whole."""
        return self

    def __exit__(self, *error: object) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def preprocessed(self) -> str:
        """With the macros' definitions left in. Empty if the source is broken, which the next step will explain."""
        flags = ["-E", "-w", "-Xcompiler", "-dD", f"-arch={self._arch}", *self._options]
        try:
            return run([self._find("nvcc"), *flags, self._path(SOURCE_NAME)], os.curdir)
        except ProbeError:
            return ""

    def ptx(self) -> str:
        nvcc = self._find("nvcc")
        flags = ["-ptx", "-O3", "-lineinfo", "-w", f"-arch={self._arch}", *self._options]
        command = [nvcc, *flags, "-o", self._path("kernel.ptx"), self._path(SOURCE_NAME)]
        if not (self._shared and self._make_ptx_by_steps(command, self._shared)):
            # Relative include paths in the user's flags need the user's working folder.
            run([*command, "-MD", "-MF", self._path("headers.d")], os.curdir)
            self._headers = prerequisites(self._path("headers.d"))
        with open(self._path("kernel.ptx"), encoding="utf-8", errors="replace") as file:
            return self._without_folders(file.read())

    def _make_ptx_by_steps(self, command: list[str], shared: Shared) -> bool:
        """Runs nvcc's own commands, in programs that have read the headers. nvcc is left to explain any failure."""
        if not re.fullmatch(r"[\w/.+-]+", self._folder + shared.folder, re.ASCII):  # they go into LD_PRELOAD and C
            return False
        try:
            steps = nvcc_steps.read(run([*command, "--dryrun", "--keep", "--keep-dir", self._folder], os.curdir, True))
            if steps is None:
                return False
            residents = Residents(shared, steps, self._folder)
            env = ["env", *(f"{name}={value}" for name, value in steps.variables.items())]
            try:
                text, headers = residents.preprocess(self._source)
            except OSError:
                run([*env, *steps.preprocess, "-MD", "-MF", self._path("headers.d")], os.curdir)
                text = Path(steps.preprocess[-1]).read_bytes().replace(self._folder.encode(), shared.folder.encode())
                headers = prerequisites(self._path("headers.d"))
            Path(self._path("kernel.ptx")).write_bytes(residents.compile(text))
            for check in steps.checks:
                run([*env, *check], self._folder)
        except (ProbeError, OSError):
            return False
        self._headers = real_paths([steps.cicc[0], *headers])
        return True

    def assemble(self) -> str:
        """Makes a cubin for each of the target's `code`, keeps the first, and returns what ptxas says about it."""
        return [self._assemble_for(code) for code in reversed(self._codes)][-1]

    def resources(self) -> str:
        """In place of `assemble`, when no SASS is wanted. That is left to explain any failure."""
        parts, logs = ptx_parts.parts(Path(self._path("kernel.ptx")).read_text("latin-1")), []
        if len(parts) == 1 or len(self._codes) > 1:
            return self.assemble()
        for part in parts:
            Path(self._path("part.ptx")).write_text(part, "latin-1")
            try:
                logs.append(run(self._ptxas(self._codes[0], "part"), self._folder))
            except ProbeError:
                return self.assemble()
        return "".join(logs)

    def _ptxas(self, code: str, name: str) -> list[str]:
        flags = ["-v", "-lineinfo", f"-arch={code}", *ptxas_options(self._options)]
        return [self._find("ptxas"), *flags, f"{name}.ptx", "-o", f"{name}.cubin"]

    def _assemble_for(self, code: str) -> str:
        command = self._ptxas(code, "kernel")
        cubin = Path(self._path("kernel.cubin"))
        try:
            log, made = self._once(command, "kernel.ptx", lambda: (run(command, self._folder), cubin.read_bytes()))
        except ProbeError as error:
            place = re.search(r"kernel\.ptx, line (\d+); (?:error|fatal)", error.detail)
            error.ptx_line = int(place.group(1)) if place else 0
            raise
        cubin.write_bytes(made)
        return log

    def sass(self) -> str:
        command = [self._find("nvdisasm"), "-gi", "-c", "kernel.cubin"]
        return self._once(command, "kernel.cubin", lambda: self._without_folders(run(command, self._folder, True)))

    def inputs(self) -> list[str]:
        """The programs run so far, and the headers that nvcc read."""
        return self._tools + self._headers

    def _once(self, command: list[str], source: str, make: Callable[[], _Result]) -> _Result:
        if self._shared is None:
            return make()
        return self._shared.once(digest(command, stamp(command[0]), Path(self._path(source)).read_bytes()), make)

    def _without_folders(self, listing: str) -> str:
        for folder in (self._folder, *([self._shared.folder] if self._shared else [])):
            listing = listing.replace(folder + os.sep, "")
        return listing

    def _find(self, name: str) -> str:
        self._tools.append(self._toolkit.find(name))
        return self._tools[-1]

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, name)


def prerequisites(path: str) -> list[str]:
    """The files that a rule written by `-MD` depends on."""
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        words = re.findall(r"(?:\\ |[^\s\\])+", file.read().partition(": ")[2])
    return real_paths([word.replace("\\ ", " ") for word in words])


def real_paths(paths: list[str]) -> list[str]:
    """Hundreds of headers lie in a few folders."""
    real_folder = functools.cache(os.path.realpath)
    joined = (os.path.join(real_folder(folder), name) for folder, name in map(os.path.split, paths))
    return [os.path.realpath(path) if os.path.islink(path) else path for path in joined]


def require_readable(path: str) -> None:
    """Of a source whose path the PTX has, as it is."""
    if '"' in path:
        message = "ptxas cannot read a path with a double quote in it: rename the file or folder"
        raise ProbeError("device-compiler", message)


def plain_path(written: str) -> str:
    """An assembler names a file as it was reached, such as `src/./../x.h`, with bytes beyond ASCII in octal."""
    return os.path.abspath(os.fsdecode(written.encode().decode("unicode_escape").encode("latin-1")))


def with_plain_paths(listing: str) -> str:
    """PTX, or what nvdisasm prints, with each file named as the user's documents are."""
    pattern = r'(\.file\s+\d+\s+|//## File |inlined at )"((?:\\.|[^"\\\n])+)"'
    return re.sub(pattern, lambda found: f'{found[1]}"{plain_path(found[2])}"', listing)


def source_line(output: str) -> int:
    """The line of the generated source that nvcc's first error is on, or that instantiates it; else 0."""
    name = re.escape(SOURCE_NAME)
    place = re.search(rf"{name}\((\d+)\)|at line (\d+) of \S*{name}", output)
    return int(place.group(1) or place.group(2)) if place else 0


def ptxas_options(nvcc_options: list[str]) -> list[str]:
    """The options that nvcc would have handed on to ptxas."""
    forwarded = []
    tokens = iter(nvcc_options)
    for token in tokens:
        flag, _, value = token.partition("=")
        if flag in ("-Xptxas", "--ptxas-options"):
            forwarded += (value or next(tokens, "")).replace(",", " ").split()
        elif flag in ("-maxrregcount", "--maxrregcount", "-fmad", "--fmad"):
            forwarded.append(f"--{flag.lstrip('-')}={value or next(tokens, '')}")
        elif flag in ("-G", "--device-debug"):
            forwarded += ["-g", "--dont-merge-basicblocks", "--return-at-end"]
    return forwarded


def run(command: list[str], folder: str, keeps_paths: bool = False) -> str:
    """Returns what the program prints. If it fails, that is the detail of a ProbeError.

    A worker's temporary folder is cut from the paths. In the user's own process it may hold their files, and must stay.
    """
    tool = os.path.basename(command[0])
    try:
        # No pipe: the children of a killed nvcc would hold it open.
        with tempfile.TemporaryFile() as log:
            result = subprocess.run(command, cwd=folder, stdout=log, stderr=subprocess.STDOUT, check=False)
            log.seek(0)
            printed = log.read()
    except OSError as error:
        raise ProbeError("missing-tool", f"Cannot start {command[0]}: {error.strerror}") from error
    output = printed.decode(errors="replace")
    output = output if keeps_paths else output.replace(tempfile.gettempdir() + os.sep, "")
    if result.returncode == 0:
        return output
    if result.returncode < 0:
        raise ProbeError("crash", f"{tool} was killed by signal {-result.returncode}", output)
    if "CUDA toolkit headers are incompatible" in output:
        # pip picks the newest nvcc, while PyTorch holds the runtime's headers at an older version.
        advice = "pip install 'cuda-toolkit[nvcc,cccl,crt,nvvm]==V', with V as `pip show cuda-toolkit` prints it"
        raise ProbeError("missing-tool", f"nvcc and the CUDA headers differ in version: {advice}", output)
    library = re.search(r"\b(curand|cublas|cufft|cusparse)\w*\.h: No such file", output)
    if library:
        raise ProbeError(
            "missing-tool", f"{library[0].partition(':')[0]} not found: pip install nvidia-{library[1]}", output
        )
    problem = re.search(r"\b(?:error|fatal)\b[^:\n]*: *(.+)", output)
    reason = problem.group(1) if problem else f"exit status {result.returncode}"
    raise ProbeError("device-compiler", f"{tool}: {reason}", output)

"""What a dialect tells of its compiled code, and of one launch of it."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import math
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..base.callers import Frames, is_users_code
from ..base.protocol import Json
from ..toolchain import cuda_tools, elf, embedded_ptx, ptx_lines
from . import driver

_LARGEST_STORAGE = 1 << 30


@dataclass(frozen=True)
class Tensor:
    name: str
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    element_bytes: int
    #: PyTorch's name for it; empty if only the bytes are known.
    dtype: str
    #: If it is PyTorch's.
    owner: Any = field(default=None, compare=False)

    @property
    def span(self) -> int:
        """The bytes from its first element to the end of its last."""
        return self.element_bytes * (1 + sum((size - 1) * step for size, step in zip(self.shape, self.strides)))

    @property
    def bytes(self) -> int:
        return self.element_bytes * math.prod(size for size, step in zip(self.shape, self.strides) if step)


def allocation_at(name: str, address: int) -> Tensor | None:
    """For a bare pointer, all that it may reach."""
    start, size = ctypes.c_uint64(), ctypes.c_uint64()
    if not address or driver.status_of("cuMemGetAddressRange_v2", ctypes.byref(start), ctypes.byref(size), address):
        return None
    return Tensor(f"the bytes behind {name}", start.value, (size.value,), (1,), 1, "")


def tensors_in(values: Iterable[tuple[str, Any]]) -> Iterator[Tensor]:
    """Those that a GPU can reach, also inside lists and descriptors."""
    for name, value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, (list, tuple)):
            yield from tensors_in((f"{name}[{index}]", item) for index, item in enumerate(value))
        elif hasattr(value, "untyped_storage"):
            if value.numel() > 0 and (value.is_cuda or value.is_pinned()):
                dtype = str(value.dtype).removeprefix("torch.")
                form = (tuple(value.shape), value.stride(), value.element_size())
                yield Tensor(name, value.data_ptr(), *form, dtype, value)
        elif hasattr(value, "__cuda_array_interface__"):
            width = value.dtype.itemsize
            if 0 not in value.shape and min(value.strides, default=0) >= 0:
                address, strides = value.__cuda_array_interface__["data"][0], [step // width for step in value.strides]
                yield Tensor(name, address, tuple(value.shape), tuple(strides), width, str(value.dtype))
        elif hasattr(getattr(value, "base", None), "untyped_storage"):
            yield from tensors_in([(name, value.base)])


def storages_behind(tensors: Iterable[Tensor]) -> list[Tensor]:
    """Of the views among them. A kernel may take a view for a mere pointer, and write beyond it."""
    found: dict[int, Tensor] = {}
    for view in (each for each in tensors if each.owner is not None):
        storage, width = view.owner.untyped_storage(), view.element_bytes
        if view.bytes < storage.nbytes() <= _LARGEST_STORAGE:
            form = ((storage.nbytes() // width,), (1,), width, view.dtype)
            found.setdefault(storage.data_ptr(), Tensor(f"the storage of {view.name}", storage.data_ptr(), *form))
    return list(found.values())


def on_stream(stream: int) -> contextlib.AbstractContextManager[Any]:
    """For a launch that takes PyTorch's current stream."""
    cuda = sys.modules["torch"].cuda
    is_current = cuda.current_stream().cuda_stream == stream
    return contextlib.nullcontext() if is_current else cuda.stream(cuda.ExternalStream(stream))


def disassemble(cubin: bytes, *options: str, program: str = "") -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.cubin").write_bytes(cubin)
        command = [program or cuda_tools.Toolkit("").find("nvdisasm"), "-c", *options, "kernel.cubin"]
        return cuda_tools.run(command, folder, keeps_paths=True)


def assembler(toolkit: cuda_tools.Toolkit, arch: str, nvcc_options: list[str]) -> Callable[[str], bytes]:
    def assemble(ptx: str) -> bytes:
        command = [toolkit.find("ptxas"), "-lineinfo", f"-arch={arch}", *cuda_tools.ptxas_options(nvcc_options)]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "kernel.ptx").write_text(ptx, encoding="utf-8")
            cuda_tools.run([*command, "kernel.ptx", "-o", "kernel.cubin"], folder)
            return Path(folder, "kernel.cubin").read_bytes()

    return assemble


@dataclass
class Code:
    """PTX and SASS with their line tables."""

    make_ptx: Callable[[], str]
    sass: Callable[[], str]
    #: Makes of PTX what the driver loads, with the compiler's own ptxas and options if they can be had.
    assemble: Callable[[str], bytes] = str.encode
    #: If the tables name a generated source: the user's place for each of its lines.
    source: Sequence[Frames] | None = None
    #: Why a changed copy of the PTX could not stand in for it, if so.
    obstacle: str = ""

    @classmethod
    def of_cubin(cls, image: bytes) -> Code:
        sass = disassemble(image, "-gi", "-gp")
        ptx = embedded_ptx.with_line_table(embedded_ptx.ptx_in(elf.Cubin(image)), embedded_ptx.ptx_origins(sass))
        obstacle = "" if ".entry" in ptx else "its binary holds no PTX"
        return cls(lambda: ptx, lambda: embedded_ptx.without_ptx_lines(sass), obstacle=obstacle)

    @functools.cached_property
    def ptx(self) -> str:
        return self.make_ptx()

    def places(self) -> list[Frames]:
        """By the number of a line of the PTX."""
        chains, source = ptx_lines.chains(self.ptx), self.source
        if source is None:
            owns = functools.cache(lambda file: is_users_code(file) and not _is_of_toolkit(file))
            return [[(file, line) for file, line in chain if line > 0 and owns(file)] for chain in chains]
        lines = (chain[0][1] if chain and chain[0][0].endswith(cuda_tools.SOURCE_NAME) else 0 for chain in chains)
        return [source[line - 1] if 0 < line <= len(source) else [] for line in lines]


def _is_of_toolkit(file: str) -> bool:
    return file.startswith(("/usr/", "/opt/cuda", "/opt/nvidia")) or f"{os.sep}targets{os.sep}" in file


@dataclass(eq=False)
class Binary:
    """One compile of a kernel."""

    #: With the definitions around it, divided by dots.
    name: str
    place: Frames
    make_code: Callable[[], Code]
    #: Of the kernels that it launches, if it is their launcher.
    other_names: Sequence[str] = ()

    @classmethod
    def of(cls, function: Any, make_code: Callable[[], Code]) -> Binary:
        place = (os.path.abspath(function.__code__.co_filename), function.__code__.co_firstlineno)
        return cls(function.__qualname__.replace(".<locals>", ""), [place], make_code)

    @functools.cached_property
    def code(self) -> Code:
        return self.make_code()


@dataclass
class Launch:
    binary: Binary
    values: Sequence[tuple[str, Any]]
    stream: int
    #: Makes it on a stream, as often as it is called, and returns what the script gets.
    go: Callable[[int], Any]
    #: The `call` events that would let an editor compile the same.
    calls: Callable[[], list[Json]] = list
    #: The names of the tensors that `go` allocates and returns.
    results: Sequence[str] = ()
    #: False if `go` keeps to the launch's own stream.
    takes_stream: bool = True
    grid: Sequence[int] = field(default_factory=tuple)

    def tensors(self, result: Any = None) -> list[Tensor]:
        made = [] if result is None else [result] if len(self.results) == 1 else result if self.results else []
        return list(tensors_in([*self.values, *zip(self.results, made)]))

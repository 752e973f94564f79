"""When `torch.testing.assert_close` fails on what a kernel wrote: which elements are wrong, and who wrote them."""

from __future__ import annotations

import base64
import collections
import functools
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from ..base.callers import user_frames
from ..base.protocol import Json
from . import engine, findings, memory
from .program import Call, Program

#: A launch's record of its writes takes about as much memory as its outputs, so only the latest few are kept.
_MOST_LAUNCHES, _MOST_BYTES = 8, 1 << 29
_MOST_REPORTS, _MOST_TRACED, _MOST_WRITERS, _MAP_SIDE = 8, 1 << 16, 256, 256
#: The relative tolerances that `assert_close` takes by default.
_TOLERANCES = {torch.float16: 1e-3, torch.bfloat16: 1.6e-2, torch.float32: 1.3e-6, torch.float64: 1e-7}


class _Output(NamedTuple):
    launch: int
    program: Program
    grid: engine.Triple
    writers: engine.Writers
    name: str
    #: Among the launch's.
    buffer: int
    storage: weakref.ref[Any]
    dtype: Any
    #: Its offset, shape and strides.
    view: tuple[int, tuple[int, ...], tuple[int, ...]]
    #: Whether the script has changed it since.
    is_changed: Callable[[], bool]

    def tensor(self) -> Any:
        storage = self.storage()
        return None if storage is None else torch.empty(0, dtype=self.dtype).set_(storage, *self.view)


def _watched(tensor: Any) -> Callable[[], bool]:
    """PyTorch counts its own writes to a tensor and its views, unless it is in inference mode."""
    if tensor.is_inference():
        return lambda: False
    base, version = weakref.ref(tensor if tensor._base is None else tensor._base), tensor._version
    return lambda: (alive := base()) is not None and alive._version != version


def _wrong(actual: Any, expected: Any, options: Json) -> Any:
    dtype = torch.promote_types(actual.dtype, expected.dtype) if actual.dtype != expected.dtype else actual.dtype
    relative, absolute = options.get("rtol"), options.get("atol")
    if relative is None or absolute is None:
        relative = _TOLERANCES.get(dtype, 0)
        absolute = 1e-7 if dtype == torch.float64 else 1e-5 if relative else 0
    if not dtype.is_floating_point and relative == absolute == 0:
        return actual != expected
    wide = dtype if dtype in _TOLERANCES else torch.float64
    return ~torch.isclose(actual.to(wide), expected.to(wide), relative, absolute, bool(options.get("equal_nan")))


def _map_of(wrong: Any) -> Json:
    """Each cell stands for a patch of elements, and has the share of those that are wrong, from 0 to 255."""
    matrix = wrong.reshape(-1, wrong.shape[-1]).float()
    patch = [-(-size // _MAP_SIDE) for size in matrix.shape]
    shares = torch.nn.functional.avg_pool2d(matrix[None], patch, ceil_mode=True)[0]
    cells = bytes((shares * 255).ceil().to(torch.uint8).flatten().tolist())
    return {"columns": shares.shape[1], "patch": patch, "cells": base64.b64encode(cells).decode()}


class Mismatches:
    def __init__(self, report: Callable[[Json], None], seed: str) -> None:
        """With the `seed` of a mismatch, the script draws the same random numbers again."""
        self._report = report
        self._launches: collections.deque[list[_Output]] = collections.deque(maxlen=_MOST_LAUNCHES)
        self._reports = 0
        self._held: list[Any] = []
        if seed:
            torch.default_generator.manual_seed(int(seed))
        self._seed = str(torch.default_generator.initial_seed())

    def install(self) -> None:
        check = torch.testing.assert_close

        @functools.wraps(check)
        def assert_close(actual: Any, expected: Any, **options: Any) -> None:
            __tracebackhide__ = True
            try:
                check(actual, expected, **options)
            except AssertionError:
                with torch._C.DisableTorchFunction():
                    self._explain(actual, expected, options)
                raise

        torch.testing.assert_close = assert_close

    @staticmethod
    def follows(call: Call) -> bool:
        return sum(each.buffer.storage_bytes for each in call.tensors) <= _MOST_BYTES

    def note_launch(self, number: int, program: Program, call: Call, outcome: engine.Outcome) -> None:
        outputs = [
            _Output(
                number,
                program,
                call.grid,
                outcome.writers,
                name,
                index,
                weakref.ref(tensor.untyped_storage()),
                tensor.dtype,
                (tensor.storage_offset(), tuple(tensor.shape), tensor.stride()),
                _watched(tensor),
            )
            for index, ((name, _, tensor), line) in enumerate(zip(call.tensors, outcome.written_on_lines))
            if outcome.writers and tensor is not None and line
        ]
        # An output may be freed while a copy of it is compared, so the latest launch's are held on to.
        self._held = [output.storage() for output in outputs]
        room = _MOST_BYTES
        for earlier in reversed([*self._launches, outputs]):
            room -= sum(storage.nbytes() for each in earlier if (storage := each.storage()) is not None)
            earlier[:] = [each for each in earlier if room >= 0 and each.storage() is not None]
        self._launches.append(outputs)

    def _source_of(self, compared: Any) -> tuple[Any, list[_Output]]:
        """The view of an output that it is, or is a copy of. With it come that storage's launches, the latest first."""
        outputs = [each for launch in reversed(self._launches) for each in launch]
        if not any(each.storage() is memory.storage_of(compared) for each in outputs):
            tensors = (each.tensor() for each in outputs)
            alike = (
                each.reshape(compared.shape)
                for each in tensors
                if each is not None and each.numel() == compared.numel()
            )
            same = (
                each
                for each in alike
                if torch.allclose(each.to(compared.dtype).double(), compared.double(), 0, 0, True)
            )
            compared = next(same, compared)
        storage = memory.storage_of(compared)
        return compared, [
            each for each in outputs if each.storage() is storage and each.dtype.itemsize == compared.element_size()
        ]

    def _explain(self, actual: Any, expected: Any, options: Json) -> None:
        if isinstance(actual, (list, tuple)) and isinstance(expected, (list, tuple)):
            for pair in zip(actual, expected):
                self._explain(*pair, options)
        is_plain = all(
            isinstance(each, torch.Tensor) and each.is_cpu and each.layout == torch.strided and not each.is_complex()
            for each in (actual, expected)
        )
        if not is_plain or actual.shape != expected.shape or self._reports >= _MOST_REPORTS:
            return
        if actual.dtype != expected.dtype and min(actual.element_size(), expected.element_size()) == 1:
            return  # PyTorch promotes no 8-bit float
        actual, expected = torch.atleast_1d(actual.detach(), expected.detach())
        wrong = _wrong(actual, expected, options)
        for written, reference in ((actual, expected), (expected, actual)) if wrong.any() else ():
            view, outputs = self._source_of(written)
            if outputs:
                self._reports += 1
                return self._report(self._describe(wrong, view, reference, outputs))

    def _describe(self, wrong: Any, view: Any, reference: Any, outputs: list[_Output]) -> Json:
        flat = wrong.flatten().nonzero()[:, 0]
        traced = flat[:: -(-len(flat) // _MOST_TRACED)]
        indices = torch.stack(torch.unravel_index(traced, wrong.shape), dim=1)
        elements = ((indices * torch.tensor(view.stride())).sum(dim=1) + view.storage_offset()).tolist()
        writers: dict[tuple[Any, ...], Json] = {}
        left = dict(enumerate(elements))
        for output in (each for each in outputs if not each.is_changed()):
            asked = {at: (element - output.view[0]) * view.element_size() for at, element in left.items()}
            asked = {at: offset for at, offset in asked.items() if offset >= 0}
            place_of = functools.cache(output.program.place_of)
            for (at, offset), writer in zip(asked.items(), output.writers.at(output.buffer, list(asked.values()))):
                if writer.block < 0:
                    continue
                del left[at]
                key = (output.launch, writer.block, *place_of(writer.line))
                if key not in writers:
                    writers[key] = {
                        "launch": output.launch,
                        "symbol": output.program.symbol,
                        "block": findings.place_in(output.grid, writer.block),
                        "place": place_of(writer.line),
                        "count": 0,
                        "first": indices[at].tolist(),
                        "element": output.name
                        + str(findings.index_of(offset // view.element_size(), *output.view[1:]) or ""),
                        "buffer": output.buffer,
                        "offset": offset,
                    }
                writers[key]["count"] += 1
        first = tuple(indices[0].tolist())
        return {
            "place": user_frames()[-1:],
            "tensor": outputs[0].name,
            "is_view": (view.storage_offset(), tuple(view.shape), view.stride()) != outputs[0].view,
            "is_changed": any(each.is_changed() for each in outputs),
            "shape": list(wrong.shape),
            "count": len(flat),
            "traced": len(traced),
            "untraced": len(left),
            "first": first,
            "actual": f"{view[first].item():.7g}",
            "expected": f"{reference[first].item():.7g}",
            "map": _map_of(wrong),
            "blocks": len({key[:2] for key in writers}),
            "writers": sorted(writers.values(), key=lambda each: each["first"])[:_MOST_WRITERS],
            "seed": self._seed,
        }

"""Watches Triton translate a kernel: what each assignment yields, and where an error arises."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator
from typing import Any

import triton.language as tl

from ...base.protocol import Json
from ...user_code.stages import Chain, Sites
from . import internals
from .following import Tile
from .tensors import dtype_name


class Tracer:
    def __init__(self, sites: Sites) -> None:
        self._sites = sites
        self._open: list[tuple[Any, ast.AST, tuple[str, int]]] = []
        self._buffers: dict[tuple[str, int], Json] = {}
        self.tiles: list[Tile] = []
        #: Where the exception that is under way was raised.
        self.failed_at: Chain = ()
        #: Why some value could not be read.
        self.problem: Exception | None = None

    def buffers(self) -> list[Json]:
        return list(self._buffers.values())

    @contextlib.contextmanager
    def visiting(self, generator: Any, node: ast.AST, place: tuple[str, int]) -> Iterator[None]:
        loop = self._open[-1][1] if self._open else None
        if isinstance(loop, ast.For) and node is loop.body[0]:
            self._note(generator, loop.target)
        self._open.append((generator, node, place))
        try:
            yield
        except BaseException:
            self.failed_at = self.failed_at or self._frames()
            raise
        else:
            self.failed_at = ()
            if isinstance(node, ast.Assign):
                self._note(generator, node.targets[0])
            elif isinstance(node, (ast.AnnAssign, ast.AugAssign, ast.NamedExpr)):
                self._note(generator, node.target)
        finally:
            self._open.pop()

    def _frames(self) -> Chain:
        """The innermost node of each function that is being translated."""
        return tuple({id(generator): place for generator, _, place in self._open}.values())

    def _note(self, generator: Any, target: ast.expr) -> None:
        frames = self._frames()
        if not self._sites.chain(frames[-1:]):
            return  # a function of Triton's own library
        site = self._sites.number(frames)
        names = [node.id for node in ast.walk(target) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
        # The body of a loop is translated twice, and that of a static loop once for each step.
        for name in [name for name in names if (name, site) not in self._buffers]:
            try:
                value = internals.local(generator, name)
                facts = _describe(value)
                if facts:
                    self._buffers[name, site] = {"name": name, "site": site, "parameter": False, **facts}
                if facts and facts["shape"] and facts["scope"] == "tile":
                    location, kind = internals.origin(value)
                    self.tiles.append(Tile(name, site, frames, facts["shape"], location, kind, len(names) > 1))
            except Exception as error:
                self.problem = error


def _describe(value: Any) -> Json | None:
    if internals.is_descriptor(value):
        return _blocks("descriptor", value.block_shape, value.dtype)
    if not isinstance(value, tl.tensor) or value.dtype == tl.void:
        return None
    if value.type.is_ptr() and value.type.element_ty.is_block():
        return _blocks("block pointer", value.type.element_ty.shape, value.type.element_ty.scalar)
    return {"shape": [int(size) for size in value.shape], "dtype": dtype_name(value.dtype), "scope": "tile"}


def _blocks(noun: str, block_shape: Any, dtype: Any) -> Json:
    shape = [int(size) for size in block_shape]
    label = f"{noun} {str(dtype).replace('fp', 'f').replace('uint', 'u').replace('int', 'i')}{shape}"
    return {"shape": shape, "dtype": dtype_name(dtype), "scope": "global", "label": label}

"""Tensor arguments with no storage. They are the DSL's own, so methods such as `mark_layout_dynamic` work."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import cutlass
from cutlass.cute.runtime import from_dlpack

from ...no_gpu import dlpack
from .ir_types import dtype_name

ALIGNMENT = 16


def _numeric_types() -> dict[str, Any]:
    types = [kind for kind in vars(cutlass).values() if isinstance(kind, type) and issubclass(kind, cutlass.Numeric)]
    return {dtype_name(kind.__name__): kind for kind in types if getattr(kind, "width", None)}


def mock_tensor(
    shape: int | Sequence[int],
    dtype: Any = "float32",
    strides: Sequence[int] | None = None,
    assumed_align: int | None = ALIGNMENT,
) -> Any:
    name = dtype_name(dtype.__name__) if isinstance(dtype, type) else str(dtype).rpartition(".")[2]
    element_type = _numeric_types().get(name)
    # Types that DLPack lacks travel as bytes, as they do from PyTorch.
    storage = "int8" if element_type and name not in dlpack.DTYPES else name
    tensor = from_dlpack(dlpack.MockTensor(shape, storage, strides), assumed_align)
    tensor.element_type = element_type
    return tensor

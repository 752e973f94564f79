"""Lets `torch.utils.checkpoint` work on tensors that only claim to be on a GPU."""

from __future__ import annotations

import sys

from ..base.import_hooks import after_import

_MODULE = "torch.utils.checkpoint"


def install() -> None:
    after_import(_MODULE, _adapt)


def _adapt() -> None:
    names = vars(sys.modules[_MODULE])
    # It compares what it has saved with what it recomputes, and sees the claimed device only in the latter.
    checks = names.get("_allowed_determinism_checks_to_fns", {})
    checks["default"] = lambda tensor: {"shape": tensor.shape, "dtype": tensor.dtype}
    # It leaves the user's function by this, once it has enough. A dry run must not pass over that as a failure.
    names["_StopRecomputationError"] = type("_StopRecomputationError", (BaseException,), {})

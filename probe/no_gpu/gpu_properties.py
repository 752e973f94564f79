"""Makes PyTorch describe the target's GPU, whether or not this machine has one."""

from __future__ import annotations

import contextlib
import types
from typing import Any

from ..base.protocol import Json
from .stand_ins import returning


def pretend_gpu(torch: Any, gpu: Json) -> None:
    """Answers `torch.cuda`'s questions with the target's row of the GPU table."""
    properties = types.SimpleNamespace(is_integrated=0, is_multi_gpu_board=0, **gpu)
    if gpu["gcnArchName"].startswith("gfx") and torch.version.hip is None:
        torch.version.hip, torch.version.cuda = "7.0.0", None  # how libraries tell the makers apart
    answers = {
        "is_available": True,
        "is_bf16_supported": True,
        "device_count": 1,
        "current_device": 0,
        "get_device_name": gpu["name"],
        "get_device_capability": (gpu["major"], gpu["minor"]),
        "get_device_properties": properties,
        "mem_get_info": (gpu.get("total_memory"),) * 2,
        "_exchange_device": 0,
        "_maybe_exchange_device": 0,
        "is_current_stream_capturing": False,
        "set_device": None,
        "synchronize": None,
        "empty_cache": None,
    }
    for name, answer in answers.items():
        setattr(torch.cuda, name, returning(answer))

    torch.backends.cudnn.is_acceptable = returning(False)
    if hasattr(torch, "accelerator"):
        vars(torch.accelerator).update(
            current_device_index=returning(0),
            device_index=returning(contextlib.nullcontext()),
            **{name: returning(None) for name in ("synchronize", "set_device_index", "empty_cache")},
        )

    def refuse() -> None:
        raise RuntimeError("This needs a GPU, and Tilescope compiles without one")

    torch.cuda._lazy_init = refuse

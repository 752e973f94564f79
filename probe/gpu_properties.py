"""Makes PyTorch describe the target's GPU, whether or not this machine has one."""

from __future__ import annotations

import types
from typing import Any

from .protocol import Json
from .stand_ins import returning


def pretend_gpu(torch: Any, gpu: Json) -> None:
    """Answers `torch.cuda`'s questions with the target's row of the GPU table."""
    properties = types.SimpleNamespace(**gpu)
    answers = {
        "is_available": True,
        "is_bf16_supported": True,
        "device_count": 1,
        "current_device": 0,
        "get_device_name": gpu["name"],
        "get_device_capability": (gpu["major"], gpu["minor"]),
        "get_device_properties": properties,
        "set_device": None,
        "synchronize": None,
        "empty_cache": None,
    }
    for name, answer in answers.items():
        setattr(torch.cuda, name, returning(answer))

    def refuse() -> None:
        raise RuntimeError("This needs a GPU, and Tilescope compiles without one")

    torch.cuda._lazy_init = refuse

"""A torch function mode is off on other threads, and inside what it handles."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


class ReenteredMode(TorchFunctionMode):  # type: ignore[misc]
    def _entering(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """For each way back to the user's code."""

        @functools.wraps(function)
        def entered(*args: Any, **kwargs: Any) -> Any:
            if self in torch.overrides._get_current_function_mode_stack():
                return function(*args, **kwargs)
            with self:
                return function(*args, **kwargs)

        return entered

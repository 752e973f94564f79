"""What a run on a GPU tells Tilescope: JSON lines in a file, which analysis/model/gpu_log.cpp reads."""

from __future__ import annotations

import json
import os
import sys
from typing import Any, NoReturn

from ..base.protocol import VERSION


class Events:
    def __init__(self, path: str) -> None:
        self._file = os.open(path, os.O_WRONLY | os.O_APPEND)

    def send(self, event: str, **fields: Any) -> None:
        os.write(self._file, json.dumps({"version": VERSION, "event": event, **fields}).encode() + b"\n")

    def refuse(self, reason: str) -> NoReturn:
        """For a fault of the set-up, before the script has started."""
        self.send("refusal", reason=reason)
        sys.exit(2)
